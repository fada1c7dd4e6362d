// A kernel with all its ways to one device, and the choice among them.

#pragma once

#include "corun/Tuner.h"
#include "strategy/Proxy.h"
#include "strategy/Residence.h"
#include "strategy/Tournament.h"

namespace weft::runtime {

/// The program that a router runs. All members are thread-safe.
class Routes final : public Program {
public:
  /// Builds the kernel, or throws. Stops the program if the device cannot do the strategy that is
  /// `Named`. `Home` holds the kernel, which must be loaded whenever it is launched. A shape of
  /// its own needs the queue.
  Routes(Device &Target, const abi::Kernel &Code, Residence &Home, std::string Location,
         Strategy Named = settings().Launch, Shape As = {});

  /// The strategy for the next launch, made ready.
  [[nodiscard]] Strategy choose(uint64_t Items) const;
  /// If not, a launch that was meant for the resident kernel takes the queue.
  [[nodiscard]] bool canReside(std::span<const Argument> Arguments) const;
  /// Whether `auto` wants to be told what that launch has cost its thread.
  [[nodiscard]] bool isTimed(uint64_t Items) const;
  void report(Strategy Chosen, int64_t Nanoseconds) const;

  const abi::Kernel &Code;
  Residence &Home;
  const std::unique_ptr<Program> Plain;
  const uint64_t PointsPerItem;
  mutable Mergeable ForProxy;

private:
  bool prepare(Strategy Which) const;
  void buildMerged() const;
  [[nodiscard]] std::optional<int64_t> priceOf(Strategy Which) const;
  void advance() const;

  Device &Target;
  const std::string Location;
  const Strategy Named;
  mutable std::once_flag MergedIsBuilt;
  mutable std::unique_ptr<Program> Merged;

  mutable std::atomic<Strategy> Current = Strategy::Queue;
  mutable std::atomic<int64_t> TimeLimit = INT64_MAX;
  /// The round's launches in the high bits, and its nanoseconds in the low ones.
  alignas(64) mutable std::atomic<uint64_t> Round = 0;
  mutable std::mutex Judging;
  mutable Tournament Contest;
  mutable Strategy Announced = Strategy::Queue;
};

} // namespace weft::runtime
