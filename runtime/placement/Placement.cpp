#include "placement/Placement.h"

#include <algorithm>
#include <limits>

#include "device/Registry.h"
#include "placement/Explorer.h"

namespace weft::runtime {
namespace {

static_assert(sizeof(Ticket) <= 48 && std::is_trivially_copyable_v<Ticket>);

constexpr int64_t Never = std::numeric_limits<int64_t>::max();
/// Visits that the cost model puts at fewer nanoseconds are not worth a call.
constexpr double MinVisit = 5e3;
/// The loops inside a site are likely to be wider than so few points.
constexpr int64_t Few = 16;

int64_t firstMinSize(const SiteFacts &Site, abi::Place Forced) {
  switch (Forced) {
  case abi::Place::Scalar:
    return Site.has(abi::HasLanes) ? 0 : Never;
  case abi::Place::Lanes:
    return Never;
  case abi::Place::Device:
  case abi::Place::Corun:
    return (Forced == abi::Place::Corun ? Site.HasPart : Site.HasKernel) ||
                   (Site.has(abi::HasKernelsInside) && Site.has(abi::HasLanes))
               ? 0
               : Never;
  case abi::Place::Unset:
    break;
  }
  if (!Site.HasKernel && !Site.has(abi::HasLanes))
    return Never;
  return static_cast<int64_t>(std::clamp(MinVisit / Site.Rate, 1.0, 0x1p62));
}

} // namespace

struct Placer::Implementation {
  const SiteFacts Site;
  Accelerators &Devices;
  Environment &World;
  std::atomic<int64_t> MinSize = firstMinSize(Site, World.Chosen.Forced);

  /// Made on the first visit that is large enough, which most sites never have.
  std::atomic<bool> IsExplorerBegun = false, IsExplorerMade = false;
  std::shared_ptr<Explorer> Measured = nullptr;

  unsigned forceDevice(int64_t Points, bool MayUseDevice, Venue *Meeting);
  Ticket forceCorun(int64_t Size, int64_t Points, bool MayUseDevice);
  bool hasExplorer();
};

unsigned Placer::Implementation::forceDevice(int64_t Points, bool MayUseDevice, Venue *Meeting) {
  const unsigned Count = std::min(Devices.count(), MaxInSet);
  if (Count == 0) {
    MinSize.store(Never, std::memory_order_relaxed);
    return Site.home();
  }
  const bool HasKernelsInside = Site.has(abi::HasKernelsInside);
  if (Site.HasKernel && MayUseDevice && !(HasKernelsInside && Points < Few)) {
    unsigned First = Count == 1 ? 0 : threadTurn().pick(firstDevices(Count));
    if (Meeting && Count > 1)
      First = Meeting->agreeOn(First);
    for (unsigned Tried = 0; Tried < Count; ++Tried)
      if (const unsigned Device = (First + Tried) % Count; Devices.build(Device))
        return FirstDevice + Device;
    if (!HasKernelsInside || !Site.has(abi::HasLanes))
      MinSize.store(Never, std::memory_order_relaxed);
  }
  return HasKernelsInside ? ScalarPlace : Site.home();
}

Ticket Placer::Implementation::forceCorun(int64_t Size, int64_t Points, bool MayUseDevice) {
  const unsigned Count = std::min(Devices.count(), MaxDevices);
  if (Count == 0) {
    static std::once_flag Said;
    if (!isForkedChild())
      std::call_once(Said, notice, "there is no device to co-run with, so loops stay on the CPU");
    MinSize.store(Never, std::memory_order_relaxed);
    return ticketFor(Site.home(), Size);
  }
  const bool HasKernelsInside = Site.has(abi::HasKernelsInside);
  DeviceSet Partners = 0;
  if (Site.HasPart && MayUseDevice && (!HasKernelsInside || Points >= Few))
    for (unsigned Device = 0; Device < Count; ++Device)
      Partners |= Devices.build(Device) ? DeviceSet{1} << Device : 0;
  if (Partners != 0)
    return ticketToShare(Partners, Size);
  return ticketFor(HasKernelsInside ? ScalarPlace : Site.home(), Size);
}

bool Placer::Implementation::hasExplorer() {
  if (IsExplorerMade.load(std::memory_order_acquire))
    return true;
  if (IsExplorerBegun.exchange(true))
    return false;
  Measured = std::make_shared<Explorer>(Site, Devices, World);
  IsExplorerMade.store(true, std::memory_order_release);
  return true;
}

Placer::Placer(const abi::Site &S, Accelerators &Devices)
    : Placer(S, Devices, Environment::ofProcess()) {}

Placer::Placer(const abi::Site &S, Accelerators &Devices, Environment &World)
    : Self(new Implementation{SiteFacts(S), Devices, World}) {}

Placer::~Placer() = default;

int64_t Placer::minSize() const { return Self->MinSize.load(std::memory_order_relaxed); }

Ticket Placer::choose(int64_t Size, int64_t Points, bool MayUseDevice, Venue *Meeting) {
  const int64_t MinSize = minSize();
  const Ticket Default = ticketFor(Self->Site.home(), Size);
  if (MinSize == Never)
    return Default;
  if (!Self->Site.has(abi::MayKeepData))
    Meeting = nullptr;
  if (Self->World.Chosen.Forced == abi::Place::Scalar)
    return ticketFor(ScalarPlace, Size);
  if (Self->World.Chosen.Forced == abi::Place::Device)
    return ticketFor(Self->forceDevice(Points, MayUseDevice, Meeting), Size);
  if (Self->World.Chosen.Forced == abi::Place::Corun)
    return Self->forceCorun(Size, Points, MayUseDevice);
  if (Size < MinSize || !Self->hasExplorer())
    return Default;
  if (Self->Measured->hasNoChoice()) {
    Self->MinSize.store(Never, std::memory_order_relaxed);
    return Default;
  }
  return Self->Measured->choose(Size, Points, MayUseDevice, Meeting, Self->Measured);
}

bool Placer::audition(Ticket &T, int64_t Points, const Rehearsal &Rehearse, uint64_t Bytes) {
  if (!T.IsTentative)
    return T.Where == abi::Place::Device;
  return Self->Measured->audition(T, Points, Rehearse, Bytes);
}

std::optional<double> Placer::cpuShare(const Ticket &T) {
  return Self->IsExplorerMade ? Self->Measured->cpuShare(T) : std::nullopt;
}

void Placer::finish(const Ticket &T, int64_t Excused) {
  if (T.IsTimed)
    Self->Measured->finish(T, Excused);
}

} // namespace weft::runtime
