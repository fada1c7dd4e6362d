// The model of nested MIMD-SIMD speed-up, by Gerzhoy et al.: Amdahl's law for the inner level,
// times the speed-up of the outer.

#pragma once

#include <algorithm>
#include <optional>

namespace weft::tool {

/// `Fraction` of the serial time is sped up by `Simd`, and all of it by `Mimd`.
inline double speedupBound(double Mimd, double Simd, double Fraction) {
  return Mimd / ((1 - Fraction) + Fraction / Simd);
}

struct SchemeTimes {
  double Serial, Threads, Inner, Nested;
  /// The parts of the serial and of the inner-only run that were spent in Weft's loops.
  double SerialShare, InnerShare;
};

struct Speedups {
  double Mimd, Fraction;
  /// Nothing if none of Weft's loops ran.
  std::optional<double> Simd;
  double Bound, Actual;
};

inline Speedups speedups(const SchemeTimes &T) {
  const double Mimd = T.Serial / T.Threads, Actual = T.Serial / T.Nested;
  // Both estimates err low. A serial run times only the innermost of nested loops, and the rest of
  // an inner-only run includes opening the device.
  const double Rest = T.Inner * (1 - T.InnerShare);
  const double Fraction = std::clamp(std::max(T.SerialShare, 1 - Rest / T.Serial), 0.0, 1.0);
  if (T.InnerShare <= 0 || Fraction <= 0)
    return {Mimd, 0, std::nullopt, Mimd, Actual};
  const double Simd = Fraction * T.Serial / (T.InnerShare * T.Inner);
  return {Mimd, Fraction, Simd, speedupBound(Mimd, Simd, Fraction), Actual};
}

} // namespace weft::tool
