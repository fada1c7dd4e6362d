// Ranks and threads over the devices of hosts that exist only here.

#include <algorithm>
#include <climits>
#include <functional>

#include <gtest/gtest.h>

#include "node/Spread.h"

namespace weft::runtime::test {
namespace {

using Numbers = std::vector<unsigned>;
using Binding = std::function<Cpus(unsigned Local)>;

constexpr unsigned PackageCores = 24;

/// As on Linux, the second thread of each core is numbered after all first ones.
Cpus cores(unsigned First, unsigned Count) {
  Cpus Set;
  for (unsigned Core = First; Core < First + Count; ++Core)
    Set.set(Core).set(Core + 2000);
  return Set;
}

Cpus package(unsigned Number) { return cores(Number * PackageCores, PackageCores); }

Layout hostOf(unsigned Packages, const Numbers &PackageOfDevice) {
  Layout Host;
  for (unsigned Core = 0; Core < Packages * PackageCores; ++Core)
    Host.Cores.push_back({cores(Core, 1), Core / PackageCores});
  for (const unsigned Package : PackageOfDevice)
    Host.Devices.push_back(package(Package));
  return Host;
}

/// Requires that all devices are used, by equal numbers of ranks or nearly.
void expectEven(const Layout &Host, unsigned Size, const Binding &Mask, bool AreNear) {
  Numbers Load(Host.Devices.size());
  for (unsigned Local = 0; Local < Size; ++Local)
    for (const unsigned Device : shareOf({Local, Local, Size}, Mask(Local), Host)) {
      ++Load.at(Device);
      EXPECT_TRUE(!AreNear || (Host.Devices[Device] & Mask(Local)).any()) << Local << "/" << Size;
    }
  const auto [Least, Most] = std::ranges::minmax(Load);
  EXPECT_GE(Least, 1) << Size;
  EXPECT_LE(Most, (Size + Load.size() - 1) / Load.size()) << Size;
}

TEST(Spread, ByRankAloneWhereNothingIsKnown) {
  const Layout Four{{}, std::vector<Cpus>(4)};
  EXPECT_EQ(shareOf({0, 0, 1}, {}, Four), (Numbers{0, 1, 2, 3}));
  EXPECT_EQ(shareOf({0, 1, 2}, {}, Four), (Numbers{2, 3}));
  EXPECT_EQ(shareOf({0, 5, 8}, {}, Four), Numbers{2});
  EXPECT_EQ(shareOf({0, 5, 0}, {}, Four), Numbers{1});
  EXPECT_EQ(shareOf({0, INT_MAX - 1, INT_MAX}, {}, Four), Numbers{3});
  EXPECT_EQ(shareOf({0, 1, 2}, {}, {}), Numbers{});
  for (unsigned Devices = 1; Devices <= 9; ++Devices)
    for (unsigned Size = 1; Size <= 20; ++Size)
      expectEven({{}, std::vector<Cpus>(Devices)}, Size, [](unsigned) { return Cpus(); }, false);
}

TEST(Spread, RanksDealtToPackagesGetNearDevices) {
  for (const Layout &Host : {hostOf(2, {1, 0}), hostOf(2, {0, 1, 1, 0}),
                             hostOf(2, {0, 0, 0, 1, 1, 1}), hostOf(4, {3, 3, 1, 1, 0, 0, 2, 2})}) {
    const unsigned Packages = Host.Cores.back().Package + 1;
    for (const unsigned Each : {1, 2, 3, 4, 6, 8, 12}) {
      const unsigned Size = Each * Packages;
      const Binding Ways[] = {
          [&](unsigned R) { return package(R % Packages); },
          [&](unsigned R) { return package(R / Each); },
          [&](unsigned R) { return cores(R % Packages * PackageCores + R / Packages, 1); },
          [&](unsigned R) {
            return cores((Size - 1 - R) * (PackageCores / Each), PackageCores / Each);
          }};
      for (const Binding &Way : Ways)
        expectEven(Host, Size, Way, true);
    }
  }
}

TEST(Spread, NoDeviceIdlesBecauseItIsFar) {
  const Layout Host = hostOf(2, {1, 1, 0, 0});
  for (unsigned Size = 1; Size <= 16; ++Size) {
    expectEven(Host, Size, [](unsigned R) { return cores(R, 1); }, false);
    expectEven(Host, Size, [](unsigned) { return package(0) | package(1); }, false);
    expectEven(hostOf(2, {1, 1}), Size, [](unsigned R) { return package(R % 2); }, false);
  }
  expectEven(Host, 2, [](unsigned R) { return cores(4 + R, 1); }, false);
}

TEST(Spread, RankAmongAnUnknownNumberTakesANearDevice) {
  EXPECT_EQ(shareOf({0, 1, 0}, package(1), hostOf(2, {1, 0, 1, 0})), Numbers{2});
}

TEST(Spread, ThreadsTakeTurnsOverNearDevices) {
  const Layout Host = hostOf(3, {0, 1, 1, 0});
  const auto Picks = [&](const Cpus &Mask, DeviceSet Among) {
    Numbers Picked;
    for (unsigned Number = 0; Number < 4; ++Number)
      Picked.push_back(Turn{devicesNear(Mask, Host.Devices), Number}.pick(Among));
    return Picked;
  };
  EXPECT_EQ(Picks(cores(30, 1), 0b1111), (Numbers{1, 2, 1, 2}));
  EXPECT_EQ(Picks(package(0) | package(1), 0b1111), (Numbers{0, 1, 2, 3}));
  EXPECT_EQ(Picks(package(2), 0b1111), (Numbers{0, 1, 2, 3}));
  EXPECT_EQ(Picks(package(0), 0b0110), (Numbers{1, 2, 1, 2}));
  EXPECT_EQ(Picks(package(0), 0b0011), (Numbers{0, 0, 0, 0}));
}

} // namespace
} // namespace weft::runtime::test
