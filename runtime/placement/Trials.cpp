// What a timed visit is spent on: the leader, a trial of another place, or making a device ready.

#include <algorithm>
#include <cmath>

#include "placement/Audition.h"
#include "placement/Explorer.h"

namespace weft::runtime {
namespace {

using State = Accelerators::State;

/// No launch is quicker than a visit of so many nanoseconds.
constexpr double MinDeviceVisit = 20e3;
/// Finding no driver is quick, but one may have been installed since.
constexpr double MinEmptyOpenTime = 50e6;
/// The drivers are opened only to see what has changed if this many times the price is to spare.
constexpr double Curiosity = 4;
/// A device is made ready only for a site that has taken, or is known to save, this many times the
/// price.
constexpr double Payback = 2;
/// Lanes may gain this many times more than the cost model says.
constexpr double GainError = 2;

} // namespace

Explorer::Step Explorer::nextStep(const Request &R) {
  if (!Site.HasPart || !R.MayUseDevice || !allowsSharing(R.Meeting, R.Class.leader()))
    return stepAlone(R);
  const Contest *Pair = Pairings[R.ClassNumber].get();
  const bool Shares = Pair && Pair->leader() == Together;
  const Step Own = Shares ? Step{} : stepAlone(R);
  const bool IsFree = Own.Kind == Step::Lead && (Shares || !R.Class.challenger());
  return IsFree ? stepTogether(R).value_or(Own) : Own;
}

Explorer::Step Explorer::stepAlone(const Request &R) {
  Contest &Class = R.Class;
  const bool WantsDevice = R.MayUseDevice && !IsPreparing;
  if (WantsDevice && Class.favourite())
    return promoteFavourite(R).value_or(Step{});
  if (WantsDevice && Class.leader() >= FirstDevice)
    if (const std::optional<Step> Next = setUpTwin(R))
      return *Next;
  if (!Class.isOpen())
    return {};

  const bool SuitsDevice = WantsDevice && Class.cpuRate() * R.Size >= MinDeviceVisit;
  const auto Try = [&](unsigned Place) -> std::optional<Step> {
    if (Place < FirstDevice)
      return tryOnCpu(R, Place);
    return SuitsDevice ? tryDevice(R, Place) : std::nullopt;
  };
  if (const std::optional<unsigned> Challenger = Class.challenger()) {
    if (const std::optional<Step> Next = Try(*Challenger))
      return *Next;
    Class.callOffDuel();
  }
  // Lanes before the original loop, and both only after the devices.
  for (unsigned Place = FirstDevice + Kernels.size(); Place-- > 0;)
    if (Place != Class.leader())
      if (const std::optional<Step> Next = Try(Place))
        return *Next;
  return SuitsDevice ? lookForDevices(R).value_or(Step{}) : Step{};
}

std::optional<Explorer::Step> Explorer::promoteFavourite(const Request &R) {
  const unsigned Place = *R.Class.favourite();
  if (isReady(Place)) {
    R.Class.crown(Place);
    return std::nullopt;
  }
  if (Kernels[Place - FirstDevice].State == State::Building)
    return std::nullopt;
  return invest(R, Place, R.time() * (1 - R.Class.cost(Place) / R.Class.cost(R.Class.leader())));
}

/// The next step towards a ready device. It needs no funds if the device is known to pay for it.
std::optional<Explorer::Step> Explorer::invest(const Request &R, unsigned Place, double SavesNow) {
  if (std::max(PastSaving, SavesNow) < Payback * (openPrice() + buildPrice(Place)))
    return setUp(R, Place, 0, Purpose::Discovery);
  Step Next = setUpStep(Place);
  Next.IsInvestment = true;
  return Next;
}

/// Makes the thread's own twin of the leader ready.
std::optional<Explorer::Step> Explorer::setUpTwin(const Request &R) {
  const unsigned Twin = twinFor(R.Class.leader() - FirstDevice, R.Meeting);
  const unsigned Place = FirstDevice + Twin;
  if (Kernels[Twin].State != State::Unbuilt && Kernels[Twin].State != State::OnDisk)
    return std::nullopt;
  // Until then, each visit would pull the stay's data away from the other sites.
  const bool HoldsData = R.Meeting && R.Meeting->device() == Twin;
  if (!HoldsData && std::max(PastSaving, Saving) < Payback * buildPrice(Place) * Kernels.size())
    return setUp(R, Place, 0, Purpose::Discovery);
  Step Next = setUpStep(Place);
  Next.IsInvestment = true;
  return Next;
}

std::optional<Explorer::Step> Explorer::tryOnCpu(const Request &R, unsigned Place) {
  if ((Place == LanesPlace && !Site.has(abi::HasLanes)) || R.Class.samples() < 2)
    return std::nullopt;
  const double Cost = likelyCost(R, Place).value_or(GainError * std::max(Site.LaneGain, 1.0));
  const double Price = R.Class.loss(Place, Cost, R.Size);
  const bool IsDue = R.Class.challenger() == Place || R.Class.isDue(Place, Price, R.Size);
  if (!IsDue || !World.Funds.claim(Purpose::Upkeep, Price, R.Horizon))
    return std::nullopt;
  return Step{.Kind = Step::Trial, .Place = Place, .For = Purpose::Upkeep, .Claimed = Price};
}

std::optional<Explorer::Step> Explorer::tryDevice(const Request &R, unsigned Place) {
  const State Now = Kernels[Place - FirstDevice].State;
  if (Now == State::Unusable || Now == State::Building || !contends(Place - FirstDevice))
    return std::nullopt;
  const bool IsNew = R.Class.cost(Place) == 0;
  const double Loss = R.Class.loss(Place, likelyCost(R, Place).value_or(WorstDeviceCost), R.Size);
  const double Rehearsed = std::max(Audition::price(R.Points, R.time()), R.Class.AuditionPrice);
  const bool IsTentative = !Site.has(abi::CommitsEarly) && Rehearsed < Loss;
  const double Price = IsTentative ? Rehearsed : Loss;
  const double SetUpPrice = isReady(Place) ? 0 : openPrice() + buildPrice(Place);
  if (R.Class.challenger() != Place && !R.Class.isDue(Place, SetUpPrice + Price, R.Size))
    return std::nullopt;

  const Purpose For = IsNew || Loss == 0 ? Purpose::Discovery : Purpose::Upkeep;
  if (!isReady(Place))
    return setUp(R, Place, Price, For);
  if (Price < 2 * Kernels[Place - FirstDevice].Promised)
    World.Funds.charge(For, static_cast<int64_t>(Price));
  else if (!World.Funds.claim(For, Price, R.Horizon))
    return std::nullopt;
  return Step{Step::Trial, Place, For, Price, IsTentative};
}

/// Opens the drivers to learn what there is, where no device is known or none is worth building
/// for.
std::optional<Explorer::Step> Explorer::lookForDevices(const Request &R) {
  const double Price = openPrice();
  if (AreDevicesOpen || R.AtStake < Payback * Price ||
      !World.Funds.affords(Purpose::Discovery, Machine ? Curiosity * Price : Price, R.Horizon) ||
      !World.Funds.claim(Purpose::Discovery, Price, R.Horizon))
    return std::nullopt;
  return Step{.Kind = Step::Open, .For = Purpose::Discovery, .Claimed = Price};
}

/// The next step towards a ready device, if all steps and the trial after them can be paid for.
std::optional<Explorer::Step> Explorer::setUp(const Request &R, unsigned Place, double TrialPrice,
                                              Purpose For) {
  const double Price = openPrice() + buildPrice(Place);
  if (R.AtStake < Payback * Price || !World.Funds.affords(For, Price + TrialPrice, R.Horizon))
    return std::nullopt;
  Step Next = setUpStep(Place);
  Next.For = For;
  Next.Promised = TrialPrice;
  Next.Claimed = AreDevicesOpen ? buildPrice(Place) : openPrice();
  return World.Funds.claim(For, Next.Claimed, R.Horizon) ? std::optional(Next) : std::nullopt;
}

Explorer::Step Explorer::setUpStep(unsigned Place) const {
  return {.Kind = AreDevicesOpen ? Step::Build : Step::Open, .Place = Place};
}

double Explorer::openPrice() const {
  if (AreDevicesOpen)
    return 0;
  if (!Machine)
    return MachineMemo::UntimedOpen;
  return std::max<double>(Machine->OpenTime, Machine->Devices.empty() ? MinEmptyOpenTime : 0);
}

double Explorer::buildPrice(unsigned Place) const {
  const MachineMemo::Device &Known = Machine->Devices[Place - FirstDevice];
  const bool IsCached =
      Kernels[Place - FirstDevice].State != State::Unbuilt || hasReadyTwin(Place - FirstDevice);
  return IsCached ? Known.LoadTime : Known.BuildTime;
}

/// The place's cost in this class, or else no less than the nearest class suggests.
std::optional<double> Explorer::likelyCost(const Request &R, unsigned Place) const {
  for (int Distance = 0; Distance < static_cast<int>(SizeClasses); ++Distance)
    for (const int Signed : {-Distance, Distance}) {
      const unsigned Other = R.ClassNumber + Signed;
      if (Other >= SizeClasses || !Classes[Other] || Classes[Other]->cost(Place) == 0)
        continue;
      // At worst a device's time is all fixed, and no shorter for less work.
      const int Doublings = Place >= FirstDevice ? std::max(Signed, 0) : 0;
      return std::ldexp(Classes[Other]->cost(Place), Doublings);
    }
  return std::nullopt;
}

bool Explorer::isReady(unsigned Place) const {
  return AreDevicesOpen && Kernels[Place - FirstDevice].State == State::Ready;
}

} // namespace weft::runtime
