// One launch on the host's lanes and on devices at once. A Deal hands out chunks of iterations; the
// calling thread runs its own in place, and a thread for each device drives a DevicePart. When all
// have ended, the host runs what a device took and did not bring back, and what nobody took. The
// rates that were seen set the shares of the site's next launch.

#include "launch/Corun.h"

#include <bit>
#include <cerrno>

#include "LargeStack.h"
#include "corun/Crew.h"
#include "corun/Guess.h"
#include "corun/Journal.h"
#include "device/Registry.h"
#include "launch/DevicePart.h"
#include "launch/Pending.h"
#include "memory/Stay.h"

namespace weft::runtime {
namespace {

/// Worker 0 is the host, and worker n + 1 is `Devices[n]`.
class Corun {
public:
  Corun(VisitState &V, const Request &Wanted)
      : V(V), Site(*V.Of), Code(*Site.Record.Code), Wanted(Wanted), PointsEach(V.Points / V.Count),
        Iterations(Wanted.Points / PointsEach), Partial(Code.PartialBytes / sizeof(uint64_t)) {
    describe();
    // Whole strips of lanes, where there are enough of them.
    const uint64_t Granule = std::clamp<int64_t>(Iterations / 16, 1, 64);
    Paces.push_back({.Granule = static_cast<int64_t>(std::bit_floor(Granule))});
    for (unsigned Number = 0; Number < std::min(Site.count(), MaxDevices); ++Number)
      if ((V.Choice.Device >> Number & 1) != 0 && Site.state(Number) == Accelerators::State::Ready)
        enlist(Number);
    for (unsigned Worker = 0; Worker < Paces.size(); ++Worker)
      Site.Workers.recall(Names[Worker], scale(), Paces[Worker]);
  }

  Outcome run() {
    const int64_t Start = now();
    Deal Cards(Iterations, Paces, shares(), rule(), Start);
    const std::function<void(unsigned)> Work = [&](unsigned Worker) {
      if (Worker != 0)
        return onLargeStack([&] { Devices[Worker - 1]->work(Cards, Worker); });
      while (const std::optional<Chunk> Next = Cards.next(Worker, now()))
        runHere(*Next);
    };
    if (settings().TakesTurns || settings().Share == 1)
      for (unsigned Worker = 0; Worker < Paces.size(); ++Worker)
        Work(Worker);
    else
      runTogether(Paces.size(), Work);

    int64_t Excused = 0;
    for (const auto &Each : Devices) {
      Left.add(Each->Left.Partials, Each->Left.Errno, Each->Left.ErrnoAt);
      for (const Chunk Again : Each->Unfinished)
        runHere(Again);
      Excused = std::max(Excused, Each->Excused);
    }
    for (const Chunk Rest : Cards.leftovers())
      runHere(Rest);
    V.Excused += Excused;
    learn(Cards, Start);
    if (isJournalKept())
      report(Cards, Start + Excused);
    return outcomeOf(V, Left.Partials, Left.Errno);
  }

private:
  void describe() {
    Features.WorkItems = Wanted.Points;
    for (unsigned Number = 0; Number < Code.Regions; ++Number) {
      const auto Bytes = std::max<int64_t>(static_cast<int64_t>(sizeOf(Wanted.Regions[Number])), 0);
      const uint32_t Flags = Code.RegionList[Number].Flags;
      Features.BytesRead += (Flags & abi::IsRead) != 0 ? Bytes : 0;
      Features.BytesWritten += (Flags & abi::IsWritten) != 0 ? Bytes : 0;
    }
  }

  void enlist(unsigned Number) {
    VisitState There = V;
    There.Choice.Device = Number;
    There.Choice.IsTimed = false;
    Devices.push_back(std::make_unique<DevicePart>(There, Wanted, PointsEach));
    Paces.push_back(Devices.back()->pace(Iterations));
    Names.push_back(Number + 1);
  }

  [[nodiscard]] Balance::Scale scale() const {
    // A small transfer costs as much as one of this size.
    constexpr double FixedBytes = 64 << 10;
    return {std::max(static_cast<double>(V.Choice.Size) / static_cast<double>(V.Count), 1.0),
            FixedBytes + static_cast<double>(Features.BytesRead + Features.BytesWritten)};
  }

  [[nodiscard]] std::vector<double> shares() const {
    std::optional<double> OfHost = settings().Share;
    if (!OfHost)
      if (std::optional<std::vector<double>> Measured = sharesByRate(Paces))
        return *Measured;
    OfHost = OfHost ? OfHost : Site.Choice.cpuShare(V.Choice);
    OfHost = OfHost ? OfHost : guessShare(Features);
    return sharesWithFirst(OfHost.value_or(1.0 / static_cast<double>(Paces.size())), Paces.size());
  }

  static Deal::Rule rule() {
    if (settings().Share || settings().TakesTurns)
      return Deal::Rule::Fixed;
    return settings().Forced == abi::Place::Corun ? Deal::Rule::AllTakePart : Deal::Rule::Adaptive;
  }

  void runHere(Chunk Some) {
    const int64_t Start = Site.Figures ? now() : 0;
    const int Errno = runOnHost(Code, Some, Wanted.Scalars, Partial.data());
    Left.add(std::as_bytes(std::span(Partial)), Errno, Some.First * PointsEach);
    if (Site.Figures)
      recordSpan(*Site.Figures, Span::Chunk, Start, now());
  }

  void learn(const Deal &Cards, int64_t Start) {
    for (unsigned Worker = 0; Worker < Paces.size(); ++Worker) {
      const Deal::Tally Done = Cards.tally(Worker);
      Pace Seen = Cards.pace(Worker);
      if (Worker != 0) {
        Seen.Opening = static_cast<double>(Done.Start - Start);
        Seen.Closing = static_cast<double>(Devices[Worker - 1]->Closing);
      }
      if (Done.Units > 0)
        Site.Workers.learn(Names[Worker], scale(), Seen);
      else
        Site.Workers.noteIdle(Names[Worker]);
    }
  }

  void report(const Deal &Cards, int64_t Start) const {
    std::vector<PartRecord> Parts{{"lanes", "this processor's lanes", {}}};
    for (const Device *Each : chosenDevices())
      Parts.push_back({Each->info().Id, Each->info().Name, {}});
    std::string_view Failure = Devices.empty() ? "no device can run it" : "";
    int64_t OnDevices = 0;
    for (unsigned Worker = 1; Worker < Paces.size(); ++Worker) {
      const DevicePart &Own = *Devices[Worker - 1];
      PartRecord &Part = Parts[Names[Worker]];
      Part.Done = Cards.tally(Worker);
      Part.Done.Units *= PointsEach;
      Part.BytesMoved = Own.BytesMoved;
      OnDevices += Part.Done.Units;
      Failure = Own.WhyNot.empty() ? Failure : std::string_view(Own.WhyNot);
    }
    Parts.front().Done = Cards.tally(0);
    Parts.front().Done.Units = Wanted.Points - OnDevices;
    noteLaunch(
        {Site.Record.Location, Features, Start, now(), Parts, OnDevices == 0 ? Failure : ""});
  }

  VisitState &V;
  SiteState &Site;
  const abi::Kernel &Code;
  const Request Wanted;
  const int64_t PointsEach, Iterations;
  LaunchFeatures Features;
  std::vector<std::unique_ptr<DevicePart>> Devices;
  std::vector<Pace> Paces;
  /// The workers' numbers among all that the process has.
  std::vector<unsigned> Names{0};
  std::vector<uint64_t> Partial;
  Residue Left;
};

} // namespace

std::optional<Outcome> corun(VisitState &V, const Request &Wanted) {
  waitForPending(AllTags);
  std::optional<Corun> Together;
  std::optional<HostWork> Bracket;
  try {
    onLargeStack([&] { Together.emplace(V, Wanted); });
    Bracket.emplace((V.Of->Record.Flags & abi::MayKeepData) != 0 ? Stay::current() : nullptr);
  } catch (const std::exception &Error) {
    V.Of->fallBack(Error.what());
    return std::nullopt;
  }
  try {
    return Together->run();
  } catch (const std::bad_alloc &) {
    stop("memory ran out in the midst of the loop at " + std::string(V.Of->Record.Location));
  }
}

int runOnHost(const abi::Kernel &Code, Chunk Iterations, const uint64_t *Scalars, void *Partial) {
  errno = 0;
  Code.OnHost(Iterations.First, Iterations.end(), Scalars, Partial);
  return errno;
}

} // namespace weft::runtime
