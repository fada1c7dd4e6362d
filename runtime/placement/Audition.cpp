// A device's time is flat in the number of points until all its units are busy, and grows in
// proportion from there. Scaling a rehearsal up therefore overestimates, and a win on that basis is
// safe. A loss counts only once the time has been seen to grow, or is too long as it stands.

#include "placement/Audition.h"

#include <algorithm>

#include "placement/Contest.h"

namespace weft::runtime {
namespace {

constexpr int64_t Growth = 8;
/// Moving memory may well take as long as the loop on the CPU, but seldom longer than the maximum.
constexpr double MinPrice = 300e3, MaxPrice = 100e6;
/// A slow bus, or a copy into fresh pages.
constexpr double BytesPerNanosecond = 3;

} // namespace

double Audition::price(int64_t Points, double ToBeat) {
  const double OnePoint = WorstDeviceCost * ToBeat / static_cast<double>(Points);
  return std::max(std::clamp(2 * ToBeat, MinPrice, MaxPrice), OnePoint);
}

Audition::Outcome Audition::hold(const Rehearsal &Rehearse) const {
  if (const double Copying = (IsCold ? 2 : 1) * (Bytes / BytesPerNanosecond); !affords(Copying))
    return {Outcome::OutOfFunds, Copying};
  if (!IsCold)
    return grow(Rehearse);
  const int64_t Start = Now();
  const std::optional<Timing> First = Rehearse(1);
  if (!First)
    return {Outcome::Loses, WorstDeviceCost * ToBeat};
  const double WarmUp = Now() - Start - First->Transfers;
  Outcome Result = grow(Rehearse);
  Result.WarmUp = WarmUp;
  return Result;
}

Audition::Outcome Audition::grow(const Rehearsal &Rehearse) const {
  const int64_t Start = Now();
  const double SafePart = std::min(0.5, price(Points, ToBeat) / (WorstDeviceCost * ToBeat));
  int64_t Prefix = std::max<int64_t>(1, static_cast<int64_t>(SafePart * Points));
  std::optional<double> Previous;
  while (true) {
    const std::optional<Timing> Took = Rehearse(Prefix);
    if (!Took)
      return {Outcome::Loses, WorstDeviceCost * ToBeat};
    const double Kernel = Took->Kernel, Transfers = Took->Transfers;
    const double Whole = Transfers + Kernel * Points / Prefix;
    if (Whole < Margin * ToBeat)
      return {Outcome::Wins, Whole};
    // Nearly in proportion: with a large fixed part, scaling up would still overestimate.
    const bool IsSaturated = Previous && Kernel > 0.75 * Growth * *Previous;
    if (IsSaturated || Prefix == Points || Transfers + Kernel >= Margin * ToBeat)
      return {Outcome::Loses, Whole};

    const int64_t Next = Prefix > Points / Growth ? Points : Prefix * Growth;
    const double AtWorst = Now() - Start + Transfers + Kernel * Next / Prefix;
    if (!affords(AtWorst))
      return {Outcome::OutOfFunds, 2 * AtWorst};
    Previous = Kernel;
    Prefix = Next;
  }
}

} // namespace weft::runtime
