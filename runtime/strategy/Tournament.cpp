#include "strategy/Tournament.h"

#include <algorithm>
#include <utility>

namespace weft::runtime {
namespace {

/// A launch that takes longer than this many nanoseconds has little to gain.
constexpr double SmallLaunch = 2e6;
constexpr double Margin = 0.8, Memory = 16;
/// For each nanosecond of a lost trial, the best strategy runs for this many, and twice as many
/// after each further loss.
constexpr int64_t Rest = 16;
constexpr unsigned MaxDoublings = 6;
/// No trial comes before this much has been earned.
constexpr int64_t Entry = 10'000'000;

} // namespace

int64_t Tournament::timeLimit() const {
  return Current == Best ? INT64_MAX : static_cast<int64_t>(2 * RoundLaunches * BestMean);
}

void Tournament::judgeTrial(double Mean, int64_t Nanoseconds) {
  Strategy Loser = Current;
  if (Mean < Margin * BestMean) {
    Loser = std::exchange(Best, Current);
    Nanoseconds = static_cast<int64_t>(RoundLaunches * std::exchange(BestMean, Mean));
    entrant(Best).Losses = 0;
  }
  Entrant &Lost = entrant(Loser);
  Lost.Due = Earned + ((Rest * Nanoseconds) << std::min(Lost.Losses++, MaxDoublings));
  Current = Best;
}

void Tournament::finishRound(uint64_t Launches, int64_t Nanoseconds, const Price &PriceOf) {
  const double Mean = static_cast<double>(Nanoseconds) / static_cast<double>(Launches);
  if (Current != Best) {
    IsWarm = !IsWarm;
    if (!IsWarm)
      judgeTrial(Mean, 2 * Nanoseconds);
    return;
  }
  // A thread that was held up reports all of that in one round.
  BestMean = BestMean == 0 ? Mean : BestMean + ((Mean - BestMean) / Memory);
  if (Mean > SmallLaunch)
    return;
  Earned += Nanoseconds;
  for (const Strategy Each : {Strategy::Resident, Strategy::Proxy, Strategy::Queue}) {
    if (Each == Best || Earned < std::max(entrant(Each).Due, Entry))
      continue;
    const std::optional<int64_t> Cost = PriceOf(Each);
    if (Cost && Spent + *Cost <= Earned) {
      Spent += *Cost;
      Current = Each;
      return;
    }
    entrant(Each).Due = Cost ? Spent + *Cost : INT64_MAX;
  }
}

void Tournament::disqualify() {
  entrant(Current).Due = INT64_MAX;
  if (Best == Current) {
    Best = Strategy::Queue;
    BestMean = 0;
  }
  Current = Best;
}

} // namespace weft::runtime
