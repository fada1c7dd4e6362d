// Ranks do not talk to each other here, yet must not pile up on a device while another idles. So
// devices are lined up in the order of the cores that they are attached to, each rank works out
// where it stands in the same order among the host's ranks, and takes that part of the line. An
// even load comes first, and nearness follows wherever ranks and devices are both spread evenly.

#include "node/Spread.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace weft::runtime {
namespace {

struct Position {
  uint64_t Number, OutOf;
};

/// The positions of the cores that have some of the CPUs.
std::vector<unsigned> coresOf(const Cpus &Some, const Layout &Host) {
  std::vector<unsigned> Found;
  for (unsigned Core = 0; Core < Host.Cores.size(); ++Core)
    if ((Host.Cores[Core].Threads & Some).any())
      Found.push_back(Core);
  return Found;
}

Position positionOf(const Rank &Own, const Cpus &Mask, const Layout &Host) {
  const uint64_t Local = Own.Local, Size = Own.LocalSize;
  const Position ByRank{Local, Size};
  const std::vector<unsigned> Cores = coresOf(Mask, Host);
  if (Cores.empty() || Size == 1)
    return ByRank;

  // The ranks' masks tile the host, in whatever order; or they fill it from its first core.
  const uint64_t First = Cores.front(), Width = Cores.size();
  const bool IsRun = Cores.back() - First + 1 == Width;
  if (IsRun && Width * Size == Host.Cores.size() && First % Width == 0)
    return {First / Width, Size};
  if (Width * Size <= Host.Cores.size() && First == Local * Width)
    return ByRank;

  // Launchers deal ranks to packages either in turn or in blocks.
  const uint64_t Package = Host.Cores[First].Package, Packages = Host.Cores.back().Package + 1;
  const uint64_t Each = (Size + Packages - 1) / Packages;
  if (Host.Cores[Cores.back()].Package != Package ||
      (Package != Local % Packages && Package != Local / Each))
    return ByRank;
  // A rank cannot tell which, but this numbers a package's ranks from 0 in both cases.
  const uint64_t InPackage = (Local + Local / std::lcm(Each, Packages)) % Each;
  return {Package * Each + InPackage, Packages * Each};
}

} // namespace

std::vector<unsigned> shareOf(const Rank &Own, const Cpus &Mask, const Layout &Host) {
  const uint64_t Count = Host.Devices.size();
  if (Count == 0)
    return {};
  if (Own.LocalSize == 0)
    return {Turn{devicesNear(Mask, Host.Devices), Own.Local}.pick(firstDevices(Count))};

  std::vector<std::vector<unsigned>> Attached;
  Attached.reserve(Count);
  for (const Cpus &Device : Host.Devices)
    Attached.push_back(coresOf(Device, Host));
  std::vector<unsigned> Line(Count);
  std::iota(Line.begin(), Line.end(), 0);
  std::ranges::sort(Line, {}, [&](unsigned Device) { return std::pair(Attached[Device], Device); });

  const bool AreAllAsNear = Attached[Line.front()] == Attached[Line.back()];
  const auto [Number, OutOf] = positionOf(Own, AreAllAsNear ? Cpus() : Mask, Host);
  const uint64_t Begin = Number * Count / OutOf;
  const uint64_t End = std::max((Number + 1) * Count / OutOf, Begin + 1);
  std::vector<unsigned> Share(Line.begin() + Begin, Line.begin() + End);
  std::ranges::sort(Share);
  return Share;
}

DeviceSet devicesNear(const Cpus &Mask, std::span<const Cpus> Devices) {
  DeviceSet Near = 0;
  for (unsigned Device = 0; Device < std::min<size_t>(Devices.size(), MaxInSet); ++Device)
    if (Devices[Device].none() || (Devices[Device] & Mask).any())
      Near |= DeviceSet{1} << Device;
  return Near;
}

unsigned Turn::pick(DeviceSet Among) const {
  if ((Among & Near) != 0)
    Among &= Near;
  for (unsigned Skipped = Number % std::popcount(Among); Skipped > 0; --Skipped)
    Among &= Among - 1;
  return std::countr_zero(Among);
}

} // namespace weft::runtime
