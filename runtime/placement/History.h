// What placement remembers from one run to the next, and its file. docs/cache.md has the format.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "node/Rank.h"

namespace weft::runtime {

/// Times are in nanoseconds.
struct MachineMemo {
  struct Device {
    uint64_t Identity = 0;
    /// For a kernel that is not in the cache on disk, and for one that is.
    float BuildTime = 0, LoadTime = 0;
  };
  /// What opening the drivers is taken to need until it has been timed.
  static constexpr float UntimedOpen = 150e6;
  float OpenTime = UntimedOpen;
  std::vector<Device> Devices;
};

/// Places are numbered: the original loop, lanes, then the devices.
constexpr unsigned ScalarPlace = 0, LanesPlace = 1, FirstDevice = 2;
/// The places of a pairing: the fastest of those by itself, and the CPU with its partners.
constexpr unsigned Alone = ScalarPlace, Together = FirstDevice;
constexpr unsigned SizeClasses = 63;

struct ClassMemo {
  struct Place {
    /// Time relative to the site's default place, and nanoseconds a unit of size; 0 if unknown.
    float Cost = 0, Rate = 0;
  };
  uint32_t Class = 0, Leader = 0;
  /// Whether the default place's rate is only the cost model's.
  bool IsGuess = false;
  std::vector<Place> Places;
};

struct SiteMemo {
  struct Device {
    uint64_t Identity = 0;
    bool IsCached = false;
  };
  uint64_t Identity = 0;
  /// The nanoseconds that devices saved in the last run, or would have.
  float Saving = 0;
  std::vector<Device> Devices;
  std::vector<ClassMemo> Classes, Pairings;
};

struct History {
  static constexpr uint32_t Version = 2;
  static constexpr size_t MaxSites = 512;

  /// Nothing until a run has opened the drivers.
  std::optional<MachineMemo> Machine;
  /// The most recently used come first.
  std::vector<SiteMemo> Sites;
};

/// An empty history if the file is missing, damaged or of another version.
History readHistory(const std::string &Path);

/// Makes the folder and replaces the file in one step. Returns whether that worked.
bool writeHistory(const std::string &Path, const History &H);

/// Lets the processes of one host read, merge and write in turns. It waits only briefly and may
/// fail, since a lost update costs no more than measurements.
class HistoryLock {
public:
  explicit HistoryLock(const std::string &Path);
  HistoryLock(const HistoryLock &) = delete;
  HistoryLock &operator=(const HistoryLock &) = delete;
  ~HistoryLock();

private:
  int Folder;
};

/// The file in `Folder` for this model of CPU and this value of `WEFT_DEVICE`.
std::string historyPath(const std::string &Folder, const std::vector<std::string> &NamedDevices);

/// The file for a rank on this host whose devices are not those of the history at `Common`.
std::string historyPathOfRank(const std::string &Common, const Rank &Own);

} // namespace weft::runtime
