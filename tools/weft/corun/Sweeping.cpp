// `weft corun sweep`: takes a sweep's steps, and saves it after each.
//
// The cache keeps one finished sweep for each command, folder and set of devices. An unfinished one
// has another name, so that it neither replaces a finished one nor is trained on.

#include <filesystem>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "Actions.h"
#include "CacheFiles.h"
#include "Energy.h"
#include "Machine.h"
#include "Program.h"
#include "Report.h"
#include "Signals.h"
#include "Text.h"
#include "node/Rank.h"

namespace weft::tool {
namespace {

namespace fs = std::filesystem;

/// A bar that is redrawn on a terminal, and elsewhere a line for each run.
class Progress {
public:
  explicit Progress(size_t Total) : Total(Total) {}
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress() {
    if (IsTerminal)
      std::fputs(EraseLine, stderr);
  }

  void begin(Step Next) {
    constexpr std::array Suffixes{", to warm up", "", ", in turns"};
    const std::string Doing =
        printed("run %zu of %zu: share %d%%%s", Done + 1, Total, Next.Share, Suffixes[Next.How]);
    if (IsTerminal)
      std::fprintf(stderr, "%s[%-*s] %s", EraseLine, Width,
                   std::string(Width * Done / Total, '#').c_str(), Doing.c_str());
    else
      notify(Doing);
    ++Done;
  }

private:
  static constexpr int Width = 30;
  static constexpr const char *EraseLine = "\r\033[K";

  const bool IsTerminal = isatty(STDERR_FILENO);
  const size_t Total;
  size_t Done = 0;
};

Json withReport(const Sweep &Measured, const Analysis &Found) {
  Json File = Measured.toJson();
  File["finished"] = Measured.stepsLeft().empty();
  File.update(Found.toJson(Measured.PeakBandwidth));
  return File;
}

class Sweeper {
public:
  Sweeper(const CorunOptions &O, Sweep Begun) : O(O), Measured(std::move(Begun)) {}

  void run() {
    const SignalRelay Relay;
    try {
      measure();
    } catch (const Ending &) {
      notify("the sweep was interrupted");
      conclude();
      throw;
    } catch (const std::runtime_error &) {
      conclude();
      throw;
    }
    conclude();
  }

private:
  void measure() {
    std::vector<Step> Steps = Measured.stepsLeft();
    if (Steps.empty())
      return;
    // Drivers build a kernel for each device, and may do so again for a part of a range.
    constexpr std::array<Step, 3> WarmUps{
        {{50, Step::WarmUp}, {0, Step::WarmUp}, {100, Step::WarmUp}}};
    const EnergyMeter Meter;
    Progress Bar(WarmUps.size() + Steps.size());
    for (const Step Next : WarmUps) {
      Bar.begin(Next);
      Measured.take(Next, Meter);
    }
    if (Measured.PeakBandwidth == 0) {
      requireSplitting();
      Measured.PeakBandwidth = measurePeakBandwidth();
      Measured.EnergySources = Meter.describe();
    }
    chooseKeptName();
    for (const Step Next : Steps) {
      Bar.begin(Next);
      Measured.take(Next, Meter);
      HasNews = true;
      save(false);
    }
  }

  void requireSplitting() const {
    Sweep WarmUps = Measured;
    for (Trial &Each : WarmUps.Trials)
      Each.Taken.How = Step::Together;
    std::string Reasons;
    for (const Curve &Kernel : Analysis(WarmUps).Kernels) {
      if (Kernel.whyFixed().empty())
        return;
      Reasons += "\n  " + Kernel.Name + ": " + Kernel.whyFixed();
    }
    throw std::runtime_error("no kernel of '" + O.Command.front() +
                             "' can be split, so there are no shares to compare" + Reasons);
  }

  void chooseKeptName() {
    const std::string Folder = sweepFolder();
    std::error_code Ignored;
    fs::create_directories(Folder, Ignored);
    if (access(Folder.c_str(), W_OK) != 0) {
      Unkept = Folder.empty() ? "there is no cache folder" : "'" + Folder + "' cannot be written";
      return;
    }
    const std::string Identity = shellText(O.Command) + '\n' + fs::current_path().string() + '\n' +
                                 Measured.Input + '\n' + joined(Measured.Devices);
    Kept = Folder + "/" + fs::path(O.Command.front()).filename().string().substr(0, 64) + "-" +
           runtime::digestOf(Identity);
  }

  [[nodiscard]] std::string keptAs(const char *Ending) const {
    return Kept.empty() ? "" : Kept + Ending;
  }

  /// Returns the files, some of which may be unnamed; the user's own come first.
  std::array<std::string, 3> save(bool IsLast) const {
    const bool IsFinished = Measured.stepsLeft().empty();
    const std::string Unfinished = keptAs(".unfinished");
    std::error_code Ignored;
    std::array Paths{O.JsonPath, fs::equivalent(O.Resumed, Unfinished, Ignored) ? "" : O.Resumed,
                     IsFinished ? keptAs(".json") : Unfinished};
    const Json File = withReport(Measured, Analysis(Measured));
    for (const std::string &Path : Paths)
      // A pipe's reader wants one report.
      if (IsLast || isReplacedWhole(Path))
        writeJson(Path, File);
    if (IsFinished && IsLast)
      fs::remove(Unfinished, Ignored);
    return Paths;
  }

  void conclude() const {
    const bool IsFinished = Measured.stepsLeft().empty();
    if (!HasNews && !IsFinished)
      return;
    const Analysis Found(Measured);
    printReport(Measured, Found);
    const std::array<std::string, 3> Paths = save(true);
    const std::string Chart = O.Chart.empty() && IsFinished ? keptAs(".html") : O.Chart;
    writeFile(Chart, chartOf(Measured, Found));
    if (!Chart.empty())
      notify("the chart is " + Chart);
    if (!Unkept.empty())
      notify("the sweep is not kept for `weft corun train`: " + Unkept);
    if (IsFinished && !Kept.empty())
      notify("the sweep is kept as " + Paths.back());
    const auto Resumable = std::ranges::find_if(
        Paths, [](const std::string &Path) { return fs::is_regular_file(Path); });
    if (!IsFinished && Resumable != Paths.end())
      notify("to finish it: weft corun sweep --resume " + shellText({*Resumable}) + " -- " +
             shellText(O.Command));
  }

  const CorunOptions &O;
  Sweep Measured;
  /// The path in the cache without its ending, or why there is none.
  std::string Kept, Unkept;
  bool HasNews = false;
};

Sweep resume(const CorunOptions &O) {
  Sweep Begun = readSweep(O.Resumed);
  // The file holds a byte that is not UTF-8 as U+FFFD.
  const std::string Own = Json(O.Command).dump(-1, ' ', false, Json::error_handler_t::replace);
  if (Json(Begun.Command).dump() != Own)
    throw std::runtime_error("'" + O.Resumed +
                             "' is a sweep of another command: " + shellText(Begun.Command));
  if (Begun.Host != runtime::hostName())
    throw std::runtime_error("'" + O.Resumed + "' was begun on another host, " + Begun.Host);
  Begun.Command = O.Command;
  return Begun;
}

} // namespace

void sweep(const CorunOptions &O) {
  Sweeper(O, O.Resumed.empty() ? Sweep{O.Command, fs::absolute(O.Input), runtime::hostName(),
                                       O.Rounds, !O.SkipsTurns}
                               : resume(O))
      .run();
}

void showSweep(const CorunOptions &O) {
  const Sweep Measured = readSweep(O.Saved);
  const Analysis Found(Measured);
  printReport(Measured, Found);
  writeFile(O.Chart, chartOf(Measured, Found));
  writeJson(O.JsonPath, withReport(Measured, Found));
}

} // namespace weft::tool
