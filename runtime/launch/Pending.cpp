#include "launch/Pending.h"

#include <utility>

#include "LargeStack.h"
#include "launch/Corun.h"
#include "launch/Detached.h"
#include "memory/Stay.h"

namespace weft::runtime {
namespace {

struct Pending : Detached {
  Pending(const VisitState &V, const Request &Wanted, uint32_t Tag)
      : Detached(V, Wanted), Iterations(Points / (V.Points / V.Count)), Tag(Tag),
        Inputs(Wanted.Scalars, Wanted.Scalars + Code.Scalars, &Arena), VisitStart(V.Start) {}

  const int64_t Iterations;
  const uint32_t Tag;
  const std::pmr::vector<uint64_t> Inputs;
  int64_t VisitStart, VisitEnd = 0;
  uint64_t Serial = 0;
};

struct Table {
  /// By channel. These are owned; with a destructor, each use would test whether it is registered.
  std::array<Pending *, MaxPending> Launches;
  unsigned Count;
  uint64_t Started;
  int64_t Waited;
};
thread_local Table Own; // NOLINT(*-non-const-global-variables)

/// The visit is recorded only now, when it is known where the loop ran.
void complete(Pending *&Slot) {
  const std::unique_ptr<Pending> Due(std::exchange(Slot, nullptr));
  --Own.Count;
  const bool HasRun = Due->land();
  if (!HasRun)
    runOnHost(Due->Code, {0, Due->Iterations}, Due->Inputs.data(), nullptr);
  if (Account *Figures = Due->Site.Figures)
    recordRun(*Figures, HasRun ? abi::Place::Device : abi::Place::Scalar, Due->Points,
              Due->VisitStart, Due->VisitEnd);
}

bool conflict(std::span<const Claim> Some, std::span<const Claim> Others) {
  return std::ranges::any_of(Some, [&](const Claim &A) {
    return std::ranges::any_of(Others, [&](const Claim &B) {
      return (A.has(abi::IsWritten) || B.has(abi::IsWritten)) && meet(A.Bytes, B.Bytes);
    });
  });
}

} // namespace

unsigned makeWayFor(Job &Next) {
  if (Own.Count == 0)
    return 0;
  // Both take more memory than the launch claims, and keep it.
  const bool TakesMore = Next.has(abi::LooksUp) || Stay::current();
  for (Pending *&Each : Own.Launches)
    if (Each && (TakesMore || conflict(Each->claims(), Next.claims())))
      complete(Each);
  if (Own.Count == MaxPending)
    complete(*std::ranges::min_element(Own.Launches, {}, &Pending::Serial));
  return std::ranges::find(Own.Launches, nullptr) - Own.Launches.begin();
}

bool startPending(VisitState &V, const Request &Wanted, uint32_t Tag) {
  bool HasStarted = false;
  onLargeStack([&] {
    try {
      auto New = std::make_unique<Pending>(V, Wanted, Tag);
      const unsigned Number = makeWayFor(*New);
      HasStarted = New->send(Number, /*WritesInPlace=*/true) && New->takeOff(0, Wanted.Points);
      if (!HasStarted)
        return;
      New->Serial = Own.Started++;
      New->VisitEnd = V.Of->Figures ? now() : 0;
      Own.Launches[Number] = New.release();
      ++Own.Count;
    } catch (const std::exception &Error) {
      V.Of->fallBack(Error.what());
    }
  });
  return HasStarted;
}

void waitForPending(uint32_t Tags) {
  if (Own.Count == 0)
    return;
  onLargeStack([Tags] {
    for (Pending *&Each : Own.Launches) {
      if (!Each || (Each->Tag & Tags) == 0)
        continue;
      Account *Figures = Each->Site.Figures;
      const int64_t Start = now();
      complete(Each);
      const int64_t End = now();
      Own.Waited += End - Start;
      if (Figures)
        recordSpan(*Figures, Span::Wait, Start, End);
    }
  });
}

int64_t timeWaited() { return Own.Waited; }

} // namespace weft::runtime
