#include "launch/Job.h"

#include "Settings.h"
#include "device/Registry.h"

namespace weft::runtime {

Job::Job(const VisitState &V, const Request &Wanted)
    : Site(*V.Of), Code(*Site.Record.Code), DeviceNumber(V.Choice.Device),
      Target(*chosenDevices()[DeviceNumber]),
      Memory(settings().AlwaysCopies ? Sharing::Copied : Target.info().Memory),
      Points(Wanted.Points), Scalars(Wanted.Scalars), Regions(Wanted.Regions, Code.Regions) {}

std::span<const Claim> Job::claims() {
  constexpr uint64_t AddressLimit = uint64_t{1} << 57;
  if (HasClaims)
    return Claims;
  if (std::ranges::any_of(Regions, [](Range R) {
        return !isEmpty(R) && (R.Low < Page || R.Low > AddressLimit || R.High > AddressLimit);
      }))
    throw Unsendable(Unsendable::NoSuchMemory);
  Claims.reserve(Regions.size());
  for (size_t Number = 0; Number < Regions.size(); ++Number) {
    const Range R = Regions[Number];
    const abi::Region &Kind = Code.RegionList[Number];
    if (isEmpty(R))
      continue;
    const bool IsFilled = (Kind.Flags & abi::IsScratch) != 0 ||
                          (Kind.BytesPerPoint != 0 && sizeOf(R) % Kind.BytesPerPoint == 0 &&
                           sizeOf(R) / Kind.BytesPerPoint == static_cast<uint64_t>(Points));
    // An address from data may lead into any region.
    Claims.push_back({R, Kind.Flags | (has(abi::LooksUp) ? abi::IsRead : 0U), IsFilled && MayFill});
  }
  HasClaims = true;
  return Claims;
}

bool Job::mustWriteToCopies() {
  if ((Code.Needs & abi::NeedsUndo) == 0)
    return false;
  const std::span<const Claim> All = claims();
  return has(abi::WritesLookedUp) || std::ranges::any_of(All, [&](const Claim &Written) {
           return Written.has(abi::IsWritten) && std::ranges::any_of(All, [&](const Claim &Read) {
                    return Read.has(abi::IsRead) && meet(Read.Bytes, Written.Bytes);
                  });
         });
}

void Job::start(Run &R, bool KeepsInputs, Activity What) {
  Doing = What;
  if (What == Activity::Rehearsal)
    R.Way.Commands->wait();
  if (What == Activity::Rehearsal || Site.Figures)
    Start = now();
  R.start(Variant ? *Variant : Site.program(DeviceNumber));
  HasStarted = true;
  HasInputs = KeepsInputs;
}

void Job::finish(Run &R, Transfer *Results) {
  R.collect(Site.program(DeviceNumber));
  R.Way.record(Site.Figures, Doing, R.items(), Start, Track);
  // The results of a kernel that looks addresses up are wanted only once it has found them all.
  const bool FetchesLater = has(abi::LooksUp);
  if (Results && !FetchesLater)
    Results->fetch();
  R.Way.Commands->wait();
  if (Doing == Activity::Rehearsal)
    KernelTime = now() - Start;

  const abi::Control *Report = R.report();
  if (Report && (Report->NeedsLibm != 0 || (Report->DomainError != 0 && Report->RangeError != 0))) {
    // What the kernel has stored so far is in copies, or the host will store the same again.
    HasInputs = true;
    throw Unsendable(Report->NeedsLibm != 0 ? "an iteration has an argument that only libm can take"
                                            : "its iterations leave different codes in `errno`");
  }
  if (Results && FetchesLater && !R.hasMissed()) {
    Results->fetch();
    R.Way.Commands->wait();
  }
}

void Job::requireInputs(const std::exception &Error) const {
  if (!HasInputs)
    stop("the loop at " + std::string(Site.Record.Location) + " failed on " + Target.info().Id +
         " and cannot be run again, since its inputs are gone: " + Error.what() +
         "; WEFT_PLACE=lanes avoids the device");
}

void Job::giveUp(const std::exception &Error) {
  requireInputs(Error);
  if (HasStarted && dynamic_cast<const DeviceError *>(&Error))
    Site.giveUpOn(DeviceNumber);
  Site.fallBack(WhyNot = Error.what());
}

} // namespace weft::runtime
