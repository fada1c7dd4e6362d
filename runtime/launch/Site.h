// What the runtime keeps for each site and each visit.

#pragma once

#include <atomic>
#include <mutex>
#include <set>

#include "corun/Balance.h"
#include "device/Device.h"
#include "placement/Placement.h"
#include "strategy/Residence.h"
#include "trace/Record.h"

namespace weft::runtime {

class Shapes;
class Stay;

/// Lives as long as the process. The site itself may be unloaded, so it is used only in its visits.
class SiteState final : public Accelerators {
public:
  SiteState(abi::Site &Record, abi::Module &Home);

  [[nodiscard]] bool areOpen() const override;
  unsigned count() override;
  uint64_t identity(unsigned Number) override;
  bool isCpu(unsigned Number) override;
  State state(unsigned Number) override;
  bool build(unsigned Number) override;

  /// These need a kernel that is Ready.
  [[nodiscard]] const Program &program(unsigned Number) { return *slot(Number).Code; }
  Shapes &shapes(unsigned Number);
  void giveUpOn(unsigned Number) { slot(Number).Now = State::Unusable; }

  /// Says why the loop runs on the CPU after all, once for each reason.
  void fallBack(std::string_view Reason);

  /// Notes whether a launch in a stay had to send data. Returns whether it did, and the site's
  /// earlier data served so many launches that the cost should not count against the device.
  bool isUploadOneOff(bool HasSent);

  /// Tells the generated code which visits to report.
  void publishMinSize();

  abi::Site &Record;
  abi::Module &Home;
  /// Null unless something is recorded.
  Account *const Figures;
  Placer Choice;
  /// For co-running: 0 is the host, and the devices follow.
  Balance Workers;

private:
  struct Slot {
    std::atomic<State> Now = State::Unbuilt;
    std::once_flag Looked;
    std::mutex Building;
    std::unique_ptr<Program> Code;
    std::once_flag Shaped;
    std::shared_ptr<Shapes> Variants;
    /// Only that of a module's first site is used.
    std::once_flag Housed;
    std::unique_ptr<Residence> House;
  };
  Slot &slot(unsigned Number);
  Residence &residence(unsigned Number);

  static constexpr unsigned ManyLaunches = 8;
  std::atomic<unsigned> SinceUpload = ManyLaunches;
  std::once_flag Counted;
  std::unique_ptr<Slot[]> Slots;
  std::mutex Explaining;
  std::set<std::string> Explained;
};

/// The runtime's part of an abi::Visit. Only `Bracketed` is set if Enter was not called.
struct VisitState {
  struct Scratch {
    Scratch *Earlier;
  };

  SiteState *Of;
  Ticket Choice;
  int64_t Count, Points, OnDevice, Start, Excused;
  Scratch *Latest;
  /// The stay in which the visit is at work on the host.
  Stay *Bracketed;
  bool HasAskedToLaunch = false, IsPending = false;

  /// Memory, aligned to 64, until release(). Null if there is not enough.
  void *scratch(uint64_t Bytes);
  void release();
};

inline VisitState &stateOf(abi::Visit &V) {
  static_assert(sizeof(VisitState) <= sizeof(V.Private));
  return *reinterpret_cast<VisitState *>(V.Private);
}

} // namespace weft::runtime
