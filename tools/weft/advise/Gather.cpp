#include "Gather.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <sys/wait.h>
#include <tuple>

#include "Installation.h"
#include "Program.h"
#include "Sampler.h"
#include "Signals.h"
#include "Temporary.h"

namespace weft::tool::advise {
namespace {

using namespace profile;

void addTallies(Tallies &Sum, const SiteRecord &More) {
  const auto Count = [&](abi::Occasion When) { return More.Counts[static_cast<size_t>(When)]; };
  Sum.Runs += Count(abi::Occasion::Run);
  Sum.Rounds += Count(abi::Occasion::Iteration);
  Sum.Teams += Count(abi::Occasion::Team);
  Sum.Threads = std::max<double>(Sum.Threads, More.Threads);
  Sum.CountedRuns += More.CountedRuns;
  Sum.CountedTrips += More.CountedTrips;
  Sum.TracedRuns += More.TracedRuns;
  Sum.TracedTrips += More.TracedTrips;
  Sum.Bursts += More.Bursts;
  Sum.StoppedBursts += More.StoppedBursts;
  Sum.WholeBursts += More.WholeBursts;
  Sum.LongestBurst = std::max(Sum.LongestBurst, More.LongestBurst);
  Sum.LaneSeconds += More.LaneSeconds;
  Sum.ScalarSeconds += More.ScalarSeconds;
  Sum.Trials += More.Trials;
  Sum.Iterations += More.Iterations;
  Sum.IterationInstructions += More.IterationInstructions;
  Sum.LaterInstructions += More.LaterInstructions;
  Sum.Useful += More.Useful;
  Sum.Issued += More.Issued;
}

void addWork(Work &Sum, const Work &More) {
  for (double Work::*Figure :
       {&Work::Instructions, &Work::Floats, &Work::Doubles, &Work::Integers, &Work::Accesses,
        &Work::FirstLevelMisses, &Work::SecondLevelMisses, &Work::NewLines, &Work::Surprises,
        &Work::TlbMisses, &Work::NewPages, &Work::Mispredictions})
    Sum.*Figure += More.*Figure;
}

/// Joins the processes, and the copies that the compiler has made of a loop.
class Merger {
public:
  explicit Merger(Profile &Run) : Run(Run) {}

  void add(Sampled &From) {
    From.Names.update();
    Names = &From.Names;
    const std::span<const SiteRecord> Records = From.Own.sites();
    for (uint32_t Site = abi::FirstSite; Site < std::min(Records.size(), Names->Sites.size());
         ++Site)
      if (const SiteRecord &Record = Records[Site]; Record.Threads != 0 || Record.TracedRuns != 0) {
        Loop &Own = Run.Loops[loopFor(Site)];
        addTallies(Own.Seen, Record);
        Own.UsedLanes |= Record.UsedLanes;
        addWork(Own.Done, Record.Done);
        if (Record.StoppedBursts != 0)
          Own.StoppedAt = touchAt(Record.StoppedAt).What;
      }
    for (const AccessRecord &Each : From.Own.board().Accesses)
      if (Each.Count != 0 && Each.Site < Names->Sites.size())
        Run.Loops[loopFor(Each.Site)].Accesses.push_back(accessFrom(Each));
    for (auto &[Sites, Spent] : From.Stacks)
      Run.Stacks.push_back(stackFrom(Sites, std::move(Spent)));
    if (From.Own.board().Refused != 0)
      noteGap(
          "an object is from a newer Weft, or there was no room for it, so loops were only timed");
    if (From.Own.board().Overflows != 0)
      noteGap("there was no room for the accesses of all loops");
  }

  void noteGap(const std::string &Text) {
    if (std::ranges::find(Run.Gaps, Text) == Run.Gaps.end())
      Run.Gaps.push_back(Text);
  }

private:
  int loopFor(uint32_t Number) {
    const Symbols::Site &Site = Names->Sites[Number];
    const Loop &Source = Site.Source;
    const int Parent = Names->Sites[Site.Parent].IsLoop ? loopFor(Site.Parent) : None;
    // The loops of one macro have one place.
    const bool IsTwin = Parent != None && Run.Loops[Parent].Where.Line == Source.Where.Line &&
                        Names->Sites[Site.Parent].Column == Site.Column;
    const auto [Entry, IsNew] =
        Loops.try_emplace({Source.Where.File, Source.Where.Line, Site.Column,
                           IsTwin ? Parent : None, Source.Lanes.Name},
                          Run.Loops.size());
    if (IsNew)
      Run.Loops.emplace_back(Source).Parent = Parent;
    return Entry->second;
  }

  [[nodiscard]] Symbols::Touch touchAt(uint32_t Number) const {
    return Number < Names->Accesses.size() ? Names->Accesses[Number] : Symbols::Touch();
  }

  [[nodiscard]] Access accessFrom(const AccessRecord &Record) const {
    const auto Real = [](auto Number) { return static_cast<double>(Number); };
    const auto PatternOf = [&](const Stride &S) {
      return Pattern{Real(S.Favourite), Real(S.Seen), Real(S.Repeats)};
    };
    const auto DependenceOf = [&](const Meeting &M) {
      return M.Distance == 0 ? Dependence() : Dependence{touchAt(M.Earlier).What, Real(M.Distance)};
    };
    const Symbols::Touch Own = touchAt(Record.Access);
    return {Own.What,
            Own.Writes,
            Real(Record.Count),
            Real(Record.Bytes),
            Real(Record.Lowest),
            Real(Record.Highest),
            Real(Record.FirstLines),
            Real(Record.LaterLines),
            PatternOf(Record.Step),
            PatternOf(Record.Across),
            DependenceOf(Record.Flow),
            DependenceOf(Record.Reuse)};
  }

  Stack stackFrom(const std::vector<uint32_t> &Sites, Stack Made) {
    const auto Append = [](std::vector<int> &List, int Index) {
      if (std::ranges::find(List, Index) == List.end())
        List.push_back(Index);
    };
    for (const uint32_t Site : Sites) {
      const Loop &Source = Names->Sites[Site].Source;
      if (Names->Sites[Site].IsLoop)
        Append(Made.Loops, loopFor(Site));
      const auto [Entry, IsNew] =
          Functions.try_emplace({Source.Where.File, Source.Function}, Run.Functions.size());
      if (IsNew)
        Run.Functions.push_back({Source.Function, Source.Where});
      Append(Made.Functions, Entry->second);
    }
    return Made;
  }

  Profile &Run;
  const Symbols *Names = nullptr;
  std::map<std::tuple<std::string, int, int, int, std::string>, int> Loops;
  std::map<std::pair<std::string, std::string>, int> Functions;
};

std::string describeEnding(int Status) {
  if (WIFSIGNALED(Status))
    return "was ended by a signal (" + std::string(strsignal(WTERMSIG(Status))) + ")";
  return Status == 0 ? "" : "exited with status " + std::to_string(WEXITSTATUS(Status));
}

} // namespace

Profile profileProgram(const std::vector<std::string> &Command) {
  namespace fs = std::filesystem;
  const fs::path Library = installedFile(WEFT_PROFILE_LIBRARY);
  const SignalRelay Relay;
  const TemporaryFolder Folder;
  Profile Run;
  Merger All(Run);
  Sampler Watching(Folder.path(), [&](Sampled &Each) { All.add(Each); });
  const auto Start = std::chrono::steady_clock::now();
  const int Status =
      runAttached(Command, {{abi::LibraryVariable, Library}, {FolderVariable, Folder.path()}});
  Run.Seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - Start).count();
  const Samples Taken = Watching.stop();
  Run.Command = Command;
  Run.Failure = describeEnding(Status);
  Run.ProbeSeconds = Taken.ProbeSeconds;
  if (Taken.Processes == 0 && !Taken.Failure.empty())
    throw std::runtime_error(Taken.Failure);
  if (Taken.Processes == 0)
    throw std::runtime_error(
        "'" + Command.front() + "' " + (Run.Failure.empty() ? "" : Run.Failure + ", and ") +
        "gave no profile. Rebuild it with --weft-profile, at -O2 or -O3 and not -static, as in\n"
        "  weftcc -O3 -march=native -fopenmp --weft-profile prog.c -o prog\nor\n"
        "  make -B CC='weftcc --weft-profile' CXX='weftc++ --weft-profile'");
  if (!Taken.Failure.empty())
    All.noteGap("sampling ended early: " + Taken.Failure);
  return Run;
}

} // namespace weft::tool::advise
