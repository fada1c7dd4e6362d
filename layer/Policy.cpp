// Each way has a cost for a work-item, measured over whole launches, so that transfers, merges and
// contention are all in it. Launches go the cheapest way. One that has lost is tried again when a
// small part of the time since then would pay for the loss.
//
// Splitting takes a compiler run and a build for each device, so nothing is tried until the program
// has shown that it runs long enough.

#include "Policy.h"

#include <cmath>
#include <sstream>

#include "CacheFiles.h"
#include "Settings.h"
#include "Workers.h"
#include "corun/Guess.h"

namespace weft::layer {
namespace {

constexpr uint32_t FileVersion = 1;
constexpr size_t Ways = 3;

// Times are in nanoseconds.
/// A shorter launch is over before a second device has joined in.
constexpr double ShortestLaunch = 250e3;
/// A program is worth builds after this much time in longer launches.
constexpr double LongRun = 250e6;
/// Or from its start, if its last run had this much and all its runs together a few long ones.
constexpr double ShortestRun = 100e6, LongPast = 3 * LongRun;
/// Another way must cost less than this part of the whole launch.
constexpr double Margin = 0.95;
/// The part of all time that trials may lose, and the least loss that one is charged with.
constexpr double TrialBudget = 0.01, LeastLoss = 0.05;
/// The first launch of a trial on other devices moves the data, and so says little.
constexpr unsigned TrialLaunches = 3;
/// Of whole launches, one in this many is timed.
constexpr unsigned TimedOneIn = 16;
/// A mean follows about this many launches.
constexpr double Memory = 12;
/// A worker is tried alone if it has this part of the summed rates.
constexpr double Dominance = 0.6;

struct Mean {
  double Value = 0, Weight = 0;

  void add(double Sample, double SampleWeight = 1) {
    Weight = std::min(Weight + SampleWeight, Memory);
    Value += (Sample - Value) * SampleWeight / Weight;
  }
};

std::mutex Lock;

} // namespace

class Experience {
public:
  Ledger *Owner = nullptr;
  std::optional<unsigned> Home;

  // These are kept across runs.
  std::array<Mean, Ways> Costs;
  /// The time that each way has had to watch since it last ran.
  std::array<double, Ways> Idle{};
  std::vector<double> Rates = std::vector<double>(workers().size());
  double ItemsInLastRun = 0;

  double Items = 0;
  Way Latest = Way::Whole;
  /// Launches in a row that went that way, and those left of a trial.
  unsigned Streak = 0, TrialLeft = 0;
  Way OnTrial = Way::Whole;

  Mean &cost(Way W) { return Costs[static_cast<size_t>(W)]; }
  double &idle(Way W) { return Idle[static_cast<size_t>(W)]; }
};

/// The timings of one source with one set of options, on these workers.
struct Ledger {
  std::string Path;
  /// The time in launches that are long enough to split.
  double InEarlierRuns = 0, InLastRun = 0, InThisRun = 0;
  std::map<std::string, Experience> Entries;
};

namespace {

std::map<std::string, Ledger> &ledgers() {
  static auto &All = *new std::map<std::string, Ledger>;
  return All;
}

/// Visits the numbers of an entry that a file holds.
void forKept(Experience &Known, auto Visit) {
  for (size_t Each = 0; Each < Ways; ++Each)
    for (double *Number : {&Known.Costs[Each].Value, &Known.Costs[Each].Weight, &Known.Idle[Each]})
      Visit(*Number);
  std::ranges::for_each(Known.Rates, Visit);
  Visit(Known.ItemsInLastRun);
}

void load(Ledger &Timings) {
  std::istringstream Text(readCheckedFile(Timings.Path, FileVersion).value_or("0 0"));
  Text >> Timings.InEarlierRuns >> Timings.InLastRun;
  for (std::string Key; Text >> Key;)
    forKept(Timings.Entries[Key], [&](double &Number) { Text >> Number; });
}

void saveAll() {
  if (isForkedChild())
    return;
  const std::scoped_lock Hold(Lock);
  for (auto &[Digest, Timings] : ledgers()) {
    if (Timings.Path.empty() || Timings.InThisRun + Timings.InLastRun == 0)
      continue;
    std::ostringstream Text;
    Text << Timings.InEarlierRuns + Timings.InThisRun << ' ' << Timings.InThisRun;
    for (auto &[Key, Known] : Timings.Entries) {
      Known.ItemsInLastRun = Known.Items;
      Text << '\n' << Key;
      forKept(Known, [&](double Number) { Text << ' ' << Number; });
    }
    writeCheckedFile(Timings.Path, FileVersion, Text.str());
  }
}

bool isWorthBuilds(const Ledger &Timings) {
  return Timings.InThisRun >= LongRun ||
         (Timings.InLastRun >= ShortestRun && Timings.InEarlierRuns >= LongPast);
}

std::optional<unsigned> dominantWorker(const Experience &Known) {
  double Sum = 0;
  for (const double Rate : Known.Rates)
    Sum += Rate;
  const unsigned Fastest = std::ranges::max_element(Known.Rates) - Known.Rates.begin();
  if (Known.Home == Fastest || Known.Rates[Fastest] <= Dominance * Sum)
    return std::nullopt;
  return Fastest;
}

bool isOpen(const Experience &Known, Way W) { return W != Way::Moved || dominantWorker(Known); }

Way cheapest(Experience &Known) {
  Way Best = Way::Whole;
  double Least = Margin * Known.cost(Best).Value;
  for (const Way Each : {Way::Shared, Way::Moved})
    if (const Mean &Cost = Known.cost(Each);
        isOpen(Known, Each) && Cost.Weight > 0 && Cost.Value < Least) {
      Best = Each;
      Least = Cost.Value;
    }
  return Best;
}

Way nextWay(Experience &Known, double Items) {
  if (Known.TrialLeft > 0 && isOpen(Known, Known.OnTrial))
    return Known.OnTrial;
  const Way Best = cheapest(Known);
  const double Least = Known.cost(Best).Value;
  for (const Way Each : {Way::Shared, Way::Moved, Way::Whole}) {
    const Mean &Cost = Known.cost(Each);
    const unsigned Launches = Each == Way::Whole ? 1 : TrialLaunches;
    // Other programs' load hurts a split most, so a verdict on few launches is reviewed sooner.
    const double Trust = Each == Way::Whole ? 1 : Cost.Weight / Memory;
    const double Loss = Launches * Items * std::max(Cost.Value - Least, LeastLoss * Least);
    if (Each != Best && isOpen(Known, Each) && TrialBudget * Known.idle(Each) >= Trust * Loss) {
      Known.TrialLeft = Launches;
      return Known.OnTrial = Each;
    }
  }
  return Best;
}

void learnRates(Experience &Known, const Outcome &Timed) {
  for (size_t Worker = 0; Worker < Timed.Parts.size(); ++Worker) {
    if (Timed.Parts[Worker].Done.Units == 0 || Timed.DeviceTimes[Worker] <= 0)
      continue;
    const double Seen = static_cast<double>(Timed.Parts[Worker].Done.Units) /
                        static_cast<double>(Timed.DeviceTimes[Worker]);
    double &Rate = Known.Rates[Worker];
    Rate = Rate > 0 ? 2 / ((1 / Rate) + (1 / Seen)) : Seen;
  }
}

void learnCost(Experience &Known, Way Taken, double Cost) {
  Mean &Own = Known.cost(Taken);
  // What an earlier stretch showed may be out of date.
  if (Known.Streak == 1)
    Own.Weight = std::min(Own.Weight, Memory / 4);
  Own.add(Cost, Known.Streak == 1 && Taken != Way::Whole ? 0.25 : 1);
}

} // namespace

Ledger &ledgerOf(const Source &Program) {
  std::string Key = Program.Text + '\0' + Program.Options + (settings().AlwaysCopies ? "c" : "a");
  for (const Worker &Each : workers())
    Key += '\0' + Each.Identity;
  const std::scoped_lock Hold(Lock);
  static const int Registered [[maybe_unused]] = std::atexit(saveAll);
  const auto [Entry, IsNew] = ledgers().try_emplace(digestOf(Key));
  if (IsNew && !settings().CacheFolder.empty()) {
    Entry->second.Path = settings().CacheFolder + "/layer/" + Entry->first;
    load(Entry->second);
  }
  return Entry->second;
}

Experience &experienceOf(Ledger &Timings, const std::string &Kernel, std::optional<unsigned> Home,
                         uint64_t Items) {
  const std::string Key = Kernel + ':' + (Home ? std::to_string(*Home) : "") + ':' +
                          std::to_string(std::bit_width(Items));
  const std::scoped_lock Hold(Lock);
  Experience &Known = Timings.Entries[Key];
  Known.Owner = &Timings;
  Known.Home = Home;
  return Known;
}

Advice advise(Experience &Known, uint64_t Count) {
  const std::scoped_lock Hold(Lock);
  const auto Items = static_cast<double>(Count);
  const double Whole = Known.cost(Way::Whole).Value;
  const bool IsLong = Whole * Items >= ShortestLaunch;
  const bool WantsTime = Known.Streak < TrialLaunches || Known.Streak % TimedOneIn == 0;
  if (!IsLong || !isWorthBuilds(*Known.Owner))
    return {Way::Whole, WantsTime};
  const Way Next = nextWay(Known, Items);
  if (Next == Way::Whole)
    return {Next, WantsTime || Known.TrialLeft > 0};
  // An untried way may save half of this launch. A tried one saves in all that are likely to come.
  const Mean &Cost = Known.cost(Next);
  // In a program's first run nothing is cached, and its builds take longer than that.
  if (Cost.Weight == 0 && Known.Owner->InEarlierRuns == 0)
    return {Next, WantsTime};
  const double Gain =
      Cost.Weight == 0 ? Whole * Items / 2
                       : (Whole - Cost.Value) * std::max(Items, Known.ItemsInLastRun - Known.Items);
  return {Next, WantsTime, static_cast<int64_t>(std::max(Gain, 0.0))};
}

Lineup lineupFor(Experience &Known, Way Chosen, const LaunchFeatures &Launch) {
  const std::scoped_lock Hold(Lock);
  const size_t Count = workers().size();
  if (settings().Share)
    return {Deal::Rule::Fixed, sharesWithFirst(*settings().Share, Count), Known.Rates};
  if (const std::optional<unsigned> Alone = dominantWorker(Known); Alone && Chosen == Way::Moved) {
    std::vector<double> Shares(Count);
    Shares[*Alone] = 1;
    return {Deal::Rule::Fixed, Shares, Known.Rates};
  }
  std::vector<Pace> Paces(Count);
  for (size_t Worker = 0; Worker < Count; ++Worker)
    Paces[Worker].Rate = Known.Rates[Worker];
  const std::optional<std::vector<double>> Shares = sharesByRate(Paces);
  if (Shares && settings().Forced != abi::Place::Corun)
    return {Deal::Rule::Adaptive, *Shares, Known.Rates};
  // Each worker runs a chunk, so that its rate becomes known.
  const double First =
      std::clamp(guessShare(Launch).value_or(1.0 / static_cast<double>(Count)), 0.05, 0.95);
  return {Deal::Rule::AllTakePart, Shares.value_or(sharesWithFirst(First, Count)), Known.Rates};
}

void learn(Experience &Known, Way Taken, uint64_t Count, const Outcome *Timed) {
  const std::scoped_lock Hold(Lock);
  const auto Items = static_cast<double>(Count);
  Known.Streak = Taken == Known.Latest ? Known.Streak + 1 : 1;
  Known.Latest = Taken;
  Known.Items += Items;
  if (Known.TrialLeft > 0 && Taken == Known.OnTrial)
    --Known.TrialLeft;
  const double Time =
      Timed ? static_cast<double>(Timed->End - Timed->Start) : Known.cost(Taken).Value * Items;
  if (Timed && !settings().TakesTurns)
    learnRates(Known, *Timed);
  // A fixed share says nothing of what the adaptive one costs.
  if (Timed && (Taken == Way::Whole || !(settings().Share || settings().TakesTurns)))
    learnCost(Known, Taken, Time / Items);
  for (double &Each : Known.Idle)
    Each += Time;
  Known.idle(Taken) = 0;
  if (const double AsWhole = std::max(Time, Known.cost(Way::Whole).Value * Items);
      AsWhole >= ShortestLaunch)
    Known.Owner->InThisRun += AsWhole;
}

void learnRefusal(Experience &Known, Way Refused) {
  const std::scoped_lock Hold(Lock);
  Known.cost(Refused) = {Known.cost(Way::Whole).Value, 1};
  Known.idle(Refused) = 0;
  Known.TrialLeft = 0;
}

} // namespace weft::layer
