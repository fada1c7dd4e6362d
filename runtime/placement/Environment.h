// What all sites of a process share: the clock, the settings, the budget and the history.

#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "Settings.h"
#include "placement/Budget.h"
#include "placement/History.h"
#include "placement/Placement.h"

namespace weft::runtime {

/// Thread-safe. Its lock is taken when a site is first measured and after a driver has been at
/// work, and is never held while one is.
class Environment {
public:
  using Clock = std::function<int64_t()>;
  /// What a site wants remembered, if anything.
  using Witness = std::function<std::optional<SiteMemo>()>;

  /// Touches no file.
  Environment(Settings Chosen, Clock Now);

  /// The real one, which saves its history at exit.
  static Environment &ofProcess();

  const Settings Chosen;
  const Clock Now;
  Budget Funds;

  /// Nothing is measured in a forked child, where locks may be held by threads that are gone.
  [[nodiscard]] bool isForked() const { return IsForked.load(std::memory_order_relaxed); }

  /// What earlier runs knew of a site. save() will ask `Ask` what this one knows.
  std::optional<SiteMemo> enrol(uint64_t Identity, Witness Ask);
  void save();

  /// Changes whenever machine() does.
  [[nodiscard]] unsigned generation() const { return Generation.load(std::memory_order_acquire); }
  /// The devices present if they have been surveyed, or else those of an earlier run.
  std::optional<MachineMemo> machine();
  [[nodiscard]] bool isSurveyed() const { return IsSurveyed.load(std::memory_order_acquire); }
  /// Opens the drivers and lists the devices, unless another thread has begun to.
  void survey(Accelerators &Devices);

  /// `Took` includes the kernel's first launch, in which some drivers finish their work.
  void noteBuild(unsigned Device, bool WasCached, double Took);

private:
  void load();

  std::mutex Lock;
  bool IsLoaded = false;
  /// A rank has a second path, for when its devices are not those of the common history.
  std::string Path, PathOfRank;
  History Past;
  std::vector<Witness> Witnesses;
  std::atomic<unsigned> Generation = 1;
  std::atomic<bool> IsSurveyBegun = false, IsSurveyed = false, IsForked = false;
};

} // namespace weft::runtime
