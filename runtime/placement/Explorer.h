// Placement by measurement, for one site.
//
// Visits fall into classes by the power of two below their size, and each class holds a Contest.
// Its verdict is published in one word, which is all that most visits read. The few that are timed
// come here, where they may be turned into a trial of another place, or be held up to open the
// drivers or build the kernel. Whatever that may lose is claimed from the budget beforehand, and
// settled afterwards.
//
// Devices with one identity are twins. Only the first contends, and while it leads, threads spread
// over all of them.

#pragma once

#include <array>
#include <bit>
#include <mutex>

#include "node/Spread.h"
#include "placement/Contest.h"
#include "placement/Environment.h"

namespace weft::runtime {

/// Fewer points cannot keep a device busy.
constexpr int64_t MinDevicePoints = 64;

/// What is kept of an abi::Site.
struct SiteFacts {
  uint64_t Identity;
  uint32_t Flags;
  /// Whether it has a kernel, and one that the host can run a part of.
  bool HasKernel, HasPart;
  /// The cost model's nanoseconds a unit of size at the default place.
  double Rate;
  double LaneGain;

  explicit SiteFacts(const abi::Site &S);
  [[nodiscard]] bool has(abi::SiteFlag Flag) const { return (Flags & Flag) != 0; }
  [[nodiscard]] unsigned home() const { return has(abi::HasLanes) ? LanesPlace : ScalarPlace; }
};

/// A ticket that is not timed.
inline Ticket ticketFor(unsigned Place, int64_t Size) {
  Ticket T{};
  T.Size = Size;
  T.Where = Place == ScalarPlace ? abi::Place::Scalar : abi::Place::Lanes;
  if (Place >= FirstDevice) {
    T.Where = abi::Place::Device;
    T.Device = T.Contender = Place - FirstDevice;
  }
  return T;
}

inline Ticket ticketToShare(DeviceSet Partners, int64_t Size) {
  Ticket T{};
  T.Size = Size;
  T.Where = abi::Place::Corun;
  T.Device = static_cast<uint16_t>(Partners);
  return T;
}

inline unsigned classOf(int64_t Size) { return std::bit_width(static_cast<uint64_t>(Size)) - 1; }

/// Sharing a visit would take a stay's data off its device, and other loops would pay for that.
inline bool allowsSharing(const Venue *Meeting, unsigned Leader) {
  return !Meeting || Leader < FirstDevice;
}

/// Thread-safe. Its lock is not held while a driver or a loop runs, and choose() never waits for it
/// unless it has been to a driver.
class Explorer {
public:
  Explorer(const SiteFacts &Site, Accelerators &Devices, Environment &World)
      : Site(Site), Devices(Devices), World(World) {}

  /// `Size` is positive. `Self` lets the history outlive the site.
  Ticket choose(int64_t Size, int64_t Points, bool MayUseDevice, Venue *Meeting,
                const std::shared_ptr<Explorer> &Self);
  bool audition(Ticket &T, int64_t Points, const Rehearsal &Rehearse, uint64_t Bytes);
  void finish(const Ticket &T, int64_t Excused);
  std::optional<double> cpuShare(const Ticket &T);

  /// Whether it has turned out that the site has only one place.
  [[nodiscard]] bool hasNoChoice() const { return HasNoChoice.load(std::memory_order_relaxed); }

private:
  struct alignas(8) Verdict {
    uint8_t Leader = 0, OnCpu = 0;
    /// One visit in 2 to this power is timed.
    uint8_t Rarity = 0;
    bool IsKnown = false;
    /// The devices that share visits with the CPU, if that beats the leader.
    uint32_t Partners = 0;

    [[nodiscard]] Ticket ticket(int64_t Size) const {
      return Partners != 0 ? ticketToShare(Partners, Size) : ticketFor(Leader, Size);
    }
    bool operator==(const Verdict &) const = default;
  };
  struct Kernel {
    uint64_t Identity = 0;
    /// Before the drivers are open, as it was in an earlier run.
    Accelerators::State State = Accelerators::State::Unbuilt;
    bool HasRun = false, WasCached = false;
    double BuildTook = 0;
    /// The price of the trial that the kernel was built for. A build that overdrew the budget would
    /// be wasted if that trial had to wait.
    double Promised = 0;
  };
  struct Request {
    Contest &Class;
    unsigned ClassNumber;
    double Size;
    int64_t Points;
    bool MayUseDevice;
    const Venue *Meeting;
    /// When this visit is expected to end.
    double Horizon;
    /// The time that a device could have shortened, this visit included.
    double AtStake;

    [[nodiscard]] double time() const { return Class.rate() * Size; }
  };
  struct Step {
    enum : uint8_t { Lead, Trial, Open, Build } Kind = Lead;
    unsigned Place = 0;
    Purpose For = Purpose::Upkeep;
    double Claimed = 0;
    bool IsTentative = false;
    /// Known to pay for itself, and so no exploration.
    bool IsInvestment = false;
    double Promised = 0;
    /// Whether `Place` is one of the class's pairing, and who is then together.
    bool IsPairing = false;
    DeviceSet Partners = 0;
  };

  // Explorer.cpp
  Ticket chooseTimed(int64_t Size, int64_t Points, bool MayUseDevice, const Venue *Meeting,
                     Verdict Last, const std::shared_ptr<Explorer> &Self);
  Ticket issue(const Step &Next, const Request &R, int64_t Size);
  void prepare(const Step &Next, std::unique_lock<std::mutex> &Guard);
  void noteFirstRun(unsigned Device, double Extra);
  void chargeTrial(const Ticket &T, double Lost);
  void noteBusy(const Ticket &T, double Time, int64_t End);
  void publish(unsigned Class, double Size);
  void recall(const std::shared_ptr<Explorer> &Self);
  std::optional<SiteMemo> memo();
  void updateDevices();
  Contest &contest(unsigned Class);

  // Trials.cpp
  Step nextStep(const Request &R);
  Step stepAlone(const Request &R);
  std::optional<Step> invest(const Request &R, unsigned Place, double SavesNow);
  std::optional<Step> promoteFavourite(const Request &R);
  std::optional<Step> setUpTwin(const Request &R);
  std::optional<Step> tryOnCpu(const Request &R, unsigned Place);
  std::optional<Step> tryDevice(const Request &R, unsigned Place);
  std::optional<Step> lookForDevices(const Request &R);
  std::optional<Step> setUp(const Request &R, unsigned Place, double TrialPrice, Purpose For);
  [[nodiscard]] Step setUpStep(unsigned Place) const;
  [[nodiscard]] double openPrice() const;
  [[nodiscard]] double buildPrice(unsigned Place) const;
  [[nodiscard]] std::optional<double> likelyCost(const Request &R, unsigned Place) const;
  [[nodiscard]] bool isReady(unsigned Place) const;

  // Pairing.cpp
  std::optional<Step> stepTogether(const Request &R);
  std::optional<Step> tryPairing(const Request &R, Contest &Pair, Step Trial);
  std::optional<Step> setUpPartner(const Request &R, double Saves);
  void finishPairing(const Ticket &T, double Own, double Time, int64_t End);
  [[nodiscard]] double partnerCost(const Contest &Class, unsigned Device) const;
  [[nodiscard]] DeviceSet readyPartners(const Contest &Class) const;
  [[nodiscard]] std::pair<double, double> speeds(const Contest &Class, DeviceSet Devices) const;

  // Twins.cpp
  void findTwins();
  [[nodiscard]] bool contends(unsigned Device) const;
  [[nodiscard]] bool hasReadyTwin(unsigned Device) const;
  [[nodiscard]] unsigned twinFor(unsigned Contender, const Venue *Meeting) const;
  Ticket spread(Ticket T, Venue *Meeting);

  const SiteFacts Site;
  Accelerators &Devices;
  Environment &World;
  std::array<std::atomic<Verdict>, SizeClasses> Verdicts{};
  /// For each device, the usable ones that are like it, itself included.
  std::array<std::atomic<DeviceSet>, MaxDevices> Twins{};
  std::atomic<bool> HasNoChoice = false;

  // A line apart from what visits that are not timed read.
  alignas(128) std::mutex Lock;
  std::array<std::unique_ptr<Contest>, SizeClasses> Classes, Pairings;
  std::vector<Kernel> Kernels;
  std::optional<MachineMemo> Machine;
  unsigned Generation = 0;
  bool IsEnrolled = false, AreDevicesOpen = false, IsPreparing = false;
  /// The time in which at least one thread was in the loop.
  double Busy = 0;
  int64_t LastFinish = 0;
  double Saving = 0, PastSaving = 0;
};

} // namespace weft::runtime
