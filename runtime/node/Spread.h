// Which of a host's devices a rank takes, and which of those a thread. All functions are pure.

#pragma once

#include <bitset>
#include <cstdint>
#include <span>
#include <vector>

#include "node/Rank.h"

namespace weft::runtime {

/// By the numbers that the operating system gives them.
using Cpus = std::bitset<8192>;

struct Layout {
  struct Core {
    Cpus Threads;
    /// From 0, without gaps.
    unsigned Package = 0;
  };
  /// Neighbours in the machine are neighbours here. Empty if unknown.
  std::vector<Core> Cores;
  /// For each device, the CPUs that it is attached to; none if unknown.
  std::vector<Cpus> Devices;
};

/// The numbers, ascending, of the devices for a rank that may run on `Mask`. There is at least one
/// if the host has any.
std::vector<unsigned> shareOf(const Rank &Own, const Cpus &Mask, const Layout &Host);

/// A bit for each device. A process uses no more than it has bits for.
using DeviceSet = uint64_t;
constexpr unsigned MaxInSet = 64;

constexpr DeviceSet firstDevices(uint64_t Count) {
  return Count < MaxInSet ? (DeviceSet{1} << Count) - 1 : ~DeviceSet{0};
}

/// Those that are attached to some CPU of `Mask`, or may be.
DeviceSet devicesNear(const Cpus &Mask, std::span<const Cpus> Devices);

struct Turn {
  DeviceSet Near = 0;
  /// Counts the threads that have those devices near.
  unsigned Number = 0;

  /// The thread's device out of `Among`, which is not empty.
  [[nodiscard]] unsigned pick(DeviceSet Among) const;
};

} // namespace weft::runtime
