#include "strategy/Routes.h"

#include <algorithm>
#include <utility>

#include "strategy/Keeper.h"

namespace weft::runtime {
namespace {

/// Beyond this many work-items, `auto` leaves a launch to the thread's own queue.
constexpr uint64_t SmallItems = 1 << 14;
constexpr unsigned TimeBits = 48;

/// OpenCL promises room for 128 words of arguments.
unsigned roomFor(unsigned Parameters) { return std::min(128 / (Parameters + 1), 8U); }

std::unique_ptr<Program> compile(Device &Target, const abi::Kernel &Code, Shape As) {
  std::unique_ptr<Program> Built = Target.compile(
      As.PointsPerItem == 1 ? Code : coarsen(Code, As.PointsPerItem, Target.info()).kernel());
  Built->GroupSize = As.GroupSize;
  return Built;
}

const char *nameOf(Strategy Which) { return std::data(StrategyNames)[static_cast<size_t>(Which)]; }

} // namespace

Routes::Routes(Device &Target, const abi::Kernel &Code, Residence &Home, std::string Location,
               Strategy Named, Shape As)
    : Code(Code), Home(Home), Plain(compile(Target, Code, As)), PointsPerItem(As.PointsPerItem),
      Target(Target), Location(std::move(Location)), Named(Named) {
  const DeviceInfo &Info = Target.info();
  if (Named == Strategy::Resident && Info.ResidentGroups == 0)
    stop("WEFT_LAUNCH=resident cannot be used on " + Info.Id + " (" + Info.Name +
             "): " + Info.WhyNotResident + "; valid values for it are auto, queue, proxy",
         WrongUsage);
  ForProxy.Plain = Plain.get();
  ForProxy.Room = roomFor(parameterCount(Code, Info));
  if (Named == Strategy::Resident && !Home.build())
    throw DeviceError("its resident kernel cannot be built");
}

void Routes::buildMerged() const {
  std::call_once(MergedIsBuilt, [&] {
    try {
      if (ForProxy.Room > 1)
        Merged = Target.compile(merge(Code, ForProxy.Room, Target.info()).kernel());
      ForProxy.Merged = Merged.get();
    } catch (const DeviceError &Error) {
      explain("launches of " + Location + " are not merged: " + Error.what());
    }
  });
}

bool Routes::prepare(Strategy Which) const {
  if (Which == Strategy::Proxy)
    buildMerged();
  return Which != Strategy::Resident || Home.build();
}

std::optional<int64_t> Routes::priceOf(Strategy Which) const {
  constexpr int64_t Load = 20'000'000, BuildForGpu = 200'000'000, BuildForCpu = 1'500'000'000;
  const DeviceInfo &Info = Target.info();
  if (Which == Strategy::Resident && Info.ResidentGroups == 0)
    return std::nullopt;
  if (Which == Strategy::Queue ||
      (Which == Strategy::Resident ? Home.isReady() : ForProxy.Merged || ForProxy.Room < 2))
    return 0;
  const bool IsCached = Which == Strategy::Resident
                            ? Home.isCached()
                            : Target.hasCached(merge(Code, ForProxy.Room, Info).kernel());
  return IsCached ? Load : Info.IsCpu ? BuildForCpu : BuildForGpu;
}

bool Routes::isTimed(uint64_t Items) const {
  return Named == Strategy::Auto && Items <= SmallItems;
}

/// Rounds end here, and not in report(), since only now is the kernel certain to be loaded.
void Routes::advance() const {
  const uint64_t Sofar = Round.load(std::memory_order_relaxed);
  const uint64_t Launches = Sofar >> TimeBits;
  const auto Time = static_cast<int64_t>(Sofar & ((uint64_t{1} << TimeBits) - 1));
  if (Launches < Tournament::RoundLaunches && Time <= TimeLimit.load(std::memory_order_relaxed))
    return;
  const std::unique_lock Hold(Judging, std::try_to_lock);
  if (!Hold || Round.load() < Sofar)
    return;
  Contest.finishRound(Launches, Time, [&](Strategy Which) { return priceOf(Which); });
  if (!prepare(Contest.current()))
    Contest.disqualify();
  if (std::exchange(Announced, Contest.best()) != Contest.best())
    explain(Location + " is now launched by " + nameOf(Announced));
  Current = Contest.current();
  TimeLimit = Contest.timeLimit();
  Round = 0;
}

Strategy Routes::choose(uint64_t Items) const {
  Strategy Which = Named == Strategy::Auto ? Strategy::Queue : Named;
  if (isTimed(Items)) {
    advance();
    Which = Current.load();
  }
  if (Which == Strategy::Proxy && ForProxy.IsWanted)
    buildMerged();
  return Which;
}

bool Routes::canReside(std::span<const Argument> Arguments) const {
  return Home.isReady() && !Keeper::isClosing() &&
         std::ranges::all_of(Arguments,
                             [](const Argument &A) { return !A.Memory || A.Memory->Address != 0; });
}

void Routes::report(Strategy Chosen, int64_t Nanoseconds) const {
  constexpr int64_t Longest = 1'000'000'000;
  if (Chosen == Current.load(std::memory_order_relaxed))
    Round.fetch_add((uint64_t{1} << TimeBits) + std::min(Nanoseconds, Longest),
                    std::memory_order_relaxed);
}

} // namespace weft::runtime
