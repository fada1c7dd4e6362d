// The functions that generated code calls. None throws, and each leaves `errno` as it was.

#include <cerrno>
#include <cstring>

#include "Nesting.h"
#include "Settings.h"
#include "device/Registry.h"
#include "launch/Corun.h"
#include "launch/Disjoint.h"
#include "launch/FloatMode.h"
#include "launch/Launch.h"
#include "launch/Named.h"
#include "launch/Pending.h"
#include "launch/Strips.h"
#include "memory/Move.h"

namespace weft::runtime {
namespace {

/// A call from generated code.
class Call : public Nesting {
public:
  Call() = default;
  Call(const Call &) = delete;
  Call &operator=(const Call &) = delete;
  ~Call() { errno = Errno; }

  int Errno = errno;
};

void allowStays(abi::Module &M) {
  if (const std::atomic_ref Staying(M.Staying); !Staying.load(std::memory_order_relaxed))
    Staying.store(M.Runtime, std::memory_order_release);
}

bool hasKernelsInside(const SiteState &Site) {
  return (Site.Record.Flags & abi::HasKernelsInside) != 0;
}

/// To generated code, co-running is one more way to launch.
abi::Place asGenerated(abi::Place Where) {
  return Where == abi::Place::Corun ? abi::Place::Device : Where;
}

// The time of a visit includes the kernels that it starts, and no earlier one. The sum of what
// these two return is to be excused.
int64_t beginTiming(const SiteState &Site, const Ticket &Choice) {
  const int64_t Before = timeWaited();
  if (asGenerated(Choice.Where) == abi::Place::Device || hasKernelsInside(Site))
    waitForPending(AllTags);
  return (hasKernelsInside(Site) ? timeWaited() : 0) - Before;
}

int64_t endTiming(const SiteState &Site) {
  if (!hasKernelsInside(Site))
    return timeWaited();
  waitForPending(AllTags);
  return 0;
}

void enter(abi::Site *S, abi::Visit *V, int64_t Count, int64_t Points, int64_t Size) noexcept {
  const Call This;
  if (Call::isNested())
    return;
  SiteState &Site = *static_cast<SiteState *>(S->State);
  checkNamedDevices();
  const bool HasMode = S->Code && hasDeviceFloatMode(*S->Code);
  if (S->Code && !HasMode && asGenerated(settings().Forced) == abi::Place::Device)
    Site.fallBack("the thread's floating-point mode is not a device's");
  Venue *const Meeting = Stay::current() ? &Stay::current()->Meeting : nullptr;
  const Ticket Choice = Site.Choice.choose(Size, Points, HasMode && !isForkedChild(), Meeting);
  const int64_t Excused = Choice.IsTimed ? beginTiming(Site, Choice) : 0;
  const int64_t Start = Site.Figures ? now() : 0;
  stateOf(*V) = {&Site, Choice, Count, Points, 0, Start, Excused, nullptr, nullptr};
  V->Chosen = asGenerated(Choice.Where);
  V->OnLanes = 0;
  if (Choice.Where == abi::Place::Device)
    allowStays(Site.Home);
}

/// The iterations that lanes leave over count with theirs, unless a site inside will count them.
void recordVisit(const abi::Visit &V, const VisitState &State) {
  Account &Figures = *State.Of->Figures;
  const bool HasSitesInside = (State.Of->Record.Flags & abi::HasSitesInside) != 0;
  if (State.OnDevice != 0)
    recordRun(Figures, State.Choice.Where, State.OnDevice, State.Start, now());
  else if (V.OnLanes != 0)
    recordRun(Figures, abi::Place::Lanes,
              HasSitesInside ? State.Points / std::max<int64_t>(State.Count, 1) * V.OnLanes
                             : State.Points,
              State.Start, now());
  else if (!HasSitesInside)
    recordRun(Figures, abi::Place::Scalar, State.Points, State.Start, now());
}

void leave(abi::Visit *V) noexcept {
  const Call This;
  VisitState &State = stateOf(*V);
  SiteState &Site = *State.Of;
  if (V->Chosen == abi::Place::Device && !State.HasAskedToLaunch)
    Site.fallBack("a run-time check failed");
  if (State.Choice.IsTimed)
    Site.Choice.finish(State.Choice, State.Excused + endTiming(Site));
  if (Site.Figures && !State.IsPending)
    recordVisit(*V, State);
  Site.publishMinSize();
  State.release();
  V->Chosen = abi::Place::Unset;
}

void *scratch(abi::Visit *V, int64_t Count, int64_t BytesEach) noexcept {
  // Ordered stages should not double the memory of a program that fills the machine.
  constexpr int64_t Most = int64_t{1} << 30;
  const Call This;
  return Count <= Most / BytesEach ? stateOf(*V).scratch(Count * BytesEach) : nullptr;
}

int32_t checkDisjoint(const abi::Range *A, const abi::Range *B, int64_t Count,
                      int32_t Strict) noexcept {
  const Call This;
  try {
    return areDisjoint({A, A + Count}, {B, B + Count}, Strict != 0) ? 1 : 0;
  } catch (const std::bad_alloc &) {
    return 0;
  }
}

int64_t launchKernel(abi::Visit *V, int64_t Points, const abi::Range *Regions,
                     const uint64_t *Scalars, const void **Partials) noexcept {
  Call This;
  VisitState &State = stateOf(*V);
  State.HasAskedToLaunch = true;
  const auto Start = State.Choice.Where == abi::Place::Corun ? corun : launch;
  const std::optional<Outcome> Result = Start(State, {Points, Regions, Scalars});
  if (!Result) {
    V->Chosen = asGenerated(State.Choice.Where);
    return -1;
  }
  State.OnDevice = Points;
  if (Result->Errno != 0)
    This.Errno = Result->Errno;
  *Partials = Result->Partials;
  return Result->PartialCount;
}

int64_t startKernel(abi::Visit *V, int64_t Points, const abi::Range *Regions,
                    const uint64_t *Scalars, uint32_t Tag) noexcept {
  VisitState &State = stateOf(*V);
  if ((State.Of->Record.Flags & abi::MayNotWait) == 0 || State.Choice.Where == abi::Place::Corun ||
      State.Choice.IsTimed || State.Choice.IsTentative || Stay::current()) {
    const void *None = nullptr;
    return launchKernel(V, Points, Regions, Scalars, &None);
  }
  const Call This;
  State.HasAskedToLaunch = true;
  State.IsPending = startPending(State, {Points, Regions, Scalars}, Tag);
  return State.IsPending ? 0 : -1;
}

void waitForKernels(uint32_t Tags) noexcept {
  const Call This;
  waitForPending(Tags);
}

int64_t report(std::optional<Progress> Made, VisitState &State, Call &This) {
  if (!Made)
    return -1;
  if (Made->Errno != 0)
    This.Errno = Made->Errno;
  return State.OnDevice = Made->Done;
}

int64_t runFirstStrip(abi::Visit *V, int64_t Points, const abi::Range *Regions,
                      const uint64_t *Scalars, int64_t Shortest) noexcept {
  VisitState &State = stateOf(*V);
  if (const void *None = nullptr; State.Choice.Where == abi::Place::Corun)
    return launchKernel(V, Points, Regions, Scalars, &None) < 0 ? -1 : Points;
  Call This;
  State.HasAskedToLaunch = true;
  const std::optional<Progress> Made = firstStrip(State, {Points, Regions, Scalars}, Shortest);
  V->Chosen = State.Choice.Where;
  return report(Made, State, This);
}

int64_t runNextStrip(abi::Visit *V) noexcept {
  Call This;
  return report(nextStrip(), stateOf(*V), This);
}

void leaveStrips(abi::Visit *V) noexcept {
  const Call This;
  endStrips(stateOf(*V));
}

void beginStay() noexcept {
  const Call This;
  Stay::begin();
}

void endStay() noexcept {
  const Call This;
  Stay::end();
}

void *currentStay() noexcept { return Stay::current(); }
void *swapStay(void *Other) noexcept { return Stay::swap(static_cast<Stay *>(Other)); }

void beginHostWork(abi::Visit *V) noexcept {
  const Call This;
  if (Stay *In = stateOf(*V).Bracketed = Call::isNested() ? nullptr : Stay::current())
    In->beginHostWork();
}

void endHostWork(abi::Visit *V) noexcept {
  if (Stay *In = stateOf(*V).Bracketed)
    In->endHostWork();
}

void move(const abi::Module *M, void *To, const void *From, int32_t Byte, uint64_t Bytes) noexcept {
  const Call This;
  if (Bytes == 0)
    return;
  if (Stay *In = Call::isNested() ? nullptr : Stay::current())
    moveInStay(*In, *M, To, From, Byte, Bytes);
  else if (From)
    std::memmove(To, From, Bytes);
  else
    std::memset(To, Byte, Bytes);
}

constexpr abi::Calls Version1{enter,        leave,      scratch,     checkDisjoint,  launchKernel,
                              beginStay,    endStay,    currentStay, swapStay,       beginHostWork,
                              endHostWork,  move,       startKernel, waitForKernels, runFirstStrip,
                              runNextStrip, leaveStrips};

} // namespace
} // namespace weft::runtime

extern "C" __attribute__((visibility("default"))) void weftRegister(weft::abi::Module *M) noexcept {
  using namespace weft;
  using namespace weft::runtime;
  const Nesting Inside;
  if (M->Version != abi::AbiVersion) {
    explain("an object needs a newer libweft.so.1, so its loops stay on the CPU");
    return;
  }
  M->Runtime = &Version1;
  if ((M->Flags & abi::MainEndsItsThread) != 0) {
    explain("`main` calls `pthread_exit`, so no device is used");
    renounceDevices();
  }
  if (settings().Forced == abi::Place::Device)
    allowStays(*M);
  for (abi::Site *S : std::span(M->Sites, M->SiteCount)) {
    auto *State = new (std::nothrow) SiteState(*S, *M);
    S->State = State;
    if (State)
      State->publishMinSize();
  }
}
