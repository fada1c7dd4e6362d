#include "corun/Deal.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace weft::runtime {
namespace {

/// A worker of unknown rate first gets this part of all units, and then a few times what it has
/// done so far.
constexpr int64_t Probes = 128;
constexpr double Growth = 4;
/// The part of its fair share that a worker takes at once. Units differ in cost, so it is not all.
constexpr double Caution = 0.4;
/// A fair share is not cut into chunks that are shorter than this many latencies, or nanoseconds.
constexpr double Latencies = 6, ShortestChunk = 20e3;

int64_t roundUp(double Units, int64_t Granule) {
  return static_cast<int64_t>(std::ceil(std::max(Units, 1.0) / static_cast<double>(Granule))) *
         Granule;
}

double rateOf(int64_t Units, double Time, double Latencies) {
  return static_cast<double>(Units) / std::max({Time - Latencies, Time / 2, 1.0});
}

} // namespace

std::optional<std::vector<double>> sharesByRate(std::span<const Pace> Workers) {
  double Sum = 0;
  for (const Pace &Each : Workers) {
    if (Each.Rate <= 0)
      return std::nullopt;
    Sum += Each.Rate;
  }
  std::vector<double> Shares;
  for (const Pace &Each : Workers)
    Shares.push_back(Each.Rate / Sum);
  return Shares;
}

std::vector<double> sharesWithFirst(double Share, size_t Workers) {
  if (Workers == 1)
    return {1};
  std::vector<double> Shares(Workers, (1 - Share) / static_cast<double>(Workers - 1));
  Shares.front() = Share;
  return Shares;
}

Deal::Deal(int64_t Units, std::span<const Pace> Workers, std::span<const double> Shares,
           Rule Follow, int64_t Now)
    : Began(Now), Follow(Follow), Hands(Workers.size()) {
  const double Total = std::accumulate(Shares.begin(), Shares.end(), 0.0);
  const auto Count = static_cast<int64_t>(Workers.size());
  const int64_t Least = Follow == Rule::AllTakePart && Units >= Count ? 1 : 0;
  double Sofar = 0;
  int64_t Front = 0;
  for (int64_t Number = 0; Number < Count; ++Number) {
    Hand &Own = Hands[Number];
    Own.Known = Workers[Number];
    Sofar += Shares[Number];
    const int64_t Wanted = Sofar < Total ? std::llround(Sofar / Total * Units) : Units;
    Own.Front = Front;
    Own.Back = Front = std::clamp(Wanted, Front + Least, Units - (Least * (Count - 1 - Number)));
    Own.Trusted = static_cast<double>(Own.Known.Rate > 0 ? Units : Units / Probes);
  }
  if (Follow == Rule::Adaptive)
    return;
  for (Hand &Own : Hands) {
    const int64_t First = Follow == Rule::Fixed ? Units : std::max<int64_t>(chunkSize(Own, Now), 1);
    Own.Kept = {Own.Front, std::min(First, Own.left())};
    Own.Front = Own.Kept.end();
  }
}

void Deal::finishChunk(Hand &Own, int64_t Now) {
  if (Own.Running == 0)
    return;
  const int64_t Count = std::exchange(Own.Running, 0), Time = Now - Own.Since;
  Own.Done.Units += Count;
  Own.Done.Busy += Time;
  Own.Done.End = Now;
  const double Rate = rateOf(Count, static_cast<double>(Time), Own.Known.Latency);
  // A short chunk says little beside the long ones before it.
  const double Weight = std::min(0.75, 2.0 * Count / Own.Done.Units);
  Own.Known.Rate = Own.Known.Rate > 0 ? 1 / std::lerp(1 / Own.Known.Rate, 1 / Rate, Weight) : Rate;
  Own.Trusted = std::max(Own.Trusted, Growth * static_cast<double>(Own.Done.Units));
}

/// How many more units the worker should run so that all end together.
double Deal::fairPart(const Hand &Own, int64_t Now) const {
  struct Offer {
    double Delay, Rate;
  };
  std::vector<Offer> Offers;
  double Work = 0;
  for (const Hand &Each : Hands) {
    Work += static_cast<double>(Each.left());
    if (Each.HasEnded)
      continue;
    const double Rate = Each.Known.Rate > 0 ? Each.Known.Rate : Own.Known.Rate;
    double FreeAt = static_cast<double>(Each.Since) + (static_cast<double>(Each.Running) / Rate);
    if (Each.Done.Chunks == 0)
      FreeAt = static_cast<double>(Began) + Each.Known.Opening + (Each.Kept.Count / Rate);
    // One that is overdue is taken to need half as long again.
    const double Left = FreeAt - static_cast<double>(Now);
    const double Busy = &Each == &Own ? 0 : std::max(Left, -Left / 2);
    Offers.push_back({Busy + Each.Known.Latency + Each.Known.Closing, Rate});
  }
  std::ranges::sort(Offers, {}, &Offer::Delay);
  double Rates = 0, Horizon = HUGE_VAL;
  for (const auto [Delay, Rate] : Offers)
    if (Delay < Horizon) {
      Work += Delay * Rate;
      Rates += Rate;
      Horizon = Work / Rates;
    }
  return (Horizon - Own.Known.Latency - Own.Known.Closing) * Own.Known.Rate;
}

/// Whether a worker that is under way would have one more granule done sooner.
bool Deal::isOutrun(const Hand &Own) const {
  const auto TimeOf = [&](const Pace &P) {
    return P.Latency + P.Closing + (static_cast<double>(Own.Known.Granule) / P.Rate);
  };
  return std::ranges::any_of(Hands, [&](const Hand &Other) {
    return !Other.HasEnded && Other.Done.Chunks > 0 && Other.Known.Rate > 0 &&
           TimeOf(Other.Known) < TimeOf(Own.Known);
  });
}

/// 0 if the others should do the rest.
int64_t Deal::chunkSize(const Hand &Own, int64_t Now) const {
  const Pace &P = Own.Known;
  if (P.Rate <= 0)
    return roundUp(Own.Trusted, P.Granule);
  const double Fair = fairPart(Own, Now);
  if (Fair < static_cast<double>(P.Granule) / 2 && isOutrun(Own))
    return 0;
  const double Shortest = std::max(Latencies * P.Latency, ShortestChunk) * P.Rate;
  const double Wanted = Fair < 2 * Shortest ? std::max(Fair, Shortest / Latencies)
                                            : std::max(Caution * Fair, Shortest);
  return roundUp(std::min(Wanted, Own.Trusted), P.Granule);
}

Chunk Deal::take(Hand &Own, int64_t Wanted) {
  if (Own.left() > 0) {
    const int64_t Count = std::min(Wanted, Own.left());
    return {std::exchange(Own.Front, Own.Front + Count), Count};
  }
  Hand &Victim = *std::ranges::max_element(Hands, {}, [&](const Hand &Each) {
    const double Rate = Each.Known.Rate > 0 && !Each.HasEnded ? Each.Known.Rate : 1e-30;
    return static_cast<double>(Each.left()) / Rate;
  });
  const int64_t Count = std::min(Wanted, Victim.left());
  return {Victim.Back -= Count, Count};
}

std::optional<Chunk> Deal::next(unsigned Worker, int64_t Now) {
  const std::scoped_lock Hold(Lock);
  Hand &Own = Hands[Worker];
  finishChunk(Own, Now);
  Chunk Next = std::exchange(Own.Kept, {});
  if (Next.Count == 0 && Follow != Rule::Fixed)
    Next = take(Own, chunkSize(Own, Now));
  if (Next.Count == 0) {
    Own.HasEnded = true;
    return std::nullopt;
  }
  if (Own.Done.Chunks++ == 0)
    Own.Done.Start = Now;
  Own.Running = Next.Count;
  Own.Since = Now;
  return Next;
}

void Deal::excuse(unsigned Worker, int64_t Time) {
  const std::scoped_lock Hold(Lock);
  Hands[Worker].Since += Time;
}

bool Deal::hasWorkFor(unsigned Worker) const {
  const std::scoped_lock Hold(Lock);
  return Hands[Worker].Kept.Count > 0 ||
         std::ranges::any_of(Hands, [](const Hand &Each) { return Each.left() > 0; });
}

void Deal::withdraw(unsigned Worker) {
  const std::scoped_lock Hold(Lock);
  Hands[Worker].HasEnded = true;
  Hands[Worker].Running = 0;
  Hands[Worker].Done = {};
}

std::vector<Chunk> Deal::leftovers() const {
  const std::scoped_lock Hold(Lock);
  std::vector<Chunk> Rest;
  for (const Hand &Each : Hands)
    for (const Chunk Part : {Each.Kept, Chunk{Each.Front, Each.left()}})
      if (Part.Count > 0)
        Rest.push_back(Part);
  return Rest;
}

Deal::Tally Deal::tally(unsigned Worker) const {
  const std::scoped_lock Hold(Lock);
  return Hands[Worker].Done;
}

Pace Deal::pace(unsigned Worker) const {
  const std::scoped_lock Hold(Lock);
  const Hand &Own = Hands[Worker];
  Pace Seen = Own.Known;
  if (Own.Done.Units > 0)
    Seen.Rate =
        rateOf(Own.Done.Units, static_cast<double>(Own.Done.Busy), Own.Done.Chunks * Seen.Latency);
  return Seen;
}

} // namespace weft::runtime
