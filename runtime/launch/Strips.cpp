#include "launch/Strips.h"

#include <utility>

#include "LargeStack.h"
#include "launch/Detached.h"
#include "launch/Launch.h"
#include "launch/Outputs.h"
#include "launch/Pending.h"

namespace weft::runtime {
namespace {

/// With this many, all but an eighth of the shorter stage is hidden.
constexpr int64_t MaxStrips = 8;

class Strips : Detached {
public:
  Strips(const VisitState &V, const Request &Wanted, int64_t Count)
      : Detached(V, Wanted), Owner(&V), Length((Points + Count - 1) / Count),
        Results(Code, Wanted, Arena) {}

  void begin() {
    makeWayFor(*this);
    // The host works on the same arrays meanwhile, which mapped memory does not allow.
    IsFlying = send(MaxPending, /*WritesInPlace=*/Memory == Sharing::System) && takeOff(0, Length);
  }

  std::optional<Progress> next() {
    recordHostStage();
    const Chunk Strip{Done, std::min(Length, Points - Done)};
    if (!std::exchange(IsFlying, false) || !land(Results.writtenBy({&Strip, 1})))
      return std::nullopt;
    const Progress Result{Done = Strip.end(), errorCode()};
    IsFlying = Done < Points && takeOff(Done, std::min(Length, Points - Done));
    HostStart = Site.Figures ? now() : 0;
    return Result;
  }

  void end() {
    recordHostStage();
    if (IsFlying)
      discard();
  }

  const VisitState *const Owner;

private:
  void recordHostStage() {
    if (HostStart != 0)
      recordSpan(*Site.Figures, Span::Ordered, std::exchange(HostStart, 0), now());
  }

  const int64_t Length;
  Outputs Results;
  int64_t Done = 0, HostStart = 0;
  bool IsFlying = false;
};

/// Owned. A loop that the ordered stage calls meanwhile runs as one strip.
thread_local Strips *Current; // NOLINT(*-non-const-global-variables)

} // namespace

std::optional<Progress> firstStrip(VisitState &V, const Request &Wanted, int64_t Shortest) {
  const int64_t Count = std::min(Wanted.Points / Shortest, MaxStrips);
  if (Count < 2 || Current || !writesInSteps(*V.Of->Record.Code, Wanted)) {
    const std::optional<Outcome> Whole = launch(V, Wanted);
    return Whole ? std::optional(Progress{Wanted.Points, Whole->Errno}) : std::nullopt;
  }
  if (!passesAudition(V, Wanted))
    return std::nullopt;
  onLargeStack([&] {
    try {
      auto New = std::make_unique<Strips>(V, Wanted, Count);
      New->begin();
      Current = New.release();
    } catch (const std::exception &Error) {
      V.Of->fallBack(Error.what());
    }
  });
  return Current ? nextStrip() : std::nullopt;
}

std::optional<Progress> nextStrip() {
  std::optional<Progress> Result;
  onLargeStack([&] {
    Result = Current->next();
    if (!Result)
      delete std::exchange(Current, nullptr);
  });
  return Result;
}

void endStrips(const VisitState &V) {
  if (Current && Current->Owner == &V)
    onLargeStack([] { std::unique_ptr<Strips>(std::exchange(Current, nullptr))->end(); });
}

} // namespace weft::runtime
