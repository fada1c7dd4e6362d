#include "launch/Disjoint.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

namespace weft::runtime {
namespace {

struct Span {
  int64_t Low, High;
  size_t Iteration, Side;
};

/// How far the spans seen so far reach: the furthest, and the furthest of any other iteration.
class Reach {
public:
  void add(const Span &S) {
    if (S.High > First) {
      Second = std::exchange(First, S.High);
      Owner = S.Iteration;
    } else {
      Second = std::max(Second, S.High);
    }
  }
  [[nodiscard]] int64_t ofAll() const { return First; }
  [[nodiscard]] int64_t without(size_t Iteration) const {
    return Iteration == Owner ? Second : First;
  }

private:
  int64_t First = INT64_MIN, Second = INT64_MIN;
  size_t Owner = 0;
};

} // namespace

bool areDisjoint(std::span<const abi::Range> A, std::span<const abi::Range> B, bool Strict) {
  std::vector<Span> Spans;
  for (size_t Side = 0; Side < 2; ++Side)
    for (size_t Iteration = 0; const abi::Range R : Side == 0 ? A : B) {
      const Span S{static_cast<int64_t>(R.Low), static_cast<int64_t>(R.High), Iteration++, Side};
      if (S.Low < S.High)
        Spans.push_back(S);
    }
  std::ranges::sort(Spans, {}, &Span::Low);
  std::array<Reach, 2> Sides;
  for (const Span &S : Spans) {
    const Reach &Other = Sides[1 - S.Side];
    if (S.Low < (Strict ? Other.ofAll() : Other.without(S.Iteration)))
      return false;
    Sides[S.Side].add(S);
  }
  return true;
}

} // namespace weft::runtime
