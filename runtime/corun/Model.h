// The decision trees that `weft corun train` makes, their file, and what they say of a kernel.
//
// The terms are those of Zhang et al., "Understanding Co-Running Behaviors on Integrated CPU/GPU
// Architectures". "CPU" stands for the first worker of a launch, and "GPU" for the rest.

#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "corun/Features.h"

namespace weft::runtime {

enum class Behaviour : uint8_t { Friendly, GpuDominant, CpuDominant, Oblivious };
inline constexpr std::array BehaviourNames{"co-run-friendly", "gpu-dominant", "cpu-dominant",
                                           "ratio-oblivious"};

enum Feature : uint8_t {
  TimeRatio,
  WriteSize,
  GroupSize,
  Bandwidth,
  ThreadCount,
  KernelTime,
  LocalUse,
  FetchSize,
  Ipc
};
inline constexpr std::array FeatureNames{"time_ratio",   "write_bytes", "group_size",
                                         "bandwidth",    "work_items",  "kernel_seconds",
                                         "local_memory", "fetch_bytes", "ipc"};

/// Any may be unknown.
using FeatureValues = std::array<std::optional<double>, FeatureNames.size()>;

FeatureValues valuesOf(const LaunchFeatures &Launch);

/// For each behaviour, a weight of training cases and the mean of their best shares.
struct Evidence {
  std::array<double, BehaviourNames.size()> Weights{}, Shares{};

  void add(Behaviour Kind, double Weight, double Share);
  void add(const Evidence &Other, double Factor);
  [[nodiscard]] double weight() const;
  [[nodiscard]] Behaviour commonest() const;
  /// The first worker's, from 0 to 1, in the cases of the commonest behaviour.
  [[nodiscard]] double share() const { return Shares[static_cast<size_t>(commonest())]; }
};

struct Tree {
  static constexpr int MaxDepth = 64;

  /// The training cases that came here. Their weight is positive.
  Evidence Seen;
  /// None in a leaf. Otherwise two, of which the first is for values up to the threshold.
  std::vector<Tree> Branches = {};
  Feature Tested = TimeRatio;
  double Threshold = 0;
};

struct Verdict {
  struct Arrival {
    const Tree *Leaf;
    double Weight;
  };
  /// Several, if a tested value is unknown. Their weights add up to 1.
  std::vector<Arrival> Reached;
  /// Its weights are the behaviours' probabilities.
  Evidence Odds;
};

/// At a test of an unknown value both branches count, each by its part of the training cases.
Verdict consult(const Tree &Root, const FeatureValues &Values);

struct Model {
  /// Over all features, and over those of valuesOf() alone.
  Tree Measured, BeforeLaunch;
};

std::string formatModel(const Model &M);
/// Throws a std::runtime_error that names the file and the cause.
Model readModel(const std::string &Path);

/// Where this host's sweeps and default model are kept; empty if there is no cache folder.
std::string corunFolder();
/// Empty likewise.
std::string defaultModelPath();

} // namespace weft::runtime
