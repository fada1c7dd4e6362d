#include "device/Registry.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <pthread.h>

#include "Settings.h"
#include "device/HostState.h"
#include "device/Topology.h"
#include "node/Affinity.h"

namespace weft::runtime {
namespace {

using DeviceList = std::vector<Device *>;

std::atomic<bool> AreOpen, AreRenounced;

/// The devices that `List` finds before any failure. They are never destroyed.
const DeviceList &openDriver(const std::string &Name, void (&List)(OwnedDevices &)) {
  OwnedDevices Devices;
  loadDriver([&] {
    try {
      List(Devices);
    } catch (const DeviceError &Error) {
      explain("no " + Name + ": " + Error.what());
    }
  });
  DeviceList &Kept = *new DeviceList;
  for (std::unique_ptr<Device> &Each : Devices)
    Kept.push_back(Each.release());
  return Kept;
}

const DeviceList &cudaDevices() {
  static const DeviceList &List = openDriver("CUDA", cuda::listDevices);
  return List;
}

const DeviceList &openCLDevices() {
  static const DeviceList &List = openDriver("OpenCL", opencl::listDevices);
  return List;
}

DeviceList listAll() {
  DeviceList All = cudaDevices();
  All.insert(All.end(), openCLDevices().begin(), openCLDevices().end());
  return All;
}

[[noreturn]] void stopForMissing(const std::string &Id) {
  std::string Present;
  for (const Device *Each : allDevices())
    Present += (Present.empty() ? "" : ", ") + Each->info().Id + " (" + Each->info().Name + ")";
  stop("WEFT_DEVICE names " + Id + ", which is missing; " +
           (Present.empty() ? "no device is present" : "the devices present are " + Present),
       WrongUsage);
}

DeviceList namedDevices() {
  DeviceList Named;
  for (const std::string &Id : settings().Devices) {
    const DeviceList &Present = Id.starts_with("cuda:") ? cudaDevices() : openCLDevices();
    const auto Found =
        std::ranges::find_if(Present, [&](const Device *Each) { return Each->info().Id == Id; });
    if (Found == Present.end())
      stopForMissing(Id);
    if (std::ranges::count(Named, *Found) == 0)
      Named.push_back(*Found);
  }
  return Named;
}

struct Share {
  DeviceList Devices;
  std::vector<Cpus> AttachedTo;
};

Share takeShare(const DeviceList &OfHost) {
  std::vector<std::string> Addresses;
  for (const Device *Each : OfHost)
    Addresses.push_back(Each->info().PciAddress);
  const Layout Host = surveyHost(Addresses);
  const Rank Own = settings().OwnRank.value_or(Rank{.LocalSize = 1});
  Share Taken;
  std::string Ids;
  for (const unsigned Number : shareOf(Own, processMask(), Host)) {
    Taken.Devices.push_back(OfHost[Number]);
    Taken.AttachedTo.push_back(Host.Devices[Number]);
    Ids += (Ids.empty() ? "" : ", ") + OfHost[Number]->info().Id;
  }
  if (settings().OwnRank && !Ids.empty())
    explain("rank " + std::to_string(Own.Global) + " uses " + Ids);
  return Taken;
}

const Share &ownShare() {
  static const Share &Only = []() -> const Share & {
    const auto *Taken = new Share(takeShare(AreRenounced                 ? DeviceList()
                                            : settings().Devices.empty() ? defaultDevices()
                                                                         : namedDevices()));
    AreOpen = true;
    return *Taken;
  }();
  return Only;
}

} // namespace

std::span<Device *const> allDevices() {
  if (isForkedChild())
    return {};
  static const DeviceList &All = *new DeviceList(listAll());
  return All;
}

// Drivers have no common way to name a card, so each maker's come from the first driver with one.
std::vector<Device *> defaultDevices() {
  DeviceList Taken;
  for (Device *Each : allDevices()) {
    const DeviceInfo &Info = Each->info();
    const bool HasOtherDriver = std::ranges::any_of(Taken, [&](const Device *Earlier) {
      return Earlier->info().Vendor == Info.Vendor && Earlier->info().Driver != Info.Driver;
    });
    if (!Info.IsCpu && Info.Flaw.empty() && !HasOtherDriver)
      Taken.push_back(Each);
  }
  return Taken;
}

std::span<Device *const> chosenDevices() {
  if (isForkedChild())
    return {};
  return ownShare().Devices;
}

Turn threadTurn() {
  // With one count for all, the threads of a package could all have even numbers.
  static std::array<std::atomic<unsigned>, MaxInSet + 1> CountByFirstNear;
  thread_local const Turn Own = [] {
    const DeviceSet Near = AreOpen ? devicesNear(threadMask(), ownShare().AttachedTo) : 0;
    return Turn{Near, CountByFirstNear[std::countr_zero(Near)]++};
  }();
  return Own;
}

void renounceDevices() { AreRenounced = true; }

bool areDevicesOpen() { return AreOpen || isForkedChild(); }

} // namespace weft::runtime
