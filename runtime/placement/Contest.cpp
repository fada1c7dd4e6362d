#include "placement/Contest.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace weft::runtime {
namespace {

/// A loser waits until the class has been busy for this many times what its trial would lose.
constexpr double Rest = 100, MaxPatience = 8;
/// The cost model's time is divided by this wherever believing it could lose time.
constexpr double Distrust = 4;
/// A first trial finds caches cold, so one that comes this close gets a second.
constexpr double NearMiss = 1.3;
/// So long a visit is not swayed by noise, and there may be few of them.
constexpr double LongVisit = 100e6;

double bounded(double Value) { return std::clamp(Value, 1e-12, 1e12); }

} // namespace

Contest::Contest(unsigned Home, unsigned PlaceCount, double Guess)
    : Home(Home), Leader(Home), Places(PlaceCount) {
  Places[Home] = {.Cost = 1, .Rate = bounded(Guess / Distrust)};
}

Contest::Contest(unsigned Home, const ClassMemo &Memo, double Guess)
    : Contest(Home, Memo.Places.size(), Guess) {
  for (unsigned Place = 0; Place < Places.size(); ++Place)
    if (const auto [Cost, Rate] = Memo.Places[Place]; Cost > 0 && Rate > 0)
      Places[Place] = {.Cost = Place == Home ? 1 : bounded(Cost), .Rate = bounded(Rate)};
  IsGuess = Memo.IsGuess;
  // A run of one visit ends before a duel can unseat a leader that has become slow.
  if (cost(Memo.Leader) == 0 || Places[Memo.Leader].Rate >= Places[Home].Rate)
    return;
  if (Memo.Leader >= FirstDevice)
    Favourite = Memo.Leader;
  else
    crown(Memo.Leader);
}

ClassMemo Contest::memo(unsigned Class) const {
  ClassMemo Memo{Class, Favourite.value_or(Leader), IsGuess, {}};
  for (const Standing &Each : Places)
    Memo.Places.push_back({static_cast<float>(Each.Cost), static_cast<float>(Each.Rate)});
  return Memo;
}

void Contest::borrow(const Contest &Neighbour, int Distance) {
  Places[Home].Rate = Neighbour.Places[Home].Rate;
  IsGuess = Neighbour.IsGuess;
  const unsigned Best = Neighbour.Favourite.value_or(Neighbour.Leader);
  for (unsigned Place = 0; Place < Places.size(); ++Place) {
    if (Place == Home || Neighbour.cost(Place) == 0)
      continue;
    // A device has fixed costs. What it wins it also wins on more work, and what it loses it also
    // loses on less; the other two cases need a trial.
    const bool IsDevice = Place >= FirstDevice;
    if (IsDevice && (Distance < 0 ? Place != Best : Neighbour.cost(Place) < 1))
      continue;
    Places[Place].Cost = Neighbour.cost(Place);
    Places[Place].Rate = bounded(cost(Place) * Places[Home].Rate);
    if (Place == Best && IsDevice)
      Favourite = Place;
    else if (Place == Best)
      crown(Place);
  }
}

void Contest::forget(unsigned Place) {
  if (Leader == Place)
    crown(bestOnCpu());
  if (Favourite == Place)
    Favourite.reset();
  if (challenger() == Place)
    callOffDuel();
  Places[Place] = {};
}

void Contest::resize(unsigned PlaceCount) {
  for (unsigned Place = PlaceCount; Place < Places.size(); ++Place)
    forget(Place);
  Places.resize(PlaceCount);
}

unsigned Contest::bestOnCpu() const {
  if (Leader < FirstDevice)
    return Leader;
  return cost(ScalarPlace) > 0 && cost(ScalarPlace) < Margin ? ScalarPlace : Home;
}

void Contest::crown(unsigned Place) {
  Places[Leader].RestedSince = Busy;
  // If the default place has lost by chance, that should not last.
  if (Leader == Home)
    Places[Home].Patience = 0.25;
  Leader = Place;
  Favourite.reset();
  Samples = 0;
  callOffDuel();
}

std::optional<unsigned> Contest::challenger() const {
  return Current.Rounds > 0 ? std::optional(Current.Challenger) : std::nullopt;
}

bool Contest::isDue(unsigned Place, double Price, double Size) const {
  const Standing &Other = Places[Place];
  const bool IsUntried = Other.Cost == 0 || (Place == Home && IsGuess);
  const bool HasLeaderSlowed = Samples >= 2 && Other.Rate < Margin * rate();
  if (IsUntried || HasLeaderSlowed || Other.Cost < Margin * cost(Leader))
    return true;
  return Busy - Other.RestedSince >= Other.Patience * Rest * std::max(Price, rate() * Size / 4);
}

double Contest::loss(unsigned Place, double Cost, double Size) const {
  double Rate = rate() * Cost / cost(Leader);
  // When a leader slows down, either the data got harder for all places or the leader is in
  // trouble. Only the way back to the default place is priced as if it were the latter.
  if (Place == Home)
    Rate = std::min(Rate, Places[Home].Rate) * (IsGuess ? Distrust : 1);
  if (Place == Home && Leader == ScalarPlace)
    Rate = std::min(Rate, 2 * rate());
  return std::max(0.0, Rate - rate()) * Size;
}

unsigned Contest::roundsNeeded(unsigned Place, double Ratio, double Size) const {
  const bool IsSteady = Spread < 0.1;
  if (Place != ScalarPlace && IsSteady && Ratio < 0.5 && rate() * Size >= LongVisit)
    return 1;
  return 3 + static_cast<unsigned>(Place == Home ? 0 : 24 * Spread);
}

void Contest::settle(unsigned Place, double Ratio) {
  Standing &Other = Places[Place];
  if (Place == Home) {
    Places[Leader].Cost = bounded(1 / Ratio);
    IsGuess = false;
  } else {
    Other.Cost = bounded(cost(Leader) * Ratio);
  }
  Other.Rate = bounded(rate() * Ratio);
  Other.RestedSince = Busy;
}

void Contest::noteTrial(unsigned Place, double Rate, double Size) {
  IsTrialRunning = false;
  if (Place == Leader)
    return;
  if (challenger() != Place)
    Current = {.Challenger = Place};
  ++Current.Rounds;
  Current.ChallengerRates += bounded(Rate);
  Current.LeaderRates += rate();
  const double Ratio = Current.ChallengerRates / Current.LeaderRates;
  settle(Place, Ratio);

  const bool IsAhead = Ratio < Margin;
  IsLeadersTurn = true;
  if (IsAhead && Current.Rounds < roundsNeeded(Place, Ratio, Size))
    return;
  if (!IsAhead && Current.Rounds == 1 && Ratio < NearMiss) {
    Current.ChallengerRates = Current.LeaderRates = 0;
    return;
  }
  Places[Place].Patience = std::min(2 * Places[Place].Patience, MaxPatience);
  callOffDuel();
  if (IsAhead)
    crown(Place);
}

void Contest::noteLeader(double Rate) {
  Rate = bounded(Rate);
  // One slow sample may be a thread that lost its core, or first touched its memory.
  const double Recent = Samples == 0 ? Rate : std::min(Rate, Last);
  Places[Leader].Rate = Samples < 2 ? Recent : (rate() + Recent) / 2;
  if (Samples >= 2)
    Spread += (std::abs(Rate - Last) / std::max(Rate, Last) - Spread) / std::min(Samples - 1, 8U);
  if (Leader == Home && std::exchange(IsGuess, false))
    for (Standing &Each : Places)
      Each.Cost = Each.Cost == 0 ? 0 : bounded(Each.Rate / Rate);
  Last = Rate;
  Samples = std::min(Samples + 1, 1U << 30);
  IsLeadersTurn = false;
}

double Contest::noteBusy(double Time) {
  Busy += Time;
  const unsigned Best = Favourite.value_or(Leader);
  return Time * std::max(0.0, cost(bestOnCpu()) - cost(Best)) / cost(Leader);
}

} // namespace weft::runtime
