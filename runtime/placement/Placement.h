// Chooses where a site's loop runs: as `WEFT_PLACE` says, or else by measuring.

#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>

#include "Abi.h"
#include "Process.h"
#include "device/Venue.h"

namespace weft::runtime {

/// Further ones are not measured, and do not co-run.
constexpr unsigned MaxDevices = 16;

/// The devices, as one site sees them. Numbers are positions in chosenDevices().
class Accelerators {
public:
  virtual ~Accelerators() = default;

  /// Whether count() would return at once.
  [[nodiscard]] virtual bool areOpen() const = 0;
  /// Opens the drivers if need be.
  virtual unsigned count() = 0;
  /// Stays the same across runs for the same device and driver.
  virtual uint64_t identity(unsigned Device) = 0;
  /// Compilers for CPUs are expected to be slower, until one has been timed.
  virtual bool isCpu(unsigned /*Device*/) { return true; }

  enum class State : uint8_t { Unbuilt, OnDisk, Building, Ready, Unusable };
  virtual State state(unsigned Device) = 0;
  /// Builds the site's kernel, or waits for the thread that does. Returns whether it is Ready.
  virtual bool build(unsigned Device) = 0;
};

/// What a launch took, in nanoseconds.
struct Timing {
  /// Moving memory, which costs the same for any number of points.
  int64_t Transfers;
  int64_t Kernel;
};

/// Runs the first `Points` points on the ticket's device and throws their effects away. Nothing if
/// that failed.
using Rehearsal = std::function<std::optional<Timing>(int64_t Points)>;

/// The choice for one visit. Trivially copyable, and at most 48 bytes.
struct Ticket {
  abi::Place Where;
  /// For Corun, a bit for each device.
  uint16_t Device;
  /// Whether finish() must be called.
  bool IsTimed;
  /// Whether audition() must agree before the device runs the loop.
  bool IsTentative;
  int64_t Size, Start;

  // The rest is the Placer's own.

  /// What the budget has set aside for this visit.
  int64_t Claimed;
  /// What the thread had spent on exploring at `Start`.
  int64_t Explored;
  /// This visit stands for that many, of which the others are not timed.
  uint32_t Weight;
  bool IsTrial, IsDiscovery, IsPairing;
  /// The device whose place in the contest this visit counts for: `Device`, or one like it.
  uint8_t Contender;
};

class Environment;

/// One for each site. All members are thread-safe, and none holds a lock that other sites need.
class Placer {
public:
  /// Copies what it needs from `S`. `Devices` outlives it.
  Placer(const abi::Site &S, Accelerators &Devices);
  /// The same with another clock, other settings and a budget of its own.
  Placer(const abi::Site &S, Accelerators &Devices, Environment &World);
  ~Placer();

  /// Visits below this size need not be placed.
  [[nodiscard]] int64_t minSize() const;

  /// A device is chosen only if `MayUseDevice` and its kernel is Ready. `Meeting` is that of the
  /// thread's stay, if it is in one.
  Ticket choose(int64_t Size, int64_t Points, bool MayUseDevice, Venue *Meeting = nullptr);
  /// Whether to go on with the device. If not, the ticket has become one for the CPU.
  /// `Bytes` is about what each rehearsal has to copy.
  bool audition(Ticket &T, int64_t Points, const Rehearsal &Rehearse, uint64_t Bytes = 0);
  /// For a ticket to co-run: the CPU's share by the times of each place alone, if those are known.
  std::optional<double> cpuShare(const Ticket &T);
  /// `Excused` nanoseconds were a cost that later visits will not have.
  void finish(const Ticket &T, int64_t Excused);

private:
  struct Implementation;
  std::unique_ptr<Implementation> Self;
};

} // namespace weft::runtime
