// Whether the CPU and devices should share a class's visits. That is a second contest, of the first
// one's leader against all of them together. While they lead, the first contest rests: sharing
// adapts to either side by itself.

#include <algorithm>

#include "placement/Explorer.h"

namespace weft::runtime {
namespace {

using State = Accelerators::State;

/// Sharing cannot shorten a visit of fewer nanoseconds.
constexpr double MinSharedVisit = 200e3;
/// A device that takes this many times the leader's time would only hold the others up.
constexpr double SlowestPartner = 8;
/// What a first trial is taken to cost, relative to the leader. Chunks keep it from being much
/// worse.
constexpr double UntriedCost = 1.25;

} // namespace

/// The device's cost relative to the leader, or 0 if it is no partner.
double Explorer::partnerCost(const Contest &Class, unsigned Device) const {
  const DeviceSet Alike = Twins[Device].load(std::memory_order_relaxed);
  if (Kernels[Device].State == State::Unusable || Alike == 0)
    return 0;
  const double Cost =
      Class.cost(FirstDevice + std::countr_zero(Alike)) / Class.cost(Class.leader());
  return Cost <= SlowestPartner ? Cost : 0;
}

DeviceSet Explorer::readyPartners(const Contest &Class) const {
  DeviceSet Ready = 0;
  for (unsigned Device = 0; Device < Kernels.size(); ++Device)
    if (partnerCost(Class, Device) > 0 && isReady(FirstDevice + Device))
      Ready |= DeviceSet{1} << Device;
  return Ready;
}

/// The speeds of the CPU and of `Devices`, relative to the leader's.
std::pair<double, double> Explorer::speeds(const Contest &Class, DeviceSet Devices) const {
  double OfDevices = 0;
  for (unsigned Device = 0; Device < Kernels.size(); ++Device)
    if (const double Cost = partnerCost(Class, Device); Cost > 0 && (Devices >> Device & 1) != 0)
      OfDevices += 1 / Cost;
  return {Class.rate() / Class.cpuRate(), OfDevices};
}

std::optional<double> Explorer::cpuShare(const Ticket &T) {
  const std::scoped_lock Guard(Lock);
  const auto [OfCpu, OfDevices] = speeds(*Classes[classOf(T.Size)], T.Device);
  return OfDevices > 0 ? std::optional(OfCpu / (OfCpu + OfDevices)) : std::nullopt;
}

/// Makes a partner ready, if one is not and that can be paid for.
std::optional<Explorer::Step> Explorer::setUpPartner(const Request &R, double Saves) {
  for (unsigned Device = 0; Device < Kernels.size() && !IsPreparing; ++Device) {
    const unsigned Place = FirstDevice + Device;
    if (partnerCost(R.Class, Device) > 0 && !isReady(Place) &&
        Kernels[Device].State != State::Building)
      return invest(R, Place, Saves);
  }
  return std::nullopt;
}

std::optional<Explorer::Step> Explorer::tryPairing(const Request &R, Contest &Pair, Step Trial) {
  const bool IsNew = Pair.cost(Trial.Place) == 0;
  Trial.Claimed = Pair.loss(Trial.Place, IsNew ? UntriedCost : Pair.cost(Trial.Place), R.Size);
  Trial.For = IsNew ? Purpose::Discovery : Purpose::Upkeep;
  if (!Pair.isOpen())
    return std::nullopt;
  if ((Pair.challenger() || Pair.isDue(Trial.Place, Trial.Claimed, R.Size)) &&
      World.Funds.claim(Trial.For, Trial.Claimed, R.Horizon))
    return Trial;
  Pair.callOffDuel();
  return std::nullopt;
}

std::optional<Explorer::Step> Explorer::stepTogether(const Request &R) {
  std::unique_ptr<Contest> &Pair = Pairings[R.ClassNumber];
  const auto [OfCpu, OfDevices] = speeds(R.Class, firstDevices(Kernels.size()));
  if (OfDevices == 0)
    Pair.reset();
  if (!Pair) {
    if (OfDevices == 0 || Margin * (OfCpu + OfDevices) <= 1 || R.time() < MinSharedVisit)
      return std::nullopt;
    Pair = std::make_unique<Contest>(Alone, Together + 1, R.Class.rate());
    Pair->noteLeader(R.Class.rate());
  }

  const double Cost = Pair->cost(Together);
  if (Cost < Margin)
    if (const std::optional<Step> Next = setUpPartner(R, Cost == 0 ? 0 : R.time() * (1 - Cost)))
      return Next;
  const DeviceSet Partners = readyPartners(R.Class);
  if (Partners == 0)
    return std::nullopt;
  if (Pair->favourite())
    Pair->crown(Together);
  if (Pair->leader() == Alone)
    return tryPairing(
        R, *Pair,
        {.Kind = Step::Trial, .Place = Together, .IsPairing = true, .Partners = Partners});
  const Step Lead{.Place = Together, .IsPairing = true, .Partners = Partners};
  if (Pair->samples() < 2)
    return Lead;
  return tryPairing(R, *Pair, {.Kind = Step::Trial, .Place = Alone, .IsPairing = true})
      .value_or(Lead);
}

void Explorer::finishPairing(const Ticket &T, double Own, double Time, int64_t End) {
  const unsigned Number = classOf(T.Size), Place = T.Where == abi::Place::Corun ? Together : Alone;
  const auto Size = static_cast<double>(T.Size);
  Contest *Pair = Pairings[Number].get();
  if (T.IsTrial)
    chargeTrial(T, Pair ? Own - (Pair->rate() * Size) : 0);
  if (!Pair)
    return;
  if (T.IsTrial)
    Pair->noteTrial(Place, Time / Size, Size);
  else if (Place == Pair->leader())
    Pair->noteLeader(Time / Size);
  if (Place == Pair->leader())
    noteBusy(T, Time, End);
}

} // namespace weft::runtime
