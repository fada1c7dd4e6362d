#include "strategy/Proxy.h"

#include <algorithm>
#include <map>
#include <utility>

#include "Nesting.h"
#include "device/HostState.h"
#include "strategy/Waiting.h"

namespace weft::runtime {

/// Lives on its poster's stack until it is answered.
struct Proxy::Request {
  Mergeable &Kernel;
  uint64_t Items;
  std::span<const Argument> Arguments;
  Request *Earlier = nullptr;
  Flight *Result = nullptr;
  std::exception_ptr Refusal = nullptr;
  std::atomic<bool> IsAnswered = false;
};

void Flight::wait() {
  std::exception_ptr Outcome;
  {
    const std::scoped_lock Hold(Lock);
    try {
      if (!std::exchange(HasLanded, true))
        Commands->wait();
    } catch (...) {
      Failure = std::current_exception();
    }
    Outcome = Failure;
  }
  --Passengers;
  if (Outcome)
    std::rethrow_exception(Outcome);
}

Proxy::Proxy(Device &Target) : Target(Target) {
  const SetupScope Scope;
  std::thread(&Proxy::work, this).detach();
}

Proxy &Proxy::of(Device &Target) {
  static std::mutex Lock;
  static auto &All = *new std::map<Device *, Proxy *>;
  const std::scoped_lock Hold(Lock);
  Proxy *&Own = All[&Target];
  if (!Own)
    Own = new Proxy(Target);
  return *Own;
}

Flight &Proxy::launch(Mergeable &Kernel, uint64_t Items, std::span<const Argument> Arguments) {
  Request Own{Kernel, Items, Arguments, Latest.load()};
  while (!Latest.compare_exchange_weak(Own.Earlier, &Own)) {
  }
  Latest.notify_one();
  waitUntil([&] { return Own.IsAnswered.load(); });
  if (Own.Refusal)
    std::rethrow_exception(Own.Refusal);
  return *Own.Result;
}

/// Oldest first. The next request is usually near, and a thread takes long to wake.
std::vector<Proxy::Request *> Proxy::takeRequests() {
  constexpr unsigned Yields = 200;
  for (unsigned Round = 0; Round < Yields && !Latest.load(); ++Round)
    std::this_thread::yield();
  Latest.wait(nullptr);
  std::vector<Request *> All;
  for (Request *Each = Latest.exchange(nullptr); Each; Each = Each->Earlier)
    All.push_back(Each);
  std::ranges::reverse(All);
  return All;
}

Flight &Proxy::freeFlight() {
  for (const std::unique_ptr<Flight> &Each : Flights)
    if (Each->Passengers == 0)
      return *Each;
  auto New = std::make_unique<Flight>();
  New->Commands = Target.newQueue();
  return *Flights.emplace_back(std::move(New));
}

void Proxy::issue(std::span<Request *const> Together) {
  const Request &First = *Together.front();
  Flight *Next = nullptr;
  std::exception_ptr Refusal;
  try {
    Next = &freeFlight();
    if (Together.size() == 1) {
      Next->Commands->run(*First.Kernel.Plain, First.Items, First.Arguments);
    } else {
      std::vector<Argument> Arguments;
      uint64_t Items = 0;
      for (size_t Place = 0; Place < First.Kernel.Room; ++Place) {
        const bool IsTaken = Place < Together.size();
        const Request &Each = IsTaken ? *Together[Place] : First;
        Items += Arguments.emplace_back(Argument{.Value = IsTaken ? Each.Items : 0}).Value;
        Arguments.insert(Arguments.end(), Each.Arguments.begin(), Each.Arguments.end());
      }
      Next->Commands->run(*First.Kernel.Merged, Items, Arguments);
    }
    Next->HasLanded = false;
    Next->Failure = nullptr;
    Next->Passengers = Together.size();
  } catch (...) {
    Refusal = std::current_exception();
  }
  for (Request *Each : Together) {
    Each->Result = Next;
    Each->Refusal = Refusal;
    Each->IsAnswered = true;
  }
}

void Proxy::work() {
  const Nesting Always;
  while (true)
    for (std::vector<Request *> Waiting = takeRequests(); !Waiting.empty();) {
      Mergeable &Kernel = Waiting.front()->Kernel;
      const size_t Room = Kernel.Merged ? Kernel.Room : 1;
      std::vector<Request *> Together, Later;
      for (Request *Each : Waiting) {
        const bool IsAlike = &Each->Kernel == &Kernel;
        if (IsAlike && Room == 1 && !Together.empty())
          Kernel.IsWanted = true;
        (IsAlike && Together.size() < Room ? Together : Later).push_back(Each);
      }
      issue(Together);
      Waiting = std::move(Later);
    }
}

} // namespace weft::runtime
