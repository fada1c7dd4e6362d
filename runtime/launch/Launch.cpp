#include "launch/Launch.h"

#include <cerrno>
#include <cstring>
#include <utility>

#include "LargeStack.h"
#include "Settings.h"
#include "device/Registry.h"
#include "launch/Run.h"
#include "memory/Discovery.h"
#include "memory/Move.h"

namespace weft::runtime {
namespace {

/// Keeps the thread's stay, if it has one, from holding data.
class HostWork {
public:
  explicit HostWork(Stay *In) : In(In) {
    if (In)
      In->beginHostWork();
  }
  HostWork(const HostWork &) = delete;
  HostWork &operator=(const HostWork &) = delete;
  ~HostWork() {
    if (In)
      In->endHostWork();
  }

private:
  Stay *In;
};

class Launcher {
public:
  Launcher(VisitState &V, int64_t Points, const Range *Regions, const uint64_t *Scalars)
      : V(V), Site(*V.Of), Code(*Site.Record.Code), Target(*chosenDevices()[V.Choice.Device]),
        Memory(settings().AlwaysCopies ? Sharing::Copied : Target.info().Memory), Points(Points),
        Regions(Regions, Code.Regions), Scalars(Scalars) {
    if ((Site.Record.Flags & abi::MayKeepData) != 0)
      Staying = Stay::current();
  }

  std::optional<Outcome> run() {
    try {
      if (V.Choice.IsTentative &&
          !Site.Choice.audition(
              V.Choice, Points, [&](int64_t Few) { return rehearse(Few); }, rehearsalBytes()))
        return std::nullopt;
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

private:
  void requireInputs(const std::exception &Error) const {
    if (!HasInputs)
      stop("the loop at " + std::string(Site.Record.Location) + " failed on " + Target.info().Id +
           " and cannot be run again, since its inputs are gone: " + Error.what() +
           "; WEFT_PLACE=lanes avoids the device");
  }

  void giveUp(const std::exception &Error) {
    requireInputs(Error);
    if (HasStarted && dynamic_cast<const DeviceError *>(&Error))
      Site.giveUpOn(V.Choice.Device);
    Site.fallBack(Error.what());
  }

  [[nodiscard]] bool has(abi::KernelFlag Flag) const { return (Code.Flags & Flag) != 0; }

  /// An empty range belongs to accesses that are not made.
  static bool isEmpty(Range R) { return static_cast<int64_t>(R.High - R.Low) <= 0; }

  [[nodiscard]] std::vector<Claim> claims() const {
    constexpr uint64_t AddressLimit = uint64_t{1} << 57;
    std::vector<Claim> Result;
    for (size_t Number = 0; Number < Regions.size(); ++Number) {
      const Range R = Regions[Number];
      const abi::Region &Kind = Code.RegionList[Number];
      if (isEmpty(R))
        continue;
      if (R.Low < Page || R.Low > AddressLimit || R.High > AddressLimit)
        throw Unsendable("the range that the loop may touch reaches memory that does not exist");
      const bool IsFilled = (Kind.Flags & abi::IsScratch) != 0 ||
                            (Kind.BytesPerPoint != 0 && sizeOf(R) % Kind.BytesPerPoint == 0 &&
                             sizeOf(R) / Kind.BytesPerPoint == static_cast<uint64_t>(Points));
      // An address from data may lead into any region.
      Result.push_back({R, Kind.Flags | (has(abi::LooksUp) ? abi::IsRead : 0U), IsFilled});
    }
    return Result;
  }

  [[nodiscard]] uint32_t lookupFlags() const {
    return abi::IsRead | (has(abi::WritesLookedUp) ? abi::IsWritten | abi::HasNarrowStores : 0U);
  }

  /// Whether the kernel may hand the loop back after it has overwritten some of what it reads.
  [[nodiscard]] bool mustWriteToCopies() const {
    if ((Code.Needs & abi::NeedsUndo) == 0)
      return false;
    const std::vector<Claim> All = claims();
    return has(abi::WritesLookedUp) || std::ranges::any_of(All, [&](const Claim &Written) {
             return Written.has(abi::IsWritten) && std::ranges::any_of(All, [&](const Claim &Read) {
                      return Read.has(abi::IsRead) && meet(Read.Bytes, Written.Bytes);
                    });
           });
  }

  /// What the kernel has stored so far is in copies, or the host will store the same again.
  void requireComplete(const abi::Control &Report) {
    if (Report.NeedsLibm == 0 && (Report.DomainError == 0 || Report.RangeError == 0))
      return;
    HasInputs = true;
    throw Unsendable(Report.NeedsLibm != 0 ? "an iteration has an argument that only libm can take"
                                           : "its iterations leave different codes in `errno`");
  }

  void execute(Channel &Way, Run &R, const std::function<Binding(Range)> &Bind, bool KeepsInputs,
               Activity What, int64_t Items) {
    std::vector<Binding> Bindings;
    for (const Range Each : Regions)
      Bindings.push_back(isEmpty(Each) ? Binding{} : Bind(Each));
    const Program &Compiled = Site.program(V.Choice.Device);
    if (What == Activity::Rehearsal)
      Way.Commands->wait();
    const int64_t Start = now();
    R.start(Compiled, Bindings, Scalars);
    HasStarted = true;
    HasInputs = KeepsInputs;
    R.finish(Compiled);
    KernelTime = now() - Start;
    Way.record(Site.Figures, What, Items, Start);
    if (R.hasReport())
      requireComplete(R.report());
  }

  void takeResults(const Run &R) {
    if (R.hasReport())
      Result.Errno = R.report().DomainError != 0 ? EDOM : R.report().RangeError != 0 ? ERANGE : 0;
    if (R.partials().empty())
      return;
    void *Copy = V.scratch(R.partials().size());
    if (!Copy)
      throw std::bad_alloc();
    Result.Partials = std::memcpy(Copy, R.partials().data(), R.partials().size());
    Result.PartialCount = R.partials().size() / Code.PartialBytes;
  }

  /// Returns false, with the kernel's report in `Report`, if it wants more memory.
  bool attempt(Channel &Way, int64_t Items, bool IsReal, std::span<const Range> Found,
               abi::Control *Report) {
    // Only a device that sees all memory can follow any address; others get a heap of copies.
    const bool InPlace = IsReal && !mustWriteToCopies();
    const bool SeesAll = has(abi::LooksUp) && Memory == Sharing::System && InPlace;
    const bool HasHeap = has(abi::LooksUp) && !SeesAll;
    std::vector<Claim> Claims = claims();
    for (const Range R : Found)
      Claims.push_back({R, lookupFlags(), false});
    if (HasHeap && has(abi::WritesLookedUp))
      for (Claim &C : Claims)
        C = {C.Bytes, C.Flags | lookupFlags(), false};
    Transfer Data(Way, Site.Figures);
    Data.send(std::move(Claims), {Memory, InPlace, HasHeap});
    std::unique_ptr<Buffer> Everything;
    Run R(Way, Code, Items);
    if (SeesAll) {
      Everything = Way.Commands->share(Report, sizeof *Report, true);
      if (!Everything || !Data.isAllShared())
        throw Unsendable("the device declines to share the host's memory");
      const abi::Control::Segment All{1, UINT64_MAX, -reinterpret_cast<uint64_t>(Report)};
      R.setHeap(Everything.get(), {&All, 1});
    } else if (HasHeap) {
      R.setHeap(Data.heap(), Data.segments());
    }
    execute(
        Way, R, [&](Range Each) { return Data.bind(Each); },
        Data.keepsInputs() && !(SeesAll && has(abi::WritesLookedUp)),
        IsReal ? Activity::Kernel : Activity::Rehearsal, Items);
    if (R.hasReport() && R.report().Missed != 0) {
      *Report = R.report();
      return false;
    }
    if (IsReal) {
      takeResults(R);
      Data.fetch();
      Data.commit();
    }
    return true;
  }

  void runAlone(int64_t Items, bool IsReal) {
    Channel &Way = Channel::to(Target);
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
                                    abi::Control::MaxSegments - Regions.size());
    }
  }

  [[nodiscard]] uint64_t rehearsalBytes() const {
    uint64_t Total = 0;
    for (const Claim &C : claims())
      if (Memory == Sharing::Copied || has(abi::LooksUp) || C.has(abi::IsWritten))
        Total += sizeOf(C.Bytes);
    return Total;
  }

  std::optional<Timing> rehearse(int64_t Few) {
    try {
      const HostWork Bracket(Staying);
      const int64_t Start = now();
      runAlone(std::min(Few, Points), /*IsReal=*/false);
      // Results must also come back, which takes about as long as sending took.
      return Timing{Staying ? 0 : 2 * (now() - Start - KernelTime), KernelTime};
    } catch (const std::exception &Error) {
      giveUp(Error);
      return std::nullopt;
    }
  }

  bool runInStay() {
    const std::vector<Claim> Claims = claims();
    if (meetsHostVariable(Claims, Site.Home) || mustWriteToCopies())
      return false;
    const std::unique_lock Hold = Staying->admit();
    if (!Hold)
      return false;
    Channel &Way = Channel::to(Target);
    const int64_t Start = now();
    try {
      if (Site.isUploadOneOff(Staying->gather(Way, Site.Figures, Claims)))
        V.Excused = now() - Start;
      Run R(Way, Code, Points);
      execute(
          Way, R, [&](Range Each) { return Staying->bind(Each); }, !Staying->isAhead(),
          Activity::Kernel, Points);
      takeResults(R);
      Staying->markWritten(Site.Figures, Claims);
    } catch (const std::exception &Error) {
      // This happens under the lock, so that no other thread goes on with what the kernel left.
      requireInputs(Error);
      Staying->evict();
      throw;
    }
    return true;
  }

  VisitState &V;
  SiteState &Site;
  const abi::Kernel &Code;
  Device &Target;
  const Sharing Memory;
  const int64_t Points;
  const std::span<const Range> Regions;
  const uint64_t *Scalars;
  Stay *Staying = nullptr;
  bool HasStarted = false, HasInputs = true;
  int64_t KernelTime = 0;
  Outcome Result;
};

} // namespace

std::optional<Outcome> launch(VisitState &V, int64_t Points, const abi::Range *Regions,
                              const uint64_t *Scalars) {
  std::optional<Outcome> Result;
  onLargeStack([&] { Result = Launcher(V, Points, Regions, Scalars).run(); });
  return Result;
}

} // namespace weft::runtime
