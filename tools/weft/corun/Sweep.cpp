#include "Sweep.h"

#include <algorithm>
#include <linux/perf_event.h>

#include <nlohmann/json.hpp>

#include "Energy.h"
#include "Machine.h"
#include "Text.h"
#include "Watch.h"
#include "corun/Model.h"

namespace weft::tool {
namespace {

constexpr unsigned SweepVersion = 1;
constexpr std::array ModeNames{"warm-up", "together", "in-turns"};

/// A sweep that is cut short has the ends of the curve and its middle first.
constexpr std::array ShareOrder{0, 100, 50, 20, 80, 40, 60, 10, 90, 30, 70};

std::vector<std::string> textsAt(const Json &Object, const char *Key) {
  const Json &List = listAt(Object, Key);
  if (List.empty() || !std::ranges::all_of(List, &Json::is_string))
    rejectMember(Key, "a list of strings");
  return List;
}

Trial readTrial(const Json &Object) {
  const uint64_t Share = countAt(Object, "share");
  if (Share > 100 || Share % Sweep::Stride != 0)
    rejectMember("share", "one of 0, 10, ... 100");
  const auto *const Mode = std::ranges::find(ModeNames, textAt(Object, "mode"));
  if (Mode == ModeNames.end())
    rejectMember("mode", "one of " + joined(ModeNames));
  Trial Read{{static_cast<int>(Share), static_cast<Step::Mode>(Mode - ModeNames.begin())},
             amountAt(Object, "seconds"),
             textAt(Object, "output"),
             optionalAmountAt(Object, "joules"),
             optionalAmountAt(Object, "ipc")};
  Read.Launched.add(listAt(Object, "kernels"));
  return Read;
}

} // namespace

// Each round has all shares, so that a change in the machine's speed falls on them alike.
std::vector<Step> Sweep::stepsLeft() const {
  std::vector<Step> Steps;
  for (int Round = 0; Round < Rounds; ++Round) {
    for (const int Share : ShareOrder)
      Steps.push_back({Share, Step::Together});
    for (const int Share : ShareOrder)
      if (HasTurns && Share % 100 != 0)
        Steps.push_back({Share, Step::InTurns});
  }
  for (const Trial &Done : Trials)
    if (const auto Found = std::ranges::find(Steps, Done.Taken); Found != Steps.end())
      Steps.erase(Found);
  return Steps;
}

void Sweep::take(Step Next, const EnergyMeter &Meter) {
  const Watch Watching;
  Variables Changes = Watching.variables(Next.Share);
  Changes.insert({{"WEFT_CORUN_TURNS", Next.How == Step::InTurns ? "1" : ""},
                  {"WEFT_STATS", ""},
                  {"WEFT_TRACE", ""}});
  const ChildCounter Instructions(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS),
      Cycles(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
  Outcome Run;
  const std::optional<double> Joules =
      Meter.measure([&] { Run = runProgram(Command, Changes, Input); });

  Watch::Findings Found = Watching.collect(Command.front());
  if (!Found.Gap.empty())
    throw std::runtime_error(
        Found.Gap + (Run.Messages.empty() ? "" : ". Its last messages were:\n" + Run.Messages));
  const std::vector<std::string> Seen = Found.Launched.devices();
  if (Devices.empty() && Seen.size() < 2)
    throw std::runtime_error("'" + Command.front() + "' has only one device, " + joined(Seen) +
                             ", so there are no shares to compare. `weft devices` lists those " +
                             "present, and WEFT_DEVICE names those to use");
  if (Devices.empty())
    Devices = Seen;
  if (Seen != Devices)
    throw std::runtime_error("the devices were " + joined(Devices, " and ") + ", but now are " +
                             joined(Seen, " and "));

  const std::optional<double> Retired = Instructions.count(), Passed = Cycles.count();
  Trials.push_back({Next, Run.Seconds, printed("%016zx", Run.OutputHash), Joules,
                    Retired && Passed ? std::optional(*Retired / *Passed) : std::nullopt,
                    std::move(Found.Launched)});
}

Sweep Sweep::fromJson(const Json &File) {
  if (!File.contains("format") || File["format"] != Format)
    throw std::runtime_error(std::string("it is no sweep: its 'format' is not '") + Format + "'");
  requireVersion(File, SweepVersion);
  const uint64_t Rounds = countAt(File, "runs");
  if (Rounds < 1 || Rounds > MaxRounds)
    rejectMember("runs", "from 1 to " + std::to_string(MaxRounds));
  if (!File.contains("turns") || !File["turns"].is_boolean())
    rejectMember("turns", "true or false");
  Sweep Read{textsAt(File, "command"),
             textAt(File, "input"),
             textAt(File, "host"),
             static_cast<int>(Rounds),
             File["turns"],
             textsAt(File, "devices"),
             amountAt(File, "peak_bytes_per_second"),
             textAt(File, "energy_sources")};
  if (Read.PeakBandwidth < 1)
    rejectMember("peak_bytes_per_second", "at least 1");
  for (const Json &Each : listAt(File, "trials"))
    Read.Trials.push_back(readTrial(Each));
  return Read;
}

Json Sweep::toJson() const {
  Json List = Json::array();
  for (const Trial &Each : Trials)
    List.push_back({{"share", Each.Taken.Share},
                    {"mode", ModeNames[Each.Taken.How]},
                    {"seconds", Each.Seconds},
                    {"output", Each.OutputHash},
                    {"joules", orNull(Each.Joules)},
                    {"ipc", orNull(Each.Ipc)},
                    {"kernels", Each.Launched.toJson()}});
  return {{"format", Format},
          {"version", SweepVersion},
          {"command", Command},
          {"input", Input},
          {"host", Host},
          {"runs", Rounds},
          {"turns", HasTurns},
          {"devices", Devices},
          {"peak_bytes_per_second", PeakBandwidth},
          {"energy_sources", EnergySources},
          {"trials", std::move(List)}};
}

Sweep readSweep(const std::string &Path) {
  Sweep Read;
  readJson(Path, [&](const Json &File) { Read = Sweep::fromJson(File); });
  return Read;
}

std::string sweepFolder() {
  const std::string Folder = runtime::corunFolder();
  return Folder.empty() ? "" : Folder + "/sweeps";
}

} // namespace weft::tool
