#include "node/Topology.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <sched.h>
#include <strings.h>

#include "Settings.h"
#include "device/HostState.h"
#include "device/Library.h"
#include "node/Hwloc.h"

namespace weft::runtime {
namespace {

using hwloc::Object;

[[gnu::constructor]] void noteProcessMask() { processMask(); }

hwloc::Api openHwloc() {
  const Library File(hwloc::LibraryName);
  hwloc::Api Api{};
  File.bind(Api.Init, "hwloc_topology_init");
  File.bind(Api.SetComponents, "hwloc_topology_set_components");
  File.bind(Api.SetTypeFilter, "hwloc_topology_set_type_filter");
  File.bind(Api.Load, "hwloc_topology_load");
  File.bind(Api.Destroy, "hwloc_topology_destroy");
  File.bind(Api.TypeDepth, "hwloc_get_type_depth");
  File.bind(Api.ObjectAt, "hwloc_get_obj_by_depth");
  File.bind(Api.NextBit, "hwloc_bitmap_next");
  return Api;
}

class Tree {
public:
  Tree() {
    hwloc::Topology *Made = nullptr;
    if (Api.Init(&Made) != 0)
      throw DeviceError("hwloc does not start");
    Handle.reset(Made);
    // This part of hwloc would move the thread to every CPU, whatever its mask says.
    Api.SetComponents(Made, hwloc::Blacklist, "x86");
    if (Api.SetTypeFilter(Made, hwloc::PciDevice, hwloc::KeepAll) != 0 || Api.Load(Made) != 0)
      throw DeviceError("hwloc cannot read the topology");
  }

  [[nodiscard]] std::vector<Layout::Core> cores() const {
    std::vector<Layout::Core> Cores;
    const Object *Previous = nullptr;
    for (const Object *Core = first(hwloc::Core); Core; Core = Core->NextCousin) {
      const Object *Package = Core;
      while (Package && Package->Type != hwloc::Package)
        Package = Package->Parent;
      Cores.push_back(
          {cpusOf(Core), Cores.empty() ? 0 : Cores.back().Package + (Package == Previous ? 0 : 1)});
      Previous = Package;
    }
    return Cores;
  }

  [[nodiscard]] Cpus cpusAt(const std::string &Address) const {
    for (const Object *Each = first(hwloc::PciDevice); Each; Each = Each->NextCousin) {
      const auto [Domain, Bus, Device, Function] = *Each->Attributes;
      std::array<char, 16> Own{};
      std::snprintf(Own.data(), Own.size(), "%04x:%02x:%02x.%x", Domain, Bus, Device, Function);
      if (strcasecmp(Own.data(), Address.c_str()) == 0)
        return cpusOf(Each);
    }
    return {};
  }

private:
  [[nodiscard]] const Object *first(int Type) const {
    return Api.ObjectAt(Handle.get(), Api.TypeDepth(Handle.get(), Type), 0);
  }

  [[nodiscard]] Cpus cpusOf(const Object *Part) const {
    while (!Part->CpuSet)
      Part = Part->Parent;
    Cpus Set;
    for (int Cpu = -1; (Cpu = Api.NextBit(Part->CpuSet, Cpu)) >= 0 && Cpu < std::ssize(Set);)
      Set.set(Cpu);
    return Set;
  }

  const hwloc::Api Api = openHwloc();
  std::unique_ptr<hwloc::Topology, decltype(Api.Destroy)> Handle{nullptr, Api.Destroy};
};

} // namespace

Layout surveyHost(std::span<const std::string> PciAddresses) {
  Layout Host{{}, std::vector<Cpus>(PciAddresses.size())};
  if (PciAddresses.size() < 2 || std::ranges::all_of(PciAddresses, &std::string::empty))
    return Host;
  const CallScope Scope;
  try {
    const Tree Machine;
    Host.Cores = Machine.cores();
    for (size_t Device = 0; Device < PciAddresses.size(); ++Device)
      Host.Devices[Device] = Machine.cpusAt(PciAddresses[Device]);
  } catch (const DeviceError &Error) {
    explain(std::string("all devices count as equally near: ") + Error.what());
  }
  return Host;
}

const Cpus &processMask() {
  static const Cpus AtStart = threadMask();
  return AtStart;
}

Cpus threadMask() {
  const int Errno = errno;
  std::array<cpu_set_t, Cpus().size() / CPU_SETSIZE> Allowed{};
  sched_getaffinity(0, sizeof Allowed, Allowed.data());
  errno = Errno;
  Cpus Mask;
  // Every program pays for this at start, so the loop ends at the last CPU that is set.
  for (int Cpu = 0, Left = CPU_COUNT_S(sizeof Allowed, Allowed.data()); Left > 0; ++Cpu)
    if (CPU_ISSET_S(Cpu, sizeof Allowed, Allowed.data())) {
      Mask.set(Cpu);
      --Left;
    }
  return Mask;
}

void setThreadMask(const Cpus &Mask) {
  const int Errno = errno;
  std::array<cpu_set_t, Cpus().size() / CPU_SETSIZE> Allowed{};
  for (size_t Cpu = 0, Left = Mask.count(); Left > 0; ++Cpu)
    if (Mask.test(Cpu)) {
      CPU_SET_S(Cpu, sizeof Allowed, Allowed.data());
      --Left;
    }
  sched_setaffinity(0, sizeof Allowed, Allowed.data());
  errno = Errno;
}

void moveToAnotherCore() {
  const Cpus Own = threadMask();
  const auto Here = static_cast<size_t>(sched_getcpu());
  if (Own.count() < 2 || Here >= Own.size())
    return;
  setThreadMask(Cpus(Own).reset(Here));
  setThreadMask(Own);
}

} // namespace weft::runtime
