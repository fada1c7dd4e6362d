// `sin` and `cos`. The argument becomes a number of quarter turns and an angle of about an eighth
// of a turn at most. Lanes differ in whether they then need the angle's sine or its cosine, so both
// are computed, and the pair costs little more than one of them.

#include "math/Formulas.h"

#include <bit>

namespace weft::math {
namespace {

constexpr double HalfPi = 0x1.921fb54442d18p0, HalfPiLow = 0x1.1a62633145c07p-54;
/// Adding it leaves the nearest multiple of 1/128, which is a row of the table.
constexpr double ToSteps = Rounder / 128;

/// The sine and the cosine of an angle, `Quarters` quarter turns further on. Only the two lowest
/// bits of `Quarters`, an integer of the numbers' size, count.
SmallVector<Term, 2> turned(Term Sine, Term Cosine, Term Quarters) {
  const unsigned ToSign = Quarters.value()->getType()->getScalarSizeInBits() - 2;
  const Term IsEven = equal(Quarters & 1, 0);
  return {flipSign(select(IsEven, Sine, Cosine), Quarters << ToSign),
          flipSign(select(IsEven, Cosine, Sine), (Quarters + 1) << ToSign)};
}

/// Angle + Tail + Quarters * pi/2.
struct Reduced {
  Term Angle, Tail, Quarters;
};

/// Up to three eighths of a turn, a quarter is taken away or nothing.
Reduced reduceNear(Term X) {
  const Term IsSmall = abs(X) < 0x1.b6p-1;
  const Term Rough = HalfPi - abs(X);
  const Term Rest = Rough + HalfPiLow;
  const Term Opposite = bitsOf(-X);
  return {select(IsSmall, X, flipSign(Rest, Opposite)),
          select(IsSmall, 0, flipSign((Rough - Rest) + HalfPiLow, Opposite)),
          select(IsSmall, 0, (bitsOf(X) >> 62 & 2) | 1)};
}

/// `sin` picks the row before it adds the low part of pi/2, and `sincos` after, so for a few
/// arguments glibc has two sines.
Term liesBetweenRows(Term X) {
  const Term Rough = HalfPi - abs(X);
  return !equal(Rough + ToSteps, (Rough + HalfPiLow) + ToSteps);
}

/// With pi/2 in four parts.
Reduced reduceFar(Term X) {
  const Term Rounded = fma(X, 0x1.45f306dc9c883p-1, Rounder);
  const Term Count = Rounded - Rounder;
  auto Subtract = [&](Term From, double Part) {
    const Term Rest = fma(Count, -Part, From);
    return std::pair(Rest, fma(Count, -Part, From - Rest));
  };
  const Term Rough = fma(Count, 0x1.dde973cp-27, fma(Count, -0x1.921fb58p0, X));
  const auto [Finer, FirstError] = Subtract(Rough, -0x1.cb3b398p-55);
  const auto [Angle, SecondError] = Subtract(Finer, -0x1.d747f23e32ed7p-83);
  return {Angle, FirstError + SecondError, bitsOf(Rounded)};
}

Term sineBySeries(Term Angle, Term Tail) {
  const Term Square = Angle * Angle;
  Term P = -0x1.addffc2fcdf59p-26;
  for (const double Factor :
       {0x1.71de27b9a7ed9p-19, -0x1.a01a019db08b8p-13, 0x1.1111111110ecep-7, -0x1.5555555555555p-3})
    P = fma(Square, P, Factor);
  return Angle + fma(Square, fma(P, Angle, Tail * -0.5), Tail);
}

/// Adds a small angle to the nearest multiple of 1/128, whose sine and cosine are in the table.
std::pair<Term, Term> byTable(Term Angle, Term Tail, Lookup Find) {
  const Term Rounded = abs(Angle) + ToSteps;
  const auto Row = Find(SinCosTable, bitsOf(Rounded) & 127);
  const Term Sin = Row[0], SinLow = Row[1], Cos = Row[2], CosLow = Row[3];
  const Term D = abs(Angle) - (Rounded - ToSteps);
  const Term DTail = flipSign(Tail, bitsOf(Angle));
  // sin(d) - d, plus `Base`; and 1 - cos(d).
  auto SineExcess = [](Term Small, Term Base) {
    const Term Square = Small * Small;
    return fma(Small * Square, fma(Square, 0x1.11110e829872fp-7, -0x1.5555555555515p-3), Base);
  };
  auto Versine = [](Term Small) {
    const Term Square = Small * Small;
    return Square * fma(Square, fma(Square, 0x1.6c16bedd9e239p-10, -0x1.5555555555535p-5), 0.5);
  };

  Term S = D + SineExcess(D, DTail);
  Term V = fma(D, DTail, Versine(D));
  const Term Sine = Sin + fma(S, Cos, fma(-V, Sin, fma(S, CosLow, SinLow)));
  const Term Whole = D + DTail;
  S = SineExcess(Whole, Whole);
  V = Versine(Whole);
  return {flipSign(Sine, bitsOf(Angle)), Cos + fma(-S, Sin, fma(-V, Cos, fma(-S, SinLow, CosLow)))};
}

/// Multiplies the mantissa of a large float by the bits of 2/pi that matter at its exponent, which
/// leaves turns as a fraction of 64 bits. Returns the angle and the quarter turns.
std::pair<Term, Term> reduceLargeFloat(Term X, Lookup Find) {
  constexpr uint64_t LowHalf = 0xffffffff;
  IRBuilder<> &Builder = X.builder();
  const Term Bits = convert(bitsOf(X), Builder.getInt64Ty());
  const auto Row = Find(TwoOverPiTable, Bits >> 26 & 15);
  const Term Mantissa = (((Bits & 0x7fffff) | 0x800000) << (Bits >> 23 & 7)) & LowHalf;
  const Term Turns = (Mantissa * bitsOf(Row[0])) + (Mantissa * (bitsOf(Row[1]) & LowHalf) >> 32);
  const Term Quarters = (Turns + (uint64_t{1} << 61)) >> 62;
  const Term Count = convert(Quarters, Builder.getInt32Ty());
  return {flipSign(toDouble(Turns - (Quarters << 62)) * (HalfPi * 0x1p-62), Bits),
          select(X < 0, 0 - Count, Count)};
}

} // namespace

Outcome sincos(Term X, Lookup Find) {
  constexpr double Near = std::bit_cast<double>(0x400368fd00000000),
                   Far = std::bit_cast<double>(0x419921fb00000000);
  Reduced R = reduceNear(X);
  const Term IsNear = abs(X) < Near;
  const Term IsKnown = abs(X) < Far;
  ifAny(!IsNear, {&R.Angle, &R.Tail, &R.Quarters}, [&] {
    const Reduced Other = reduceFar(select(IsKnown, X, 0));
    R = {select(IsNear, R.Angle, Other.Angle), select(IsNear, R.Tail, Other.Tail),
         select(IsNear, R.Quarters, Other.Quarters)};
  });
  auto [Sine, Cosine] = byTable(R.Angle, R.Tail, Find);
  Sine = select(abs(R.Angle) < 0.126, sineBySeries(R.Angle, R.Tail), Sine);
  return {turned(select(abs(X) < 0x1p-26, X, Sine), Cosine, R.Quarters),
          (!IsKnown) | liesBetweenRows(X)};
}

Outcome sincosf(Term X, Lookup Find) {
  Type *Integer = X.builder().getInt32Ty();
  const Term IsNear = abs(X) < 120;
  const Term Wide = toDouble(select(IsNear, X, 0));
  // The shift is logical, so the count is kept positive during it.
  constexpr uint32_t Offset = 128;
  Term Quarters =
      ((convert(Wide * 0x1.45f306dc9c883p23, Integer) + ((Offset << 24) + (1U << 23))) >> 24) -
      Offset;
  Term Angle = fma(toDouble(Quarters), -HalfPi, Wide);
  ifAny(!IsNear, {&Angle, &Quarters}, [&] {
    const auto [FarAngle, FarQuarters] = reduceLargeFloat(X, Find);
    Angle = select(IsNear, Angle, FarAngle);
    Quarters = select(IsNear, Quarters, FarQuarters);
  });
  const Term Square = Angle * Angle;
  const Term Cube = Angle * Square;
  const Term Fourth = Square * Square;
  const Term Sine = fma(fma(Square, -0x1.994eb3774cf24p-13, 0x1.1107605230bc4p-7), Square * Cube,
                        fma(Cube, -0x1.555545995a603p-3, Angle));
  const Term Cosine =
      fma(fma(Square, 0x1.99343027bf8c3p-16, -0x1.6c087e89a359dp-10), Square * Fourth,
          fma(Fourth, 0x1.55553e1068f19p-5, fma(Square, -0x1.ffffffd0c621cp-2, 1)));
  return {turned(select(abs(X) < 0x1p-12, X, toFloat(Sine)), toFloat(Cosine), Quarters),
          !(abs(X) <= 0x1.fffffep127)};
}

} // namespace weft::math
