// Finds the quickest strategy for the small launches of one kernel. Threads gain from a strategy
// together, so all use the same one for a round of launches. The time that the best one has taken
// pays for trying the others, and one that keeps losing is tried ever more rarely.

#pragma once

#include <array>
#include <functional>
#include <optional>

#include "Settings.h"

namespace weft::runtime {

class Tournament {
public:
  static constexpr uint64_t RoundLaunches = 256;

  /// The nanoseconds that it would take to make a strategy ready; nothing if it cannot be had.
  using Price = std::function<std::optional<int64_t>(Strategy)>;

  [[nodiscard]] Strategy current() const { return Current; }
  [[nodiscard]] Strategy best() const { return Best; }
  /// A round of the current strategy ends early once its launches have taken this long.
  [[nodiscard]] int64_t timeLimit() const;

  /// Takes the result of a round, and picks the strategy for the next.
  void finishRound(uint64_t Launches, int64_t Nanoseconds, const Price &PriceOf);
  /// The current strategy has turned out not to work.
  void disqualify();

private:
  struct Entrant {
    /// What `Earned` has to reach before its next trial.
    int64_t Due = 0;
    unsigned Losses = 0;
  };
  Entrant &entrant(Strategy Which) { return Entrants[static_cast<size_t>(Which)]; }
  void judgeTrial(double Mean, int64_t Nanoseconds);

  std::array<Entrant, 4> Entrants;
  Strategy Best = Strategy::Queue, Current = Strategy::Queue;
  /// Nanoseconds for a launch, over the last few rounds.
  double BestMean = 0;
  /// Whether a trial has had its first round, which pays for getting under way and does not count.
  bool IsWarm = false;
  /// The time of all rounds that were no trials, and how much of it has gone into builds.
  int64_t Earned = 0, Spent = 0;
};

} // namespace weft::runtime
