// A launch that the thread waits for. In a stay it runs on the data that the device holds.
// Otherwise it is one attempt: send, run, fetch, commit. A kernel that looks addresses up may need
// several, each with more memory (memory/Discovery.h). A rehearsal is an attempt on a few points
// that writes only to copies, and fetches nothing.

#include "launch/Launch.h"

#include <cstring>
#include <utility>

#include "LargeStack.h"
#include "launch/Pending.h"
#include "memory/Discovery.h"
#include "memory/Move.h"

namespace weft::runtime {
namespace {

class Launcher : Job {
public:
  Launcher(VisitState &V, const Request &Wanted) : Job(V, Wanted), V(V) {
    if ((Site.Record.Flags & abi::MayKeepData) != 0)
      Staying = Stay::current();
  }

  bool audition() {
    try {
      return !V.Choice.IsTentative ||
             Site.Choice.audition(
                 V.Choice, Points, [&](int64_t Few) { return rehearse(Few); }, rehearsalBytes());
    } catch (const std::exception &Error) {
      giveUp(Error);
      return false;
    }
  }

  std::optional<Outcome> run() {
    if (!audition())
      return std::nullopt;
    try {
      if (!Staying || Memory == Sharing::System || !runInStay()) {
        const HostWork Bracket(Staying);
        runAlone(Points, /*IsReal=*/true);
      }
      return Result;
    } catch (const std::exception &Error) {
      giveUp(Error);
      return std::nullopt;
    }
  }

  Outcome runPart(Chunk Some, Job &Owner) {
    MayFill = false;
    First = Some.First;
    try {
      runAlone(Some.Count, /*IsReal=*/true);
    } catch (const std::exception &Error) {
      giveUp(Error);
      Owner.WhyNot = WhyNot;
    }
    return Result;
  }

private:
  [[nodiscard]] uint32_t lookupFlags() const {
    return abi::IsRead | (has(abi::WritesLookedUp) ? abi::IsWritten | abi::HasNarrowStores : 0U);
  }

  void takeResults(const Run &R) { Result = outcomeOf(V, R.partials(), R.errorCode()); }

  /// Returns false, with the kernel's report in `Report`, if it wants more memory.
  bool attempt(Channel &Way, int64_t Items, bool IsReal, std::span<const Range> Found,
               abi::Control *Report) {
    // Only a device that sees all memory can follow any address; others get a heap of copies.
    const bool InPlace = IsReal && !mustWriteToCopies();
    const bool SeesAll = has(abi::LooksUp) && Memory == Sharing::System && InPlace;
    const bool HasHeap = has(abi::LooksUp) && !SeesAll;
    std::pmr::vector<Claim> Wanted(claims().begin(), claims().end(), &Arena);
    for (const Range R : Found)
      Wanted.push_back({R, lookupFlags(), false});
    if (HasHeap && has(abi::WritesLookedUp))
      for (Claim &C : Wanted)
        C = {C.Bytes, C.Flags | lookupFlags(), false};
    Transfer Data(Way, Site.Figures, Arena);
    Data.send(Wanted, {Memory, InPlace, HasHeap});
    std::unique_ptr<Buffer> Everything;
    Run R(Way, Code, Items, Arena);
    if (SeesAll) {
      Everything = Way.Commands->share(Report, sizeof *Report, true);
      if (!Everything || !Data.isAllShared())
        throw Unsendable("the device declines to share the host's memory");
      const abi::Control::Segment All{1, UINT64_MAX, -reinterpret_cast<uint64_t>(Report)};
      R.setHeap(Everything.get(), {&All, 1});
    } else if (HasHeap) {
      R.setHeap(Data.heap(), Data.segments());
    }
    R.prepare(bindings(Data), Scalars);
    R.select(First, Items);
    start(R, Data.keepsInputs() && !(SeesAll && has(abi::WritesLookedUp)),
          IsReal ? Activity::Kernel : Activity::Rehearsal);
    finish(R, IsReal ? &Data : nullptr);
    if (R.hasMissed()) {
      *Report = *R.report();
      return false;
    }
    if (IsReal) {
      takeResults(R);
      Data.commit();
    }
    return true;
  }

  void runAlone(int64_t Items, bool IsReal) {
    Channel &Way = Channel::to(Target, makeWayFor(*this));
    if (!has(abi::LooksUp)) {
      attempt(Way, Items, IsReal, {}, nullptr);
      return;
    }
    const auto Report = std::make_unique<abi::Control>();
    Channel::Learned &Known = Way.Lookups[&Site];
    // What was learned is only a guess, and is dropped once it has been freed or keeps growing.
    constexpr unsigned MaxExtensions = 8;
    if (Known.Extensions > MaxExtensions || !std::ranges::all_of(Known.Ranges, isReadable) ||
        Memory == Sharing::System)
      Known = {};
    for (unsigned Round = 0; !attempt(Way, Items, IsReal, Known.Ranges, Report.get()); ++Round) {
      if (!HasInputs)
        throw Unsendable("the loop follows a null pointer");
      Known.Extensions += Round == 0 ? 1 : 0;
      Known.Ranges = extendToMisses(std::exchange(Known.Ranges, {}), *Report, Round,
                                    abi::Control::MaxSegments - Code.Regions);
    }
  }

  uint64_t rehearsalBytes() {
    uint64_t Total = 0;
    for (const Claim &C : claims())
      if (Memory == Sharing::Copied || has(abi::LooksUp) || C.has(abi::IsWritten))
        Total += sizeOf(C.Bytes);
    return Total;
  }

  std::optional<Timing> rehearse(int64_t Few) {
    try {
      const HostWork Bracket(Staying);
      const int64_t Began = now();
      runAlone(std::min(Few, Points), /*IsReal=*/false);
      // Results must also come back, which takes about as long as sending took.
      return Timing{Staying ? 0 : 2 * (now() - Began - KernelTime), KernelTime};
    } catch (const std::exception &Error) {
      giveUp(Error);
      return std::nullopt;
    }
  }

  bool runInStay() {
    if (meetsHostVariable(claims(), Site.Home) || mustWriteToCopies())
      return false;
    const unsigned Free = makeWayFor(*this);
    const std::unique_lock Hold = Staying->admit();
    if (!Hold)
      return false;
    Channel &Way = Channel::to(Target, Free);
    const int64_t Began = V.Choice.IsTimed ? now() : 0;
    try {
      if (Site.isUploadOneOff(Staying->gather(Way, Site.Figures, claims())) && V.Choice.IsTimed)
        V.Excused += now() - Began;
      Run R(Way, Code, Points, Arena);
      R.prepare(bindings(*Staying), Scalars);
      start(R, !Staying->isAhead(), Activity::Kernel);
      finish(R, nullptr);
      takeResults(R);
      Staying->markWritten(Site.Figures, claims());
    } catch (const std::exception &Error) {
      // This happens under the lock, so that no other thread goes on with what the kernel left.
      requireInputs(Error);
      Staying->evict();
      throw;
    }
    return true;
  }

  VisitState &V;
  Stay *Staying = nullptr;
  int64_t First = 0;
  Outcome Result;
};

} // namespace

Outcome outcomeOf(VisitState &V, std::span<const std::byte> Partials, int Errno) {
  if (Partials.empty())
    return {.Errno = Errno};
  void *Copy = V.scratch(Partials.size());
  if (!Copy)
    throw std::bad_alloc();
  return {std::memcpy(Copy, Partials.data(), Partials.size()),
          static_cast<int64_t>(Partials.size() / V.Of->Record.Code->PartialBytes), Errno};
}

std::optional<Outcome> launch(VisitState &V, const Request &Wanted) {
  std::optional<Outcome> Result;
  onLargeStack([&] { Result = Launcher(V, Wanted).run(); });
  return Result;
}

Outcome launchPart(VisitState &V, const Request &Wanted, Chunk Points, Job &Owner) {
  return Launcher(V, Wanted).runPart(Points, Owner);
}

bool passesAudition(VisitState &V, const Request &Wanted) {
  bool Passes = true;
  if (V.Choice.IsTentative)
    onLargeStack([&] { Passes = Launcher(V, Wanted).audition(); });
  return Passes;
}

} // namespace weft::runtime
