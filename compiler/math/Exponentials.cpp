// `exp`, `log` and `pow`, by tables and short polynomials. An exponential splits its argument into
// a multiple of log(2)/N and a small rest, and looks the power of two up. A logarithm splits off
// the exponent, and divides what remains by a nearby number whose logarithm it looks up. The
// `float` versions compute in double precision.

#include "math/Formulas.h"

#include <limits>

namespace weft::math {
namespace {

constexpr double Infinity = std::numeric_limits<double>::infinity();
constexpr double Ln2High = 0x1.62e42fefa38p-1, Ln2Low = 0x1.ef35793c7673p-45;
constexpr unsigned MantissaBits = 52;

Term never(Term Like) { return Term(0).like(Like < Like); }

/// Whether `X` is positive, finite and not subnormal.
Term isOrdinary(Term X) {
  const bool IsFloat = X.value()->getType()->getScalarType()->isFloatTy();
  return ((IsFloat ? 0x1p-126 : 0x1p-1022) <= X) & (X < Infinity);
}

/// An ordinary double as 2^Exponent * Mantissa, and the table's row for the mantissa.
struct Octave {
  Term Exponent, Mantissa;
  SmallVector<Term, 4> Row;
};

/// `Start` is the bits of the least mantissa.
Octave splitOctave(Term X, uint64_t Start, const Table &T, Lookup Find) {
  constexpr uint64_t Bias = 1023, BitsOfTwoTo52 = 0x4330000000000000;
  const uint64_t Rows = T.Words.size() / T.Columns;
  const Term Above = bitsOf(X) + ((Bias << MantissaBits) - Start);
  return {fromBits((Above >> MantissaBits) | BitsOfTwoTo52) - (0x1p52 + Bias),
          fromBits((Above & maskTrailingOnes<uint64_t>(MantissaBits)) + Start),
          Find(T, (Above >> (MantissaBits - Log2_64(Rows))) & (Rows - 1))};
}

/// An exponential as Scale * (1 + Excess). The scale's exponent may have wrapped around.
struct Scaled {
  Term ScaleBits, Excess;

  [[nodiscard]] Term product() const {
    return fma(fromBits(ScaleBits), Excess, fromBits(ScaleBits));
  }
};

Scaled scaledExp(Term X, std::optional<Term> Tail, Lookup Find) {
  const Term Rounded = fma(X, 0x1.71547652b82fep7, Rounder);
  const Term Steps = Rounded - Rounder;
  Term R = fma(Steps, -0x1.cf79abc9e3b3ap-47, fma(Steps, -0x1.62e42fefap-8, X));
  if (Tail)
    R = R + *Tail;
  const auto Row = Find(ExpTable, bitsOf(Rounded) & 127);
  const Term R2 = R * R;
  const Term Lower = fma(fma(R, 0x1.555555555543cp-3, 0x1.ffffffffffdbdp-2), R2, R + Row[0]);
  return {bitsOf(Row[1]) + (bitsOf(Rounded) << 45),
          fma(R2 * R2, fma(R, 0x1.1111167a4d017p-7, 0x1.55555cf172b91p-5), Lower)};
}

/// For a result near or below the least normal number, which must be rounded only once.
Term tinyProduct(const Scaled &E) {
  const Term Scale = fromBits(E.ScaleBits + (uint64_t{1022} << MantissaBits));
  const Term Part = Scale * E.Excess;
  const Term Sum = Scale + Part;
  const Term High = Sum + 1;
  const Term Low = ((1 - High) + Sum) + ((Scale - Sum) + Part);
  return select(Sum < 1, (High + Low) - 1, Sum) * 0x1p-1022;
}

/// The table's terms would cancel, so this is one polynomial whose first two terms are exact.
Term logNearOne(Term X) {
  const Term R = X - 1;
  const Term R2 = R * R;
  const Term R3 = R * R2;
  auto Quadratic = [&](double A, double B, double C) { return fma(R2, C, fma(R, B, A)); };
  Term P = fma(R3, -0x1.5521375d145cdp-4,
               Quadratic(0x1.c7184282ad6cap-4, -0x1.999eb43b068ffp-4, 0x1.78182f7afd085p-4));
  P = fma(P, R3, Quadratic(-0x1.55555556745a7p-3, 0x1.24924a344de3p-3, -0x1.fffffa4423d65p-4));
  P = fma(P, R3, Quadratic(0x1.5555555555577p-2, -0x1.ffffffffffdcbp-3, 0x1.999999995dd0cp-3));
  const Term Head = fma(R, -0x1p27, fma(R, 0x1p27, R));
  const Term Square = Head * Head;
  const Term High = fma(Square, -0.5, R);
  const Term Low = fma((R - Head) * -0.5, R + Head, fma(Square, -0.5, R - High));
  return High + fma(P, R3, Low);
}

/// The logarithm to about 68 bits, as the sum of two doubles.
std::pair<Term, Term> preciseLog(Term X, Lookup Find) {
  const auto [Exponent, Mantissa, Row] = splitOctave(X, 0x3fe6955500000000, PowTable, Find);
  const Term R = fma(Mantissa, Row[0], -1);
  const Term Coarse = fma(Exponent, Ln2High, Row[1]);
  const Term Linear = Coarse + R;
  const Term Half = R * -0.5;
  const Term Second = R * Half;
  const Term High = Linear + Second;
  Term Low = fma(Exponent, Ln2Low, Row[2]) + ((Coarse - Linear) + R);
  Low = Low + fma(Half, R, -Second);
  Low = Low + ((Linear - High) + Second);
  Term P = fma(R, 0x1.0002b8b263fc3p0, -0x1.2495b9b4845e9p0);
  P = fma(P, Second, fma(R, -0x1.555555529a47ap-1, 0x1.999999959554ep-1));
  P = fma(P, Second, fma(R, 0x1.0000000000006p-1, -0x1.555555555556p-1));
  Low = fma(R * Second, P, Low);
  const Term Sum = High + Low;
  return {Sum, (High - Sum) + Low};
}

/// Turns |x|^y into x^y: a negative base with a whole exponent, and zero with a positive one.
Outcome withBase(Term X, Term Y, Term Power, Term IsLeft) {
  const Term IsUnusual = !isOrdinary(X);
  ifAny(IsUnusual, {&Power, &IsLeft}, [&] {
    // Zeros are told by their bits, since a comparison may take a subnormal number for one.
    const Term IsZero = equal(bitsOf(X) << 1, 0);
    const Term IsWhole = equal(bitsOf(Y) << 1, 0) | ((1 <= abs(Y)) & equal(trunc(Y), Y));
    const Term IsOdd = IsWhole & !equal(trunc(Y * 0.5), Y * 0.5);
    Power = flipSign(select(IsZero, 0, Power), select(IsOdd, bitsOf(X), 0));
    IsLeft = select(IsZero, !isOrdinary(Y), IsLeft | (IsUnusual & !(isOrdinary(-X) & IsWhole)));
  });
  return {{Power}, IsLeft};
}

/// 2^(Steps/32) * (1 + a R + b R^2 + c R^3), with the steps in the lowest bits of `Rounded`.
Term floatExp(Term Rounded, Term R, std::array<double, 3> Factors, Lookup Find) {
  const Term Scale =
      fromBits(bitsOf(Find(ExpFloatTable, bitsOf(Rounded) & 31)[0]) + (bitsOf(Rounded) << 47));
  return toFloat(fma(fma(R, Factors[2], Factors[1]), R * R, fma(R, Factors[0], 1)) * Scale);
}

constexpr uint64_t FloatOctaveStart = 0x3fe6600000000000;

} // namespace

Outcome exp(Term X, Lookup Find) {
  const Scaled E = scaledExp(X, std::nullopt, Find);
  Term Result = E.product();
  Term Underflows = never(X);
  const Term IsTiny = X <= -512;
  ifAny(IsTiny, {&Result, &Underflows}, [&] {
    Result = select(X < -760, 0, select(IsTiny, tinyProduct(E), Result));
    Underflows = IsTiny & equal(Result, 0) & (-Infinity < X);
  });
  return {{Result}, !(X <= 709), Underflows};
}

Outcome log(Term X, Lookup Find) {
  const auto [Exponent, Mantissa, Row] = splitOctave(X, 0x3fe6000000000000, LogTable, Find);
  const Term R = fma(Mantissa, Row[0], -1);
  const Term Coarse = fma(Exponent, Ln2High, Row[1]);
  const Term High = Coarse + R;
  const Term Low = fma(Exponent, Ln2Low, (Coarse - High) + R);
  const Term R2 = R * R;
  const Term P = fma(fma(R, -0x1.55575e506c89fp-3, 0x1.999b324f10111p-3), R2,
                     fma(R, -0x1.fffffffeb459p-3, 0x1.555555551305bp-2));
  Term Result = fma(R * R2, P, fma(R2, -0x1.0000000000001p-1, Low)) + High;
  const Term IsNearOne = (0x1.ep-1 <= X) & (X < 0x1.109p0);
  ifAny(IsNearOne, {&Result}, [&] { Result = select(IsNearOne, logNearOne(X), Result); });
  return {{Result}, !isOrdinary(X)};
}

Outcome pow(Term X, Term Y, Lookup Find) {
  const auto [High, Low] = preciseLog(abs(X), Find);
  const Term Product = Y * High;
  const Term Tail = fma(Y, Low, fma(Y, High, -Product));
  const Term Power = select(abs(Product) < 0x1p-54, 1, scaledExp(Product, Tail, Find).product());
  return withBase(X, Y, Power, !(abs(Product) < 512));
}

Outcome expf(Term X, Lookup Find) {
  constexpr double StepsPerUnit = 0x1.71547652b82fep5;
  const Term Rounded = fma(toDouble(X), StepsPerUnit, Rounder);
  const Term R = fma(toDouble(X), StepsPerUnit, -(Rounded - Rounder));
  Term Result = floatExp(
      Rounded, R, {0x1.62e42ff0c52d6p-6, 0x1.ebfce50fac4f3p-13, 0x1.c6af84b912394p-20}, Find);
  Term IsLeft = !(X <= 0x1.62e42ep6);
  Term Underflows = never(X);
  const Term IsTiny = X < -0x1.9d1d9ep6;
  ifAny(IsTiny, {&Result, &IsLeft, &Underflows}, [&] {
    const Term IsZero = X < -0x1.9fe368p6;
    Result = select(IsZero, 0, Result);
    IsLeft = IsLeft | (IsTiny & !IsZero);
    Underflows = IsZero & (-Infinity < X);
  });
  return {{Result}, IsLeft, Underflows};
}

Outcome logf(Term X, Lookup Find) {
  const auto [Exponent, Mantissa, Row] =
      splitOctave(toDouble(X), FloatOctaveStart, LogFloatTable, Find);
  const Term R = fma(Mantissa, Row[0], -1);
  const Term R2 = R * R;
  const Term P =
      fma(R2, -0x1.00ea348b88334p-2, fma(R, 0x1.5575b0be00b6ap-2, -0x1.ffffef20a4123p-2));
  return {{toFloat(fma(R2, P, R + fma(Exponent, 0x1.62e42fefa39efp-1, Row[1])))}, !isOrdinary(X)};
}

Outcome powf(Term X, Term Y, Lookup Find) {
  const auto [Exponent, Mantissa, Row] =
      splitOctave(toDouble(abs(X)), FloatOctaveStart, PowFloatTable, Find);
  const Term R = fma(Mantissa, Row[0], -1);
  const Term R2 = R * R;
  const Term Lower = fma(R2, fma(R, 0x1.ec70a6ca7baddp-2, -0x1.7154748bef6c8p-1),
                         fma(R, 0x1.71547652ab82bp0, Exponent + Row[1]));
  const Term Log2 = fma(fma(R, 0x1.27616c9496e0bp-2, -0x1.71969a075c67ap-2), R2 * R2, Lower);
  const Term Product = toDouble(Y) * Log2;
  const Term Rounded = Product + (Rounder / 32);
  const Term Power =
      floatExp(Rounded, Product - (Rounded - (Rounder / 32)),
               {0x1.62e42ff0c52d6p-1, 0x1.ebfce50fac4f3p-3, 0x1.c6af84b912394p-5}, Find);
  return withBase(X, Y, Power, !(abs(Product) < 126));
}

} // namespace weft::math
