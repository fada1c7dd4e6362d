#include "device/Topology.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>
#include <strings.h>

#include "Settings.h"
#include "device/HostState.h"
#include "device/Hwloc.h"
#include "device/Library.h"

namespace weft::runtime {
namespace {

using hwloc::Object;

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

} // namespace weft::runtime
