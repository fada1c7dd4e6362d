// A program with one site, on a machine whose clock moves only as the script says.

#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <filesystem>
#include <functional>
#include <map>
#include <random>
#include <set>

#include <gtest/gtest.h>

#include "placement/Environment.h"

namespace weft::runtime::test {

using abi::Place;

constexpr double Microsecond = 1e3, Millisecond = 1e6, Second = 1e9;
/// A size that takes a millisecond on lanes.
constexpr int64_t Typical = 1'000'000;

/// Times are in nanoseconds, and rates in nanoseconds a unit of size.
struct Script {
  double ScalarRate = 4, LanesRate = 1, DeviceRate = 0.1;
  double Latency = 50 * Microsecond, TransferRate = 0;
  /// Fewer points take as long as this many.
  int64_t DeviceWidth = 1;
  /// Multiplies the time of the next visit, wherever it runs.
  std::function<double()> Difficulty = [] { return 1.0; };
  /// Multiplies the time of a visit that is co-run.
  double Contention = 1;
  bool FailsGuard = false, FailsRehearsal = false, FailsBuild = false;

  unsigned Devices = 1;
  uint64_t DeviceIdentity = 100;
  /// Whether all devices have that identity.
  bool AreAlike = false;
  bool IsCpu = true;
  double OpenTime = 85 * Millisecond, BuildTime = 600 * Millisecond, LoadTime = 10 * Millisecond;
  /// What the driver adds to a kernel's first launch.
  double FirstLaunch = 0;

  uint64_t SiteIdentity = 1;
  uint32_t Flags = abi::HasLanes;
  bool HasKernel = true, HasPart = false;
  /// The cost model is right by default.
  float Cycles = 12, LaneGain = 4;
  Place Forced = Place::Unset;
  std::optional<Rank> OwnRank;
};

/// What outlasts a run.
struct Disk {
  std::string Folder = makeFolder();
  std::set<uint64_t> CachedKernels;

  Disk() = default;
  Disk(const Disk &) = delete;
  ~Disk() { std::filesystem::remove_all(Folder); }

  [[nodiscard]] std::string file() const { return historyPath(Folder, {}); }
  static std::string makeFolder() {
    std::string Name = testing::TempDir() + "weft-placement-XXXXXX";
    return mkdtemp(Name.data());
  }
};

inline abi::Site siteOf(const Script &S) {
  static const abi::Kernel Whole{},
      Divisible{.OnHost = [](int64_t, int64_t, const uint64_t *, void *) {}};
  const abi::Kernel &Code = S.HasPart ? Divisible : Whole;
  return {0,        nullptr,    "loop.c:1", S.SiteIdentity, S.HasKernel ? &Code : nullptr,
          S.Cycles, S.LaneGain, S.Flags};
}

/// One process. It saves its history when it is destroyed.
class Process : public Accelerators {
public:
  explicit Process(Script Given, Disk *Storage = nullptr)
      : S(std::move(Given)), Storage(Storage),
        World(settingsOf(S, Storage), [this] { return Clock.load(); }),
        Site(siteOf(S), *this, World) {}
  ~Process() override { World.save(); }

  Script S;
  Disk *Storage;
  std::atomic<int64_t> Clock = 0;
  Environment World;
  Placer Site;

  std::atomic<unsigned> Opens = 0, Builds = 0, Rehearsals = 0;
  std::atomic<bool> IsBroken = false;
  /// Called in the middle of a build.
  std::function<void()> WhileBuilding = [] {};
  /// The stay that visits are in, if any, and how many visits each device has run.
  Venue *Meeting = nullptr;
  std::array<std::atomic<unsigned>, 4> OnDevice{};
  /// Visits by the place that ran them.
  using Counts = std::map<Place, unsigned>;
  /// What all visits so far would have taken on lanes.
  std::atomic<int64_t> OnLanes = 0;

  Place visit(int64_t Size) { return visit(Size, Size); }
  Place visit(int64_t Size, int64_t Points, bool MayUseDevice = true) {
    const double Work = Size * S.Difficulty();
    OnLanes += Work * S.LanesRate;
    Ticket T{};
    T.Where = S.Flags & abi::HasLanes ? Place::Lanes : Place::Scalar;
    if (Size >= Site.minSize())
      T = Site.choose(Size, Points, MayUseDevice, Meeting);
    if (T.Where == Place::Device) {
      EXPECT_EQ(state(T.Device), State::Ready);
    }
    if (T.IsTentative && !S.FailsGuard)
      Site.audition(
          T, Points, [&](int64_t Prefix) { return rehearse(Work, Points, Prefix); },
          Work * S.TransferRate * 4);

    const Place Where = T.Where == Place::Device && S.FailsGuard ? Place::Scalar : T.Where;
    if (Where == Place::Device)
      ++OnDevice[T.Device];
    if (Where == Place::Device)
      launch(Work, Points, Points);
    else if (Where == Place::Corun)
      Clock += S.Latency + Work * S.Contention / (1 / S.LanesRate + partners(T) / S.DeviceRate);
    else
      Clock += Work * (Where == Place::Lanes ? S.LanesRate : S.ScalarRate);
    if (T.IsTimed)
      Site.finish(T, 0);
    return Where;
  }

  Counts repeat(int64_t Size, unsigned Visits) {
    Counts Ran;
    while (Visits-- > 0)
      ++Ran[visit(Size)];
    return Ran;
  }
  /// Visits until the work done would have taken `Time` more on lanes.
  Counts work(int64_t Size, double Time) {
    Counts Ran;
    for (const double End = OnLanes + Time; OnLanes < End;)
      ++Ran[visit(Size)];
    return Ran;
  }
  /// Where most of the next visits run, if nine in ten agree.
  Place usualPlace(int64_t Size) {
    for (const auto [Where, Count] : repeat(Size, 100))
      if (Count >= 90)
        return Where;
    return Place::Unset;
  }
  [[nodiscard]] double againstLanes() const { return static_cast<double>(Clock) / OnLanes; }

  [[nodiscard]] bool areOpen() const override { return IsOpen; }
  unsigned count() override {
    if (!IsOpen) {
      ++Opens;
      Clock += S.OpenTime;
      IsOpen = true;
    }
    return S.Devices;
  }
  uint64_t identity(unsigned Device) override {
    return S.DeviceIdentity + (S.AreAlike ? 0 : Device);
  }
  bool isCpu(unsigned /*Device*/) override { return S.IsCpu; }
  State state(unsigned Device) override {
    EXPECT_TRUE(IsOpen && Device < S.Devices);
    if (IsBroken)
      return State::Unusable;
    const bool IsCached = Storage && Storage->CachedKernels.contains(identity(Device));
    return States[Device] == State::Unbuilt && IsCached ? State::OnDisk : States[Device].load();
  }
  bool build(unsigned Device) override {
    const State Before = state(Device);
    EXPECT_NE(Before, State::Building) << "a thread would wait for another's build";
    if (Before != State::Unbuilt && Before != State::OnDisk)
      return Before == State::Ready;
    ++Builds;
    States[Device] = State::Building;
    WhileBuilding();
    Clock += Before == State::OnDisk ? S.LoadTime : S.BuildTime;
    if (Storage && !S.FailsBuild)
      Storage->CachedKernels.insert(identity(Device));
    States[Device] = S.FailsBuild ? State::Unusable : State::Ready;
    return !S.FailsBuild;
  }

private:
  static Settings settingsOf(const Script &S, const Disk *Storage) {
    Settings Chosen;
    Chosen.Forced = S.Forced;
    Chosen.OwnRank = S.OwnRank;
    Chosen.CacheFolder = Storage ? Storage->Folder : "";
    return Chosen;
  }

  unsigned partners(const Ticket &T) {
    for (unsigned Device = 0; Device < MaxDevices; ++Device)
      if (T.Device >> Device & 1) {
        EXPECT_EQ(state(Device), State::Ready);
      }
    EXPECT_NE(T.Device, 0);
    return std::popcount(T.Device);
  }

  Timing launch(double Work, int64_t Points, int64_t Prefix) {
    const double Part = static_cast<double>(std::max(Prefix, S.DeviceWidth)) / Points;
    const double Cold = HasLaunched.exchange(true) ? 0 : S.FirstLaunch;
    const Timing Took{static_cast<int64_t>(Work * S.TransferRate),
                      static_cast<int64_t>(Cold + S.Latency + Work * Part * S.DeviceRate)};
    Clock += Took.Transfers + Took.Kernel;
    return Took;
  }
  std::optional<Timing> rehearse(double Work, int64_t Points, int64_t Prefix) {
    EXPECT_TRUE(Prefix >= 1 && Prefix <= Points);
    EXPECT_FALSE(S.Flags & abi::CommitsEarly);
    ++Rehearsals;
    return S.FailsRehearsal ? std::nullopt : std::optional(launch(Work, Points, Prefix));
  }

  std::atomic<bool> IsOpen = false, HasLaunched = false;
  std::array<std::atomic<State>, 4> States{};
};

} // namespace weft::runtime::test
