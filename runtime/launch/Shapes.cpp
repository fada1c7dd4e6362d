#include "launch/Shapes.h"

#include <cmath>
#include <cstring>
#include <utility>

#include "device/Cache.h"

namespace weft::runtime {
namespace {

/// A tuner's progress is filed like one more compiled form of the kernel. The name has the version.
CachedKernel fileOf(const Device &Target, const abi::Kernel &Code) {
  return {Target.info().Identity, "tuning 1", Code.OpenCL ? Code.OpenCL : Code.Ptx};
}

Tuner::Progress recall(const CachedKernel &File) {
  Tuner::Progress Past;
  if (const std::optional<std::string> Bytes = File.load(); Bytes && Bytes->size() == sizeof Past)
    std::memcpy(&Past, Bytes->data(), sizeof Past);
  return Past;
}

Tuner::Keep keeper(const Device &Target, const abi::Kernel &Code, const std::string &Location) {
  return [File = fileOf(Target, Code), Subject = Location + " on " + Target.info().Id,
          Announced = Shape{}](const Tuner::Progress &Made) mutable {
    File.store({reinterpret_cast<const char *>(&Made), sizeof Made});
    if (std::exchange(Announced, Made.Best) == Made.Best)
      return;
    const auto [Group, Points] = Made.Best;
    explain(Subject + " is tuned to groups of " +
            (Group ? std::to_string(Group) : "the usual size") + " and " + std::to_string(Points) +
            " points a work-item, which saves " +
            std::to_string(std::lround(100 * (1 - Made.Cost))) + "% of its time");
  };
}

/// Other shapes go by the thread's own queue.
Tuning allowedTuning() {
  const Strategy Named = settings().Launch;
  return Named == Strategy::Auto || Named == Strategy::Queue ? settings().Tune : Tuning::Off;
}

} // namespace

Shapes::Shapes(Device &Target, const Routes &Usual, std::string Location)
    : Search(Target.info().IsCpu, allowedTuning(), recall(fileOf(Target, Usual.Code)),
             keeper(Target, Usual.Code, Location)),
      Target(Target), Usual(Usual), Location(std::move(Location)) {}

const Program *Shapes::program(Shape As) {
  if (As == Shape{})
    return &Usual;
  const std::scoped_lock Hold(Lock);
  const auto [At, IsNew] = Built.try_emplace(As);
  try {
    if (IsNew)
      At->second =
          std::make_unique<Routes>(Target, Usual.Code, Usual.Home, Location, Strategy::Queue, As);
  } catch (const DeviceError &Error) {
    explain(Location + " cannot have another shape: " + Error.what());
  }
  return At->second.get();
}

} // namespace weft::runtime
