#include <cctype>
#include <map>

#include "Ptx.h"
#include "Switches.h"

namespace weft::testing {
namespace {

using Word = std::string_view;

// clang-format off
constexpr std::pair<Word, Opcode> Opcodes[] = {
  {"abs", Opcode::Abs}, {"add", Opcode::Add}, {"addc", Opcode::AddCarry}, {"and", Opcode::And},
  {"bfe", Opcode::Bfe}, {"bfi", Opcode::Bfi}, {"bra", Opcode::Bra}, {"brev", Opcode::Brev},
  {"brx", Opcode::Brx}, {"clz", Opcode::Clz}, {"copysign", Opcode::CopySign}, {"cvt", Opcode::Cvt},
  {"cvta", Opcode::Cvta}, {"div", Opcode::Div}, {"ex2", Opcode::Ex2}, {"exit", Opcode::Ret},
  {"fma", Opcode::Fma}, {"ld", Opcode::Ld}, {"lg2", Opcode::Lg2}, {"mad", Opcode::Mad},
  {"max", Opcode::Max}, {"min", Opcode::Min}, {"mov", Opcode::Mov}, {"mul", Opcode::Mul},
  {"neg", Opcode::Neg}, {"not", Opcode::Not}, {"or", Opcode::Or}, {"popc", Opcode::Popc},
  {"prmt", Opcode::Prmt}, {"rcp", Opcode::Rcp}, {"rem", Opcode::Rem}, {"ret", Opcode::Ret},
  {"rsqrt", Opcode::Rsqrt}, {"selp", Opcode::Selp}, {"setp", Opcode::Setp}, {"shf", Opcode::Shf},
  {"shl", Opcode::Shl}, {"shr", Opcode::Shr}, {"sqrt", Opcode::Sqrt}, {"st", Opcode::St},
  {"sub", Opcode::Sub}, {"subc", Opcode::SubCarry}, {"trap", Opcode::Trap}, {"xor", Opcode::Xor},
};

constexpr std::pair<Word, Type> Types[] = {
  {"pred", {1}}, {"b8", {8}}, {"b16", {16}}, {"b32", {32}}, {"b64", {64}},
  {"u8", {8}}, {"u16", {16}}, {"u32", {32}}, {"u64", {64}},
  {"s8", {8, true}}, {"s16", {16, true}}, {"s32", {32, true}}, {"s64", {64, true}},
  {"f32", {32, false, true}}, {"f64", {64, false, true}},
};

constexpr std::pair<Word, uint32_t> Modifiers[] = {
  {"rn", 0}, {"lo", 0}, {"r", 0}, {"wrap", 0}, {"uni", 0}, {"idx", 0}, {"nc", 0}, {"volatile", 0},
  {"v2", 0}, {"v4", 0}, {"hi", High}, {"wide", Wide}, {"cc", SetsCarry}, {"l", Left},
  {"clamp", Clamp}, {"approx", Approximate}, {"full", Approximate}, {"ftz", Flush},
  {"global", Global}, {"local", Local}, {"param", Param}, {"to", To},
  {"rni", ToEven}, {"rzi", ToZero}, {"rmi", Down}, {"rpi", Up},
};

constexpr std::pair<Word, uint32_t> Comparisons[] = {
  {"eq", Equal}, {"ne", Less | Greater}, {"lt", Less}, {"le", Less | Equal}, {"gt", Greater},
  {"ge", Greater | Equal}, {"lo", Less}, {"ls", Less | Equal}, {"hi", Greater},
  {"hs", Greater | Equal}, {"equ", Equal | Unordered}, {"neu", Less | Greater | Unordered},
  {"ltu", Less | Unordered}, {"leu", Less | Equal | Unordered}, {"gtu", Greater | Unordered},
  {"geu", Greater | Equal | Unordered}, {"num", Less | Equal | Greater}, {"nan", Unordered},
};
// clang-format on

template <class Value, size_t Size>
const Value *lookUp(const std::pair<Word, Value> (&Table)[Size], Word Name) {
  const auto *Found = std::ranges::find(Table, Name, &std::pair<Word, Value>::first);
  return Found == std::end(Table) ? nullptr : &Found->second;
}

bool isInWord(char C) {
  return std::isalnum(static_cast<unsigned char>(C)) || Word("_$%.-").find(C) != Word::npos;
}

class Parser {
public:
  explicit Parser(Word Text) : Text(Text) { advance(); }

  Entry parse() {
    for (const Word Directive : {".version", ".target", ".address_size"}) {
      expect(Directive);
      take();
    }
    accept(".visible");
    expect(".entry");
    Result.Name = take();
    parseParameters();
    expect("{");
    for (int Depth = 1; Depth > 0;)
      if (accept("{"))
        ++Depth;
      else if (accept("}"))
        --Depth;
      else
        parseStatement();
    if (!Next.empty())
      reject();
    for (const auto &[Name, IsPlaced] : Labels)
      if (!IsPlaced)
        refuse("PTX has no label " + std::string(Name));
    Result.Code.emplace_back().Code = Opcode::Ret;
    return std::move(Result);
  }

private:
  void advance() {
    Last = Next.empty() ? 0 : Next.data() - Text.data();
    while ((At = std::min(Text.find_first_not_of(" \t\r\n", At), Text.size())) < Text.size() &&
           Text.substr(At).starts_with("//"))
      At = Text.find('\n', At);
    size_t End = At;
    while (End < Text.size() && isInWord(Text[End]))
      ++End;
    Next = Text.substr(At, std::max<size_t>(End - At, 1));
    At += Next.size();
  }

  [[noreturn]] void reject() const {
    const size_t Start = Text.rfind('\n', Last) + 1;
    refuse("PTX not understood at or after: " +
           std::string(Text.substr(Start, Text.find('\n', Last) - Start)));
  }

  Word take() {
    const Word Taken = Next;
    if (Taken.empty())
      reject();
    advance();
    return Taken;
  }

  bool accept(Word Wanted) { return Next == Wanted && !take().empty(); }

  void expect(Word Wanted) {
    if (take() != Wanted)
      reject();
  }

  uint64_t takeNumber() {
    const std::string Digits(take());
    const bool IsFloat = Digits.starts_with("0f") || Digits.starts_with("0d");
    char *End = nullptr;
    const uint64_t Value = std::strtoull(&Digits[IsFloat ? 2 : 0], &End, IsFloat ? 16 : 0);
    if (*End && Word(End) != "U")
      reject();
    return Value;
  }

  uint32_t newRegister(uint64_t Value) {
    Result.Registers.push_back(Value);
    return Result.Registers.size() - 1;
  }

  void declare(Word Name, uint64_t Value) { Names[std::string(Name)] = newRegister(Value); }

  void parseParameters() {
    expect("(");
    while (!accept(")")) {
      expect(".param");
      if (!accept(".u64") && !accept(".b64"))
        reject();
      if (accept(".ptr")) {
        accept(".global");
        expect(".align");
        takeNumber();
      }
      declare(take(), Result.ParameterBytes);
      Result.ParameterBytes += sizeof(uint64_t);
      accept(",");
    }
  }

  void parseRegisters() {
    constexpr uint64_t Junk = 0xcdcdcdcdcdcdcdcd;
    take();
    do {
      const std::string Name(take());
      if (!accept("<")) {
        declare(Name, Junk);
        continue;
      }
      for (uint64_t I = takeNumber(); I-- > 0;)
        declare(Name + std::to_string(I), Junk);
      expect(">");
    } while (accept(","));
  }

  void parseLocal() {
    expect(".align");
    const uint64_t Alignment = takeNumber();
    Result.LocalBytes = (Result.LocalBytes + Alignment - 1) / Alignment * Alignment;
    expect(".b8");
    declare(take(), Result.LocalBytes);
    expect("[");
    Result.LocalBytes += takeNumber();
    expect("]");
  }

  uint32_t labelOf(Word Name) {
    if (Labels.emplace(Name, false).second)
      declare(Name, 0);
    return Names.at(std::string(Name));
  }

  void parseLabel(Word Name) {
    const uint32_t Label = labelOf(Name);
    Labels[Name] = true;
    Result.Registers[Label] = Result.Code.size();
    if (!accept(".branchtargets"))
      return;
    Result.Registers[Label] = Result.Tables.size();
    Result.Tables.emplace_back();
    do
      Result.Tables.back().push_back(labelOf(take()));
    while (accept(","));
    expect(";");
  }

  void parseStatement() {
    const Word First = take();
    if (accept(":"))
      return parseLabel(First);
    if (First == ".reg")
      parseRegisters();
    else if (First == ".local")
      parseLocal();
    else if (First == ".pragma")
      while (Next != ";")
        take();
    else
      parseInstruction(First);
    expect(";");
  }

  uint32_t takeValue() {
    if (Next.starts_with('$'))
      return labelOf(take());
    if (Next.find_first_of("-0123456789") == 0)
      return newRegister(takeNumber());
    if (accept("_"))
      return newRegister(0);
    const auto Found = Names.find(std::string(take()));
    if (Found == Names.end())
      reject();
    return Found->second;
  }

  void decode(Word Mnemonic, Instruction &I) const {
    std::vector<Word> Parts;
    for (const auto Part : std::views::split(Mnemonic, '.'))
      Parts.emplace_back(Part.begin(), Part.end());
    const Opcode *Code = lookUp(Opcodes, Parts[0]);
    if (!Code)
      reject();
    I.Code = *Code;
    for (size_t N = 1; N < Parts.size(); ++N) {
      const bool Compares = I.Code == Opcode::Setp && N == 1;
      if (const Type *Kind = lookUp(Types, Parts[N]))
        (I.Kind.Bits == 0 ? I.Kind : I.Source) = *Kind;
      else if (const uint32_t *Bits =
                   Compares ? lookUp(Comparisons, Parts[N]) : lookUp(Modifiers, Parts[N]))
        I.Modifiers |= *Bits;
      else
        reject();
    }
  }

  void append(Instruction &I, uint32_t Operand) const {
    if (I.Count == I.Operands.size())
      reject();
    I.Operands[I.Count++] = Operand;
  }

  void parseOperand(Instruction &I) {
    if (accept("[")) {
      append(I, takeValue());
      append(I, accept("+") ? takeValue() : Zero);
      return expect("]");
    }
    if (!accept("{"))
      return append(I, takeValue());
    if (I.Code == Opcode::Mov)
      I.Code = I.Count == 0 ? Opcode::Unpack : Opcode::Pack;
    do
      append(I, takeValue());
    while (accept(","));
    expect("}");
  }

  void parseInstruction(Word First) {
    Instruction &I = Result.Code.emplace_back();
    if (First == "@") {
      I.RunsIf = !accept("!");
      I.Guard = takeValue();
      First = take();
    }
    decode(First, I);
    if (Next == ";")
      return;
    do
      parseOperand(I);
    while (accept(","));
  }

  Word Text, Next;
  /// Where the text after `Next` starts, and where the token before it does.
  size_t At = 0, Last = 0;
  Entry Result;
  std::map<std::string, uint32_t> Names = {{"%tid.x", ThreadIndex},
                                           {"%ctaid.x", BlockIndex},
                                           {"%ntid.x", BlockSize},
                                           {"%nctaid.x", GridSize}};
  std::map<Word, bool> Labels;
};

} // namespace

Entry parsePtx(std::string_view Text) { return Parser(Text).parse(); }

} // namespace weft::testing
