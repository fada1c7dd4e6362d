#include "Formula.h"

#include <cstring>

namespace weft::layer {

/// By the number of their operands, and in the order of `Names`.
enum class Formula::Operator : uint8_t {
  Constant,
  Any,
  Argument,
  GlobalId,
  LocalId,
  GroupId,
  GlobalSize,
  LocalSize,
  Groups,
  Offset,
  Signed,
  Unsigned,
  Add,
  Multiply,
  Divide,
  Least,
  Most,
  To,
};

namespace {

using Operator = Formula::Operator;
using Wide = __int128;

constexpr std::string_view Names[] = {
    "",           "any",        "arg",           "global_id", "local_id", "group_id", "global_size",
    "local_size", "num_groups", "global_offset", "signed",    "unsigned", "add",      "mul",
    "div",        "min",        "max",           "to"};

int operandsOf(Operator What) { return (What >= Operator::Signed) + (What >= Operator::Add); }

/// With both ends.
struct Interval {
  Wide Low, High;
};

/// Each pattern of 64 bits is in it, and so it stays right under sums and products.
constexpr Interval Anything{INT64_MIN, INT64_MAX};

Interval exactly(Wide Value) { return {Value, Value}; }

Interval hull(std::initializer_list<Wide> Values) { return {std::min(Values), std::max(Values)}; }

Interval argument(std::span<const std::string> Arguments, size_t Number) {
  int64_t Value = 0;
  if (Number >= Arguments.size() || Arguments[Number].empty() ||
      Arguments[Number].size() > sizeof Value)
    return Anything;
  const std::string &Bytes = Arguments[Number];
  const size_t Unused = sizeof Value - Bytes.size();
  std::memcpy(reinterpret_cast<char *>(&Value) + Unused, Bytes.data(), Bytes.size());
  return exactly(Value >> (8 * Unused));
}

Interval workItem(Operator What, const Grid &Whole, runtime::Chunk Units, unsigned D) {
  const runtime::Chunk Along =
      D == Whole.Cut ? Whole.span(Units) : runtime::Chunk{0, static_cast<int64_t>(Whole.Size[D])};
  const Wide First = Along.First, Last = Along.end() - 1, Group = Whole.Group[D];
  switch (What) {
  case Operator::GlobalId:
    return {Whole.Offset[D] + First, Whole.Offset[D] + Last};
  case Operator::LocalId:
    return {0, Group - 1};
  case Operator::GroupId:
    return {First / Group, Last / Group};
  case Operator::GlobalSize:
    return exactly(Whole.Size[D]);
  case Operator::LocalSize:
    return exactly(Group);
  case Operator::Groups:
    return exactly(Whole.Size[D] / Group);
  default:
    return exactly(Whole.Offset[D]);
  }
}

Interval lowBits(Interval A, unsigned Bits, bool IsSigned) {
  const Wide Count = Wide(1) << Bits, Least = IsSigned ? -Count / 2 : 0;
  const Wide Wraps = (A.Low - Least) >> Bits;
  if (Wraps != (A.High - Least) >> Bits)
    return {Least, Least + Count - 1};
  return {A.Low - (Wraps * Count), A.High - (Wraps * Count)};
}

bool fits(Interval A) { return A.Low >= Anything.Low && A.High <= Anything.High; }

Interval combine(Operator What, Interval A, Interval B) {
  switch (What) {
  case Operator::Add:
    return {A.Low + B.Low, A.High + B.High};
  case Operator::Multiply:
    return fits(A) && fits(B)
               ? hull({A.Low * B.Low, A.Low * B.High, A.High * B.Low, A.High * B.High})
               : Anything;
  case Operator::Divide:
    return B.Low > 0 ? hull({A.Low / B.Low, A.Low / B.High, A.High / B.Low, A.High / B.High})
                     : Anything;
  case Operator::Least:
    return {std::min(A.Low, B.Low), std::min(A.High, B.High)};
  case Operator::Most:
    return {std::max(A.Low, B.Low), std::max(A.High, B.High)};
  default:
    return hull({A.Low, A.High, B.Low, B.High});
  }
}

} // namespace

Formula::Formula(std::istream &Words) {
  int Depth = 0;
  bool IsSound = true;
  for (std::string Word; IsSound && Words >> Word;) {
    const size_t Digits = std::min(Word.find_first_of("-0123456789"), Word.size());
    const auto *Name = std::ranges::find(Names, Word.substr(0, std::min(Digits, Word.find(':'))));
    const Step Next{static_cast<Operator>(Name - Names), std::strtoll(&Word[Digits], nullptr, 10)};
    Depth += 1 - operandsOf(Next.What);
    IsSound = Name != std::end(Names) && Depth > 0;
    Steps.push_back(Next);
  }
  if (!IsSound || Depth != 1)
    Steps = {{Operator::Any, 0}};
}

Range Formula::valuesIn(const Grid &Whole, runtime::Chunk Units,
                        std::span<const std::string> Arguments, uint64_t Limit) const {
  std::vector<Interval> Stack;
  for (const auto [What, Number] : Steps) {
    if (operandsOf(What) == 2) {
      const Interval Result = combine(What, Stack.end()[-2], Stack.back());
      Stack.pop_back();
      Stack.back() = fits(Result) ? Result : Anything;
    } else if (operandsOf(What) == 1) {
      Stack.back() = lowBits(Stack.back(), Number, What == Operator::Signed);
    } else {
      Stack.push_back(What == Operator::Constant   ? exactly(Number)
                      : What == Operator::Any      ? Anything
                      : What == Operator::Argument ? argument(Arguments, Number)
                                                   : workItem(What, Whole, Units, Number));
    }
  }
  const Interval Result = lowBits(Stack.back(), 64, /*IsSigned=*/true);
  return {static_cast<uint64_t>(std::clamp<Wide>(Result.Low, 0, Limit)),
          static_cast<uint64_t>(std::clamp<Wide>(Result.High + 1, 0, Limit))};
}

} // namespace weft::layer
