// The runtime's own declarations of hwloc, against hwloc's.

#include <cstddef>
#include <hwloc.h>

#include "device/Hwloc.h"

namespace weft::runtime::hwloc {

static_assert(Package == HWLOC_OBJ_PACKAGE && Core == HWLOC_OBJ_CORE &&
              PciDevice == HWLOC_OBJ_PCI_DEVICE && KeepAll == HWLOC_TYPE_FILTER_KEEP_ALL &&
              Blacklist == HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST);

static_assert(offsetof(Object, Type) == offsetof(hwloc_obj, type) &&
              offsetof(Object, Attributes) == offsetof(hwloc_obj, attr) &&
              offsetof(Object, NextCousin) == offsetof(hwloc_obj, next_cousin) &&
              offsetof(Object, Parent) == offsetof(hwloc_obj, parent) &&
              offsetof(Object, CpuSet) == offsetof(hwloc_obj, cpuset));

static_assert(offsetof(PciAttributes, Domain) == offsetof(hwloc_obj_attr_u, pcidev.domain) &&
              offsetof(PciAttributes, Bus) == offsetof(hwloc_obj_attr_u, pcidev.bus) &&
              offsetof(PciAttributes, Device) == offsetof(hwloc_obj_attr_u, pcidev.dev) &&
              offsetof(PciAttributes, Function) == offsetof(hwloc_obj_attr_u, pcidev.func));

} // namespace weft::runtime::hwloc
