#include "placement/Explorer.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <utility>

#include "placement/Audition.h"

namespace weft::runtime {
namespace {

using State = Accelerators::State;

constexpr double CyclesPerNanosecond = 3;
/// A thread times about one visit in this many nanoseconds of a class.
constexpr double SampleInterval = 200e3;
constexpr int MaxRarity = 10;
/// A site that took less is not worth a file.
constexpr double WorthRemembering = 20e6;
constexpr int MaxBorrowDistance = 3;

struct ThreadState {
  /// Random, since a count could fall in step with the program's own pattern of visits.
  uint64_t Dice = 0;
  /// Nanoseconds lost to exploring, which the timing of a loop further out must leave out.
  int64_t Explored = 0;
  /// While a loop further out is trying its original form: the time that it has taken so far. The
  /// loops inside run only in such trials, and would never seem to be worth a device.
  double OuterBusy = 0;
};
thread_local ThreadState ThisThread;

bool isSampled(unsigned Rarity) {
  uint64_t &Dice = ThisThread.Dice;
  Dice = Dice * 6364136223846793005 + 1442695040888963407;
  return (Dice >> (64 - MaxRarity) & ((1U << Rarity) - 1)) == 0;
}

unsigned placeOf(const Ticket &T) {
  if (T.Where == abi::Place::Device)
    return FirstDevice + T.Contender;
  return T.Where == abi::Place::Lanes ? LanesPlace : ScalarPlace;
}

Purpose purposeOf(const Ticket &T) { return T.IsDiscovery ? Purpose::Discovery : Purpose::Upkeep; }

double positiveOr(float Value, double Otherwise) {
  return std::isnormal(Value) && Value > 0 ? Value : Otherwise;
}

/// Files and drivers set `errno`, and the program may be about to read it.
struct KeepErrno {
  int Saved = errno;
  ~KeepErrno() { errno = Saved; }
};

} // namespace

SiteFacts::SiteFacts(const abi::Site &S)
    : Identity(S.Identity), Flags(S.Flags), HasKernel(S.Code != nullptr),
      HasPart(S.Code && S.Code->OnHost), Rate(positiveOr(S.Cycles, 1) / CyclesPerNanosecond),
      LaneGain(has(abi::HasLanes) ? positiveOr(S.LaneGain, 1) : 1) {
  Rate /= LaneGain;
}

Ticket Explorer::choose(int64_t Size, int64_t Points, bool MayUseDevice, Venue *Meeting,
                        const std::shared_ptr<Explorer> &Self) {
  Verdict Last = Verdicts[classOf(Size)].load(std::memory_order_relaxed);
  if (!Last.IsKnown)
    Last.Leader = Last.OnCpu = Site.home();
  if (World.isForked())
    return ticketFor(Last.OnCpu, Size);
  MayUseDevice = MayUseDevice && Site.HasKernel && Points >= MinDevicePoints;
  if (Last.Leader >= FirstDevice && !MayUseDevice)
    return ticketFor(Last.OnCpu, Size);
  if (Last.Leader >= FirstDevice && Devices.state(Last.Leader - FirstDevice) != State::Ready) {
    Last.Leader = Last.OnCpu;
    Last.Rarity = 0;
  }
  if (!MayUseDevice || !allowsSharing(Meeting, Last.Leader))
    Last.Partners = 0;
  if (!isSampled(Last.Rarity))
    return spread(Last.ticket(Size), Meeting);
  return spread(chooseTimed(Size, Points, MayUseDevice, Meeting, Last, Self), Meeting);
}

Ticket Explorer::chooseTimed(int64_t Size, int64_t Points, bool MayUseDevice, const Venue *Meeting,
                             Verdict Last, const std::shared_ptr<Explorer> &Self) {
  std::unique_lock Guard(Lock, std::try_to_lock);
  if (!Guard)
    return Last.ticket(Size);
  const KeepErrno Errno;
  if (!std::exchange(IsEnrolled, true))
    recall(Self);

  // At most: open, build, run.
  for (unsigned Steps = 0;; ++Steps) {
    updateDevices();
    Contest &Class = contest(classOf(Size));
    if (Class.leader() >= FirstDevice && !(MayUseDevice && isReady(Class.leader())))
      return ticketFor(Class.bestOnCpu(), Size);
    const double Time = Class.rate() * Size;
    const Request R{.Class = Class,
                    .ClassNumber = classOf(Size),
                    .Size = static_cast<double>(Size),
                    .Points = Points,
                    .MayUseDevice = MayUseDevice,
                    .Meeting = Meeting,
                    .Horizon = World.Now() + Time,
                    .AtStake = Busy + Time + ThisThread.OuterBusy};
    const Step Next = Steps <= 2 ? nextStep(R) : Step{};
    if (Next.Kind == Step::Lead || Next.Kind == Step::Trial) {
      Ticket T = issue(Next, R, Size);
      T.Weight = 1U << Last.Rarity;
      return T;
    }
    prepare(Next, Guard);
  }
}

Ticket Explorer::issue(const Step &Next, const Request &R, int64_t Size) {
  const bool IsTrial = Next.Kind == Step::Trial;
  if (IsTrial)
    (Next.IsPairing ? *Pairings[R.ClassNumber] : R.Class).beginTrial();
  const unsigned Place = IsTrial && !Next.IsPairing ? Next.Place : R.Class.leader();
  if (IsTrial && !Next.IsPairing && Place == ScalarPlace && Site.has(abi::HasKernelsInside))
    ThisThread.OuterBusy = R.AtStake;
  publish(R.ClassNumber, R.Size);
  Ticket T = Next.Partners != 0 ? ticketToShare(Next.Partners, Size) : ticketFor(Place, Size);
  T.IsPairing = Next.IsPairing;
  T.IsTimed = true;
  T.IsTrial = IsTrial;
  T.IsTentative = Next.IsTentative;
  T.IsDiscovery = Next.For == Purpose::Discovery;
  T.Claimed = static_cast<int64_t>(Next.Claimed);
  T.Explored = ThisThread.Explored;
  T.Start = World.Now();
  return T;
}

void Explorer::prepare(const Step &Next, std::unique_lock<std::mutex> &Guard) {
  IsPreparing = true;
  Guard.unlock();
  const unsigned Device = Next.Place - FirstDevice;
  const int64_t Start = World.Now();
  State Before = State::Unbuilt, After = State::Unbuilt;
  if (Next.Kind == Step::Open) {
    World.survey(Devices);
  } else {
    After = Before = Devices.state(Device);
    if (Before == State::Unbuilt || Before == State::OnDisk)
      After = Devices.build(Device) ? State::Ready : State::Unusable;
  }
  const int64_t Took = World.Now() - Start;
  ThisThread.Explored += Took;
  if (!Next.IsInvestment)
    World.Funds.charge(Next.For, Took - static_cast<int64_t>(Next.Claimed));

  Guard.lock();
  IsPreparing = false;
  if (Next.Kind != Step::Build)
    return;
  Kernel &K = Kernels[Device];
  K.State = After;
  K.Promised = Next.Promised;
  if (Before == After)
    return;
  K.WasCached = Before == State::OnDisk || hasReadyTwin(Device);
  K.BuildTook = Took;
  World.noteBuild(Device, K.WasCached, K.BuildTook);
}

void Explorer::noteFirstRun(unsigned Device, double Extra) {
  Kernel &K = Kernels[Device];
  if (!std::exchange(K.HasRun, true) && K.BuildTook > 0)
    World.noteBuild(Device, K.WasCached, K.BuildTook + std::max(0.0, Extra));
}

bool Explorer::audition(Ticket &T, int64_t Points, const Rehearsal &Rehearse, uint64_t Bytes) {
  const KeepErrno Errno;
  std::unique_lock Guard(Lock);
  Contest &Class = *Classes[classOf(T.Size)];
  const double Size = T.Size, ToBeat = Class.rate() * Size;
  const int64_t Start = World.Now();
  const Audition Plan{.Points = std::max<int64_t>(Points, 1),
                      .Bytes = Bytes,
                      .ToBeat = ToBeat,
                      .Funds = static_cast<double>(T.Claimed),
                      .IsCold = !Kernels[T.Device].HasRun,
                      .Now = World.Now,
                      .AffordsMore = [&](double More) {
                        return World.Funds.affords(purposeOf(T), More, World.Now() + ToBeat);
                      }};
  Guard.unlock();

  using Outcome = Audition::Outcome;
  const Outcome Result = Plan.hold(Rehearse);
  const int64_t End = World.Now();
  World.Funds.charge(purposeOf(T), End - Start - std::exchange(T.Claimed, 0));
  ThisThread.Explored += End - Start;
  T.IsTentative = false;

  Guard.lock();
  Kernels[T.Contender].Promised = 0;
  if (Result.WarmUp)
    noteFirstRun(T.Device, *Result.WarmUp);
  if (Result.Verdict == Outcome::Wins)
    return true;
  if (Result.Verdict == Outcome::OutOfFunds) {
    Class.AuditionPrice = Result.Time;
    Class.abandonTrial();
  } else {
    Class.noteTrial(placeOf(T), Result.Time / Size, Size);
    Class.callOffDuel();
  }
  T.Where = ticketFor(Class.bestOnCpu(), T.Size).Where;
  T.IsTrial = false;
  T.Start = End;
  T.Explored = ThisThread.Explored;
  return false;
}

void Explorer::finish(const Ticket &T, int64_t Excused) {
  if (!T.IsTimed || World.isForked())
    return;
  const int64_t End = World.Now();
  const int64_t Own = End - T.Start - (ThisThread.Explored - T.Explored);
  const double Size = T.Size, Time = std::max<int64_t>(Own - Excused, 1);
  const unsigned Place = placeOf(T);
  if (T.IsTrial && Site.has(abi::HasKernelsInside))
    ThisThread.OuterBusy = 0;
  std::unique_lock Guard(Lock, std::defer_lock);
  // The leader's next visit will do as well, unless visits are long.
  if (T.IsTrial || T.Weight == 1)
    Guard.lock();
  else if (!Guard.try_lock())
    return;

  if (T.IsPairing) {
    finishPairing(T, static_cast<double>(Own), Time, End);
    return publish(classOf(T.Size), Size);
  }
  Contest &Class = *Classes[classOf(T.Size)];
  const double Expected = Class.rate() * Size;
  const bool IsCold = Place >= FirstDevice && !Kernels[T.Device].HasRun;
  if (IsCold)
    noteFirstRun(T.Device, std::max<double>(Excused, Own - Expected));
  if (T.IsTrial) {
    chargeTrial(T, Own - Expected);
    if (Place >= FirstDevice && !IsCold)
      Kernels[T.Contender].Promised = 0;
    if (IsCold && Time >= Margin * Expected)
      Class.abandonTrial();
    else
      Class.noteTrial(Place, Time / Size, Size);
  } else if (Place == Class.leader()) {
    Class.noteLeader(Time / Size);
    if (Contest *Pair = Pairings[classOf(T.Size)].get(); Pair && Pair->leader() == Alone)
      Pair->noteLeader(Time / Size);
  }
  if (Place == Class.leader())
    noteBusy(T, Time, End);
  publish(classOf(T.Size), Size);
}

void Explorer::chargeTrial(const Ticket &T, double Lost) {
  const auto Whole = static_cast<int64_t>(std::max(0.0, Lost));
  World.Funds.charge(purposeOf(T), Whole - T.Claimed);
  ThisThread.Explored += Whole;
}

void Explorer::noteBusy(const Ticket &T, double Time, int64_t End) {
  const double Elapsed = std::clamp<double>(End - LastFinish, 0, Time * T.Weight);
  LastFinish = std::max(LastFinish, End);
  Busy += Elapsed;
  for (Contest *Each : {Classes[classOf(T.Size)].get(), Pairings[classOf(T.Size)].get()})
    Saving += Each ? Each->noteBusy(Elapsed) : 0;
}

void Explorer::publish(unsigned ClassNumber, double Size) {
  const Contest &Class = *Classes[ClassNumber];
  const Verdict Old = Verdicts[ClassNumber].load(std::memory_order_relaxed);
  int Rarity = 0;
  if (Class.samples() >= 2) {
    Rarity = std::clamp(std::ilogb(SampleInterval / (Class.rate() * Size)), 0, MaxRarity);
    // A timed launch has to wait for its kernel.
    if (Class.leader() >= FirstDevice && Site.has(abi::MayNotWait))
      Rarity = std::max(Rarity, 3);
    // Every store takes the line from all threads, so noise must not cause one.
    if (Old.Rarity > 0 && Rarity > 0 && std::abs(Rarity - Old.Rarity) <= 1)
      Rarity = Old.Rarity;
  }
  const Contest *Pair = Pairings[ClassNumber].get();
  const DeviceSet Partners = Pair && Pair->leader() == Together ? readyPartners(Class) : 0;
  const Verdict New{static_cast<uint8_t>(Class.leader()), static_cast<uint8_t>(Class.bestOnCpu()),
                    static_cast<uint8_t>(Rarity), true, static_cast<uint32_t>(Partners)};
  if (New != Old)
    Verdicts[ClassNumber].store(New, std::memory_order_relaxed);
}

void Explorer::recall(const std::shared_ptr<Explorer> &Self) {
  const std::optional<SiteMemo> Past = World.enrol(Site.Identity, [Self] { return Self->memo(); });
  if (!Past || Past->Devices.size() > (Site.HasKernel ? MaxDevices : 0))
    return;
  PastSaving = Past->Saving;
  for (const auto [Identity, IsCached] : Past->Devices)
    Kernels.push_back({.Identity = Identity, .State = IsCached ? State::OnDisk : State::Unbuilt});
  for (const ClassMemo &Class : Past->Classes)
    if (Class.Leader != LanesPlace || Site.has(abi::HasLanes))
      Classes[Class.Class] = std::make_unique<Contest>(Site.home(), Class, Site.Rate);
  for (const ClassMemo &Pair : Past->Pairings)
    if (Pair.Leader != LanesPlace)
      Pairings[Pair.Class] = std::make_unique<Contest>(Alone, Pair, Site.Rate);
}

std::optional<SiteMemo> Explorer::memo() {
  const std::unique_lock Guard(Lock, std::try_to_lock);
  if (!Guard || (Busy < WorthRemembering && !AreDevicesOpen))
    return std::nullopt;
  SiteMemo Memo{Site.Identity, static_cast<float>(Saving), {}, {}, {}};
  for (const Kernel &K : Kernels)
    Memo.Devices.push_back({K.Identity, K.State == State::OnDisk || K.State == State::Ready});
  for (unsigned Class = 0; Class < SizeClasses; ++Class)
    if (Classes[Class])
      Memo.Classes.push_back(Classes[Class]->memo(Class));
  for (unsigned Class = 0; Class < SizeClasses; ++Class)
    if (Pairings[Class])
      Memo.Pairings.push_back(Pairings[Class]->memo(Class));
  return Memo;
}

/// Lines the places up with the machine's devices, and drops those that have failed.
void Explorer::updateDevices() {
  if (!Site.HasKernel)
    return;
  if (!World.isSurveyed() && Devices.areOpen())
    World.survey(Devices);
  const bool HaveJustOpened = World.isSurveyed() && !std::exchange(AreDevicesOpen, true);
  if (const unsigned Current = World.generation(); Current != std::exchange(Generation, Current))
    Machine = World.machine();

  const auto ForEachClass = [&](auto Do) {
    for (const std::unique_ptr<Contest> &Class : Classes)
      if (Class)
        Do(*Class);
  };
  const size_t Count = Machine ? std::min<size_t>(Machine->Devices.size(), MaxDevices) : 0;
  if (Count != Kernels.size()) {
    Kernels.resize(Count);
    ForEachClass([&](Contest &Class) { Class.resize(FirstDevice + Count); });
  }
  for (unsigned Device = 0; Device < Count; ++Device) {
    Kernel &K = Kernels[Device];
    const bool IsAnother = K.Identity != Machine->Devices[Device].Identity;
    if (IsAnother)
      K = {.Identity = Machine->Devices[Device].Identity};
    // The other states change only in prepare(), and asking for them may cost a look at the disk.
    if (HaveJustOpened || K.State == State::Ready || K.State == State::Building)
      K.State = Devices.state(Device);
    if (IsAnother || K.State == State::Unusable)
      ForEachClass([&](Contest &Class) { Class.forget(FirstDevice + Device); });
  }
  findTwins();
  if (AreDevicesOpen && !Site.has(abi::HasLanes) &&
      std::ranges::all_of(Kernels, [](const Kernel &K) { return K.State == State::Unusable; }))
    HasNoChoice = true;
}

Contest &Explorer::contest(unsigned ClassNumber) {
  std::unique_ptr<Contest> &Class = Classes[ClassNumber];
  if (Class)
    return *Class;
  Class = std::make_unique<Contest>(Site.home(), FirstDevice + Kernels.size(), Site.Rate);
  for (int Distance = 1; Distance <= MaxBorrowDistance; ++Distance)
    for (const int Signed : {-Distance, Distance})
      if (const unsigned Other = ClassNumber + Signed; Other < SizeClasses && Classes[Other]) {
        Class->borrow(*Classes[Other], Signed);
        return *Class;
      }
  return *Class;
}

} // namespace weft::runtime
