#include "launch/Site.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "LargeStack.h"
#include "Settings.h"
#include "device/Registry.h"
#include "launch/Named.h"
#include "launch/Shapes.h"

namespace weft::runtime {

SiteState::SiteState(abi::Site &Record, abi::Module &Home)
    : Record(Record), Home(Home), Figures(isRecording() ? &accountOf(Record.Location) : nullptr),
      Choice(Record, *this) {}

bool SiteState::areOpen() const { return areDevicesOpen(); }

unsigned SiteState::count() {
  if (!areDevicesOpen())
    onLargeStack([] { chosenDevices(); });
  return chosenDevices().size();
}

bool SiteState::isCpu(unsigned Number) { return chosenDevices()[Number]->info().IsCpu; }

uint64_t SiteState::identity(unsigned Number) {
  const std::string Way = settings().AlwaysCopies ? " copying" : "";
  return std::hash<std::string>()(chosenDevices()[Number]->info().Identity + Way);
}

SiteState::Slot &SiteState::slot(unsigned Number) {
  std::call_once(Counted, [&] { Slots = std::make_unique<Slot[]>(count()); });
  Slot &Own = Slots[Number];
  std::call_once(Own.Looked, [&] {
    const Device &Target = *chosenDevices()[Number];
    if (!Record.Code || !Target.accepts(*Record.Code)) {
      Own.Now = State::Unusable;
      if (Record.Code)
        fallBack(Target.info().Id + " has no form of the kernel, or cannot compute it exactly");
    } else if (Target.hasCached(*Record.Code)) {
      Own.Now = State::OnDisk;
    }
  });
  return Own;
}

Residence &SiteState::residence(unsigned Number) {
  const std::span Sites(Home.Sites, Home.SiteCount);
  Slot &First = static_cast<SiteState *>((*std::ranges::find_if(Sites, &abi::Site::State))->State)
                    ->slot(Number);
  std::call_once(First.Housed, [&] {
    Device &Target = *chosenDevices()[Number];
    std::vector<const abi::Kernel *> Kernels;
    for (const abi::Site *Each : Sites)
      if (Each->Code && Target.accepts(*Each->Code) && std::ranges::count(Kernels, Each->Code) == 0)
        Kernels.push_back(Each->Code);
    First.House = std::make_unique<Residence>(Target, std::move(Kernels));
  });
  return *First.House;
}

Accelerators::State SiteState::state(unsigned Number) { return slot(Number).Now; }

bool SiteState::build(unsigned Number) {
  Slot &Own = slot(Number);
  if (Own.Now == State::Ready)
    return true;
  const std::scoped_lock Hold(Own.Building);
  if (Own.Now == State::Ready || Own.Now == State::Unusable)
    return Own.Now == State::Ready;
  Own.Now = State::Building;
  Device &Target = *chosenDevices()[Number];
  const int64_t Start = now();
  try {
    onLargeStack([&] {
      Own.Code = std::make_unique<Routes>(Target, *Record.Code, residence(Number), Record.Location);
    });
  } catch (const std::exception &Error) {
    fallBack(std::string("the kernel failed to build: ") + Error.what());
  }
  if (Figures)
    recordActivity(*Figures, Activity::Build, Target.info().Id, 0, Start, now());
  Own.Now = Own.Code ? State::Ready : State::Unusable;
  return Own.Code != nullptr;
}

Shapes &SiteState::shapes(unsigned Number) {
  Slot &Own = slot(Number);
  std::call_once(Own.Shaped, [&] {
    Own.Variants = std::make_shared<Shapes>(
        *chosenDevices()[Number], static_cast<const Routes &>(*Own.Code), Record.Location);
  });
  return *Own.Variants;
}

void SiteState::fallBack(std::string_view Reason) {
  if (Figures)
    recordFallback(*Figures, Reason);
  if (!settings().Verbose)
    return;
  const std::scoped_lock Hold(Explaining);
  if (Explained.emplace(Reason).second)
    explain(std::string(Record.Location) + " runs on the CPU: " + std::string(Reason));
}

bool SiteState::isUploadOneOff(bool HasSent) {
  if (HasSent)
    return SinceUpload.exchange(0) >= ManyLaunches;
  ++SinceUpload;
  return false;
}

void SiteState::publishMinSize() {
  const int64_t Least = Figures || !areNamedDevicesChecked() ? 0 : Choice.minSize();
  // All threads read this on every visit, so it is written only when it changes.
  if (const std::atomic_ref Shared(Record.MinSize); Shared.load(std::memory_order_relaxed) != Least)
    Shared.store(Least, std::memory_order_release);
}

void *VisitState::scratch(uint64_t Bytes) {
  constexpr uint64_t Alignment = 64;
  void *Memory = nullptr;
  if (posix_memalign(&Memory, Alignment, Alignment + Bytes) != 0)
    return nullptr;
  Latest = new (Memory) Scratch{Latest};
  return static_cast<std::byte *>(Memory) + Alignment;
}

void VisitState::release() {
  while (Latest)
    std::free(std::exchange(Latest, Latest->Earlier));
}

} // namespace weft::runtime
