// Commands stay in order because they are under way in one place at a time: on the driver's queue,
// with the proxy, or in mailboxes. A download that cannot follow there is put off until the wait.

#include "strategy/Router.h"

#include <cstring>
#include <utility>

#include "Process.h"
#include "strategy/Routes.h"

namespace weft::runtime {
namespace {

class Router final : public Queue {
public:
  explicit Router(Device &Target) : Target(Target), Own(Target.newQueue()) {
    constexpr unsigned GroupsApart = 5;
    static std::atomic<unsigned> Made;
    Turn = GroupsApart * Made++;
  }

  std::unique_ptr<Buffer> allocate(uint64_t Bytes) override { return Own->allocate(Bytes); }
  std::unique_ptr<Buffer> share(void *Start, uint64_t Bytes, bool Writable) override {
    return Own->share(Start, Bytes, Writable);
  }

  void publish(Buffer &Shared) override {
    if (!Shared.IsCoherent)
      ownQueue(Busy::Writing).publish(Shared);
  }

  void upload(Buffer &To, uint64_t Offset, const void *From, uint64_t Bytes) override {
    if (!To.View)
      return ownQueue(Busy::Uploading).upload(To, Offset, From, Bytes);
    if (OnOwn == Busy::Writing || isAway())
      settle();
    std::memcpy(To.View + Offset, From, Bytes);
  }

  void download(void *To, const Buffer &From, uint64_t Offset, uint64_t Bytes) override {
    if (From.View || isAway())
      PutOff.push_back({To, &From, Offset, Bytes});
    else
      ownQueue(Busy::Writing).download(To, From, Offset, Bytes);
  }

  void copy(Buffer &To, uint64_t ToOffset, const Buffer &From, uint64_t FromOffset,
            uint64_t Bytes) override {
    if (!To.View || !From.View)
      return ownQueue(Busy::Writing).copy(To, ToOffset, From, FromOffset, Bytes);
    settle();
    std::memmove(To.View + ToOffset, From.View + FromOffset, Bytes);
  }

  void run(const Program &Code, uint64_t Items, std::span<const Argument> Arguments) override {
    if (Items == 0)
      return;
    const auto &Ways = static_cast<const Routes &>(Code);
    const Strategy Which = Ways.choose(Items);
    const int64_t Start = Ways.isTimed(Items) ? now() : 0;
    if (Which != Strategy::Queue)
      settle();
    if (Which == Strategy::Resident && Ways.canReside(Arguments)) {
      Ways.Home.post(Ways.Code, Items, Arguments, Turn, Claims);
      Resident = &Ways.Home;
    } else if (Which == Strategy::Proxy) {
      Issuer = Issuer ? Issuer : &Proxy::of(Target);
      Aloft = &Issuer->launch(Ways.ForProxy, Items, Arguments);
    } else {
      ownQueue(Busy::Writing).run(*Ways.Plain, ((Items - 1) / Ways.PointsPerItem) + 1, Arguments);
    }
    if (Start != 0)
      Timed = {&Ways, Which, now() - Start};
  }

  void flush() override { Own->flush(); }

  void wait() override {
    const Timing Launch = std::exchange(Timed, {});
    const int64_t Start = Launch.Of ? now() : 0;
    settle();
    if (Launch.Of)
      Launch.Of->report(Launch.Chosen, Launch.Nanoseconds + (now() - Start));
  }

private:
  enum class Busy : uint8_t { No, Uploading, Writing };

  struct Download {
    void *To;
    const Buffer *From;
    uint64_t Offset, Bytes;
  };

  /// What the thread has spent on a launch so far. What it does until it waits does not count.
  struct Timing {
    const Routes *Of;
    Strategy Chosen;
    int64_t Nanoseconds;
  };

  [[nodiscard]] bool isAway() const { return Resident || Aloft || !PutOff.empty(); }

  Queue &ownQueue(Busy With) {
    if (isAway())
      settle();
    OnOwn = std::max(OnOwn, With);
    return *Own;
  }

  void waitForOwn() {
    if (std::exchange(OnOwn, Busy::No) != Busy::No)
      Own->wait();
  }

  void settle() {
    try {
      if (Resident)
        std::exchange(Resident, nullptr)->wait(Claims);
      if (Aloft)
        std::exchange(Aloft, nullptr)->wait();
      waitForOwn();
      for (const auto &[To, From, Offset, Bytes] : PutOff)
        if (From->View) {
          std::memcpy(To, From->View + Offset, Bytes);
        } else {
          OnOwn = Busy::Writing;
          Own->download(To, *From, Offset, Bytes);
        }
      waitForOwn();
    } catch (...) {
      forget();
      throw;
    }
    forget();
  }

  void forget() {
    Claims.clear();
    PutOff.clear();
  }

  Device &Target;
  const std::unique_ptr<Queue> Own;
  Busy OnOwn = Busy::No;
  Proxy *Issuer = nullptr;
  Flight *Aloft = nullptr;
  Residence *Resident = nullptr;
  std::vector<Residence::Claim> Claims;
  unsigned Turn;
  std::vector<Download> PutOff;
  Timing Timed{};
};

} // namespace

std::unique_ptr<Queue> newRouter(Device &Target) { return std::make_unique<Router>(Target); }

} // namespace weft::runtime
