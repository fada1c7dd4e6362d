// The time that a process may lose to finding out where its loops run best.

#pragma once

#include <atomic>
#include <cstdint>

namespace weft::runtime {

enum class Purpose : uint8_t {
  /// Opening a device, building for it, and trying it for the first time.
  Discovery,
  /// All other trials. They get only a part of the budget, so that many cheap ones cannot keep it
  /// from ever growing to the price of a device.
  Upkeep,
};

/// Thread-safe. Times are in nanoseconds.
class Budget {
public:
  static constexpr double Share = 0.04, UpkeepShare = 0.015;

  explicit Budget(int64_t Start) : Start(Start) {}

  /// Whether `Cost` fits into a run that lasts until `Horizon`.
  [[nodiscard]] bool affords(Purpose For, double Cost, double Horizon) const {
    const double Elapsed = Horizon - static_cast<double>(Start);
    if (For == Purpose::Upkeep && OnUpkeep.load(Relaxed) + Cost > UpkeepShare * Elapsed)
      return false;
    // A debt from a slow build must not hold a loop at a place that seems to have got worse.
    return Cost <= 0 || Spent.load(Relaxed) + Cost <= Share * Elapsed;
  }

  /// Charges `Cost` if it fits.
  bool claim(Purpose For, double Cost, double Horizon) {
    if (!affords(For, Cost, Horizon))
      return false;
    const int64_t Whole = static_cast<int64_t>(Cost);
    const int64_t Before = Spent.fetch_add(Whole, Relaxed);
    if (Whole > 0 && Before + Whole > Share * (Horizon - static_cast<double>(Start))) {
      Spent.fetch_sub(Whole, Relaxed);
      return false;
    }
    if (For == Purpose::Upkeep)
      OnUpkeep.fetch_add(Whole, Relaxed);
    return true;
  }

  /// A negative cost gives back a part of a claim.
  void charge(Purpose For, int64_t Cost) {
    Spent.fetch_add(Cost, Relaxed);
    if (For == Purpose::Upkeep)
      OnUpkeep.fetch_add(Cost, Relaxed);
  }

private:
  static constexpr std::memory_order Relaxed = std::memory_order_relaxed;

  int64_t Start;
  alignas(64) std::atomic<int64_t> Spent = 0;
  std::atomic<int64_t> OnUpkeep = 0;
};

} // namespace weft::runtime
