// Devices that are alike: one is measured for all, and threads spread over them.

#include <bit>

#include "device/Registry.h"
#include "placement/Explorer.h"

namespace weft::runtime {
namespace {

using State = Accelerators::State;

bool holds(DeviceSet Set, unsigned Device) { return (Set >> Device & 1) != 0; }

} // namespace

void Explorer::findTwins() {
  for (unsigned Device = 0; Device < Kernels.size(); ++Device) {
    DeviceSet Alike = 0;
    for (unsigned Other = 0; Other < Kernels.size(); ++Other)
      if (Kernels[Other].Identity == Kernels[Device].Identity &&
          Kernels[Other].State != State::Unusable)
        Alike |= DeviceSet{1} << Other;
    if (Twins[Device].load(std::memory_order_relaxed) != Alike)
      Twins[Device].store(Alike, std::memory_order_relaxed);
  }
}

bool Explorer::contends(unsigned Device) const {
  return (Twins[Device].load(std::memory_order_relaxed) & firstDevices(Device)) == 0;
}

bool Explorer::hasReadyTwin(unsigned Device) const {
  for (unsigned Other = 0; Other < Kernels.size(); ++Other)
    if (Other != Device && holds(Twins[Device], Other) && Kernels[Other].State == State::Ready)
      return true;
  return false;
}

/// Where the calling thread would rather run. It needs no lock.
unsigned Explorer::twinFor(unsigned Contender, const Venue *Meeting) const {
  const DeviceSet Alike = Twins[Contender].load(std::memory_order_relaxed);
  if (std::popcount(Alike) < 2)
    return Contender;
  if (const std::optional<unsigned> Agreed = Meeting ? Meeting->device() : std::nullopt)
    return holds(Alike, *Agreed) ? *Agreed : Contender;
  return threadTurn().pick(Alike);
}

Ticket Explorer::spread(Ticket T, Venue *Meeting) {
  if (T.Where != abi::Place::Device)
    return T;
  const auto ReadyTwin = [&] {
    const unsigned Twin = twinFor(T.Contender, Meeting);
    return Twin != T.Contender && Devices.state(Twin) == State::Ready ? Twin : T.Contender;
  };
  if (Meeting && !Meeting->device())
    Meeting->agreeOn(ReadyTwin());
  T.Device = ReadyTwin();
  return T;
}

} // namespace weft::runtime
