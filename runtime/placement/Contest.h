// Which place is fastest for one site's visits of one size class.
//
// The leader runs nearly all visits. A loop's cost often depends on its data, so a time from long
// ago says little, and the lead never changes hands on one. A challenger has to win a duel: its
// trials alternate with the leader's visits, and it must stay 20% ahead for several rounds, the
// more the less steady the leader's times are. A duel ends as soon as the challenger is behind, so
// most cost one visit. Old times only decide when a duel is due, and what it is expected to cost.

#pragma once

#include <optional>
#include <vector>

#include "placement/History.h"

namespace weft::runtime {

/// A place must take less than this part of the leader's time to replace it.
constexpr double Margin = 0.8;

/// Not thread-safe. Times are in nanoseconds, and rates in nanoseconds a unit of size.
class Contest {
public:
  /// `Home` is the site's default place, and `Guess` its rate as the cost model has it.
  Contest(unsigned Home, unsigned PlaceCount, double Guess);
  Contest(unsigned Home, const ClassMemo &Memo, double Guess);
  [[nodiscard]] ClassMemo memo(unsigned Class) const;

  /// Takes a first opinion from the class `Distance` above this one, or below if that is negative.
  void borrow(const Contest &Neighbour, int Distance);
  /// Drops what is known of `Place`, which now stands for another device.
  void forget(unsigned Place);
  void resize(unsigned PlaceCount);

  [[nodiscard]] unsigned leader() const { return Leader; }
  [[nodiscard]] unsigned bestOnCpu() const;
  /// The leader's.
  [[nodiscard]] double rate() const { return Places[Leader].Rate; }
  [[nodiscard]] double cpuRate() const { return rate() * cost(bestOnCpu()) / cost(Leader); }
  /// Time relative to the default place; 0 if unknown.
  [[nodiscard]] double cost(unsigned Place) const { return Places[Place].Cost; }
  /// How many of the leader's visits this run has timed.
  [[nodiscard]] unsigned samples() const { return Samples; }

  /// A device that led in an earlier run or a smaller class, and leads here once it is ready.
  [[nodiscard]] std::optional<unsigned> favourite() const { return Favourite; }
  void crown(unsigned Place);

  /// The place that is in the middle of a duel.
  [[nodiscard]] std::optional<unsigned> challenger() const;
  void callOffDuel() { Current = {}; }
  /// Whether a trial may begin: none is running, and the leader has had its turn.
  [[nodiscard]] bool isOpen() const { return !IsTrialRunning && !IsLeadersTurn; }
  /// Whether `Place` deserves a trial that loses `Price`, on a visit of `Size`.
  [[nodiscard]] bool isDue(unsigned Place, double Price, double Size) const;
  /// What a visit at `Place` would lose, if its cost is `Cost`.
  [[nodiscard]] double loss(unsigned Place, double Cost, double Size) const;

  void beginTrial() { IsTrialRunning = true; }
  /// Ends a trial that showed nothing.
  void abandonTrial() { IsTrialRunning = false; }
  void noteTrial(unsigned Place, double Rate, double Size);
  void noteLeader(double Rate);
  /// Counts time that the site spent on this class. Returns how much of it devices saved, or would.
  double noteBusy(double Time);

  /// What an audition needs, after one has run out of funds.
  double AuditionPrice = 0;

private:
  struct Standing {
    double Cost = 0, Rate = 0;
    /// Multiplies the wait for the next trial, which began when `Busy` was `RestedSince`.
    double Patience = 1, RestedSince = 0;
  };
  struct Duel {
    unsigned Challenger = 0, Rounds = 0;
    double ChallengerRates = 0, LeaderRates = 0;
  };

  [[nodiscard]] unsigned roundsNeeded(unsigned Place, double Ratio, double Size) const;
  void settle(unsigned Place, double Ratio);

  unsigned Home, Leader;
  std::vector<Standing> Places;
  std::optional<unsigned> Favourite;
  /// Whether the default place has never been timed.
  bool IsGuess = true;
  unsigned Samples = 0;
  /// The leader's last sample, and by what part one sample differs from the next.
  double Last = 0, Spread = 0;
  double Busy = 0;
  Duel Current;
  bool IsTrialRunning = false, IsLeadersTurn = false;
};

} // namespace weft::runtime
