// The measurements of a sweep, which may be unfinished, and their file.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "Profile.h"

namespace weft::tool {

class EnergyMeter;

/// How to run the program once.
struct Step {
  enum Mode : uint8_t { WarmUp, Together, InTurns };
  /// The first device's percentage.
  int Share;
  Mode How;

  bool operator==(const Step &) const = default;
};

struct Trial {
  Step Taken;
  double Seconds = 0;
  std::string OutputHash = "";
  std::optional<double> Joules = std::nullopt, Ipc = std::nullopt;
  Profile Launched = {};
};

struct Sweep {
  static constexpr const char *Format = "weft-sweep";
  static constexpr int MaxRounds = 1000, Stride = 10;

  std::vector<std::string> Command;
  std::string Input, Host = "";
  int Rounds = 1;
  bool HasTurns = false;
  std::vector<std::string> Devices = {};
  double PeakBandwidth = 0;
  /// As EnergyMeter describes itself.
  std::string EnergySources = "";
  std::vector<Trial> Trials = {};

  /// What is still to be measured, in order.
  [[nodiscard]] std::vector<Step> stepsLeft() const;

  /// Runs the program. Throws if it fails, launches nothing, or has one device or other devices
  /// than before.
  void take(Step Next, const EnergyMeter &Meter);

  /// Throws if it is damaged or newer.
  static Sweep fromJson(const Json &File);
  [[nodiscard]] Json toJson() const;
};

Sweep readSweep(const std::string &Path);

/// Where `train` looks for this host's finished sweeps; empty if there is no cache folder.
std::string sweepFolder();

} // namespace weft::tool
