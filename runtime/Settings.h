// The `WEFT_*` variables.

#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "Abi.h"
#include "node/Rank.h"

namespace weft::runtime {

/// How kernels get to a device.
enum class Strategy : uint8_t { Auto, Queue, Proxy, Resident };
inline constexpr std::initializer_list<const char *> StrategyNames{"auto", "queue", "proxy",
                                                                   "resident"};

/// Whether a device tries other shapes of a kernel: as its time pays for them, never, or at once.
enum class Tuning : uint8_t { Auto, Off, Eager };

struct Settings {
  /// `WEFT_PLACE`; Unset stands for `auto`.
  abi::Place Forced = abi::Place::Unset;
  /// `WEFT_DEVICE`, as in "opencl:0".
  std::vector<std::string> Devices;
  /// `WEFT_LAUNCH`.
  Strategy Launch = Strategy::Auto;
  /// `WEFT_MEMORY=copy`.
  bool AlwaysCopies = false;
  /// `WEFT_STATS` and `WEFT_TRACE`, as absolute paths with the rank in them; empty if unset.
  std::string StatsFile, TraceFile;
  /// `WEFT_CACHE`, or the user's cache folder; empty if there is none.
  std::string CacheFolder;
  /// `WEFT_VERBOSE=1`.
  bool Verbose = false;
  /// `WEFT_SHARE`: the first worker's part of a launch that is co-run, from 0 to 1.
  std::optional<double> Share;
  /// `WEFT_CORUN_TURNS=1`: the workers of such a launch run one after another.
  bool TakesTurns = false;
  /// `WEFT_TUNE`.
  Tuning Tune = Tuning::Auto;
  /// `WEFT_CORUN_LOG` and `WEFT_MODEL`, as absolute paths; empty if unset.
  std::string CorunLogFolder, ModelFile;
  /// From the variables of an MPI launcher.
  std::optional<Rank> OwnRank;
};

/// Reads the environment on the first call, and stops the program if a value is wrong.
const Settings &settings();

/// The exit status for a setting that cannot be followed.
constexpr int WrongUsage = 2;

/// Prints "weft: " and the message.
void notice(std::string_view Message);

/// Prints "weft: " and the message, flushes the program's output, and exits with `Status`.
[[noreturn]] void stop(std::string_view Message, int Status = 1);

/// Prints "weft: " and the message if `WEFT_VERBOSE` asks for it.
void explain(std::string_view Message);

} // namespace weft::runtime
