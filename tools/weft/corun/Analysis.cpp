#include "Analysis.h"

#include <set>

#include <nlohmann/json.hpp>

#include "Text.h"

namespace weft::tool {
namespace {

constexpr size_t ShareCount = (100 / Sweep::Stride) + 1;
/// The journal's resolution. Times are divided by.
constexpr double ShortestTime = 1e-9;
/// Beside the 15% that make a kernel friendly.
constexpr double MaxNoise = 0.1, MinLaunchPart = 0.1;

void add(Curve &To, const Trial &Run, double Seconds, const KernelProfile &Launches) {
  const int Share = Run.Taken.Share;
  Seconds = std::max(Seconds, ShortestTime);
  if (Run.Taken.How == Step::InTurns) {
    // Launches of several threads or processes overlap, so their times cannot be taken off.
    if (Launches.Seconds > Seconds)
      return;
    const double Left =
        std::max(Seconds - Launches.Seconds + Launches.SlowestPartSeconds, ShortestTime);
    double &Least = To.Uncontended.try_emplace(Share, Left).first->second;
    Least = std::min(Least, Left);
  } else if (!To.Points.contains(Share) || Seconds < To.Points.at(Share).Seconds) {
    // The counters are too slow for one launch, so a kernel gets the run's mean power.
    const std::optional<double> Joules =
        Run.Joules ? std::optional(*Run.Joules * Seconds / std::max(Run.Seconds, ShortestTime))
                   : std::nullopt;
    To.Points.insert_or_assign(Share, Point{Seconds, Launches, Joules, Run.Ipc});
  }
}

/// Many programs print their own times. Outputs are compared only if a share has repeated its own.
std::vector<std::string> compareOutputs(const Sweep &Measured) {
  std::map<int, std::string> Outputs;
  for (const Trial &Each : Measured.Trials)
    if (Outputs.try_emplace(Each.Taken.Share, Each.OutputHash).first->second != Each.OutputHash)
      return {};
  if (Outputs.size() == Measured.Trials.size())
    return {};
  std::vector<std::string> Others;
  for (const auto &[Share, Output] : Outputs)
    if (Output != Outputs.begin()->second)
      Others.push_back(std::to_string(Share) + "%");
  if (Others.empty())
    return {};
  return {"the output repeats from run to run, but at " + joined(Others) + " it is not that at " +
          std::to_string(Outputs.begin()->first) +
          "%; the devices may round differently, or a kernel may have a race"};
}

/// By how much the launches of a share's second shortest run typically take longer than its best.
double noiseOf(const Sweep &Measured) {
  std::map<int, std::multiset<double>> Times;
  for (const Trial &Each : Measured.Trials)
    if (Each.Taken.How == Step::Together)
      Times[Each.Taken.Share].insert(std::max(Each.Launched.total().Seconds, ShortestTime));
  std::vector<double> Gaps;
  for (const auto &[Share, Sorted] : Times)
    if (Sorted.size() > 1)
      Gaps.push_back((*std::next(Sorted.begin()) / *Sorted.begin()) - 1);
  std::ranges::sort(Gaps);
  return Gaps.empty() ? 0 : Gaps[Gaps.size() / 2];
}

Json curveToJson(const Curve &C, double PeakBandwidth) {
  if (C.Points.empty())
    return {};
  Json Points = Json::array();
  for (const auto &[Share, At] : C.Points)
    Points.push_back({{"share", Share},
                      {"seconds", At.Seconds},
                      {"uncontended_seconds",
                       C.Uncontended.contains(Share) ? Json(C.Uncontended.at(Share)) : Json()},
                      {"joules", orNull(At.Joules)}});
  const std::optional<Indicators> Found = C.indicators();
  const double Bandwidth = C.bandwidthAt(C.bestShare());
  return {{"name", C.Name},
          {"class", Found ? Json(nameOf(Found->behaviour())) : Json()},
          {"not_split", C.whyFixed().empty() ? Json() : Json(C.whyFixed())},
          {"best_share", C.bestShare()},
          {"corun_indicator", Found ? Json(Found->Corun) : Json()},
          {"device_choosing_indicator", Found ? Json(Found->DeviceChoosing) : Json()},
          {"overlap_ratio", orNull(C.overlap())},
          {"bytes_per_second", Bandwidth},
          {"bandwidth_use", Bandwidth / PeakBandwidth},
          {"gain", orNull(C.gain())},
          {"uncontended_gain", orNull(C.uncontendedGain())},
          {"curve", std::move(Points)}};
}

} // namespace

std::string Curve::whyFixed() const {
  if (!hasEnds())
    return "";
  std::set<std::string> Reasons;
  for (const auto &[Share, At] : Points) {
    if (At.Launches.SplitLaunches > 0 || At.Launches.partOf(0) != Points.at(0).Launches.partOf(0))
      return "";
    for (const auto &[Reason, Count] : At.Launches.WhyWhole)
      Reasons.insert(Reason);
  }
  return Reasons.empty() ? "it runs on the same device at every share" : joined(Reasons, "; ");
}

double Curve::single() const { return std::min(Points.at(0).Seconds, Points.at(100).Seconds); }

std::optional<Indicators> Curve::indicators() const {
  if (Points.size() < ShareCount || !whyFixed().empty())
    return std::nullopt;
  return Indicators::of(Points.at(100).Seconds, Points.at(0).Seconds,
                        Points.at(bestShare()).Seconds);
}

int Curve::bestShare() const {
  return std::ranges::min_element(Points, {}, [](const auto &Each) { return Each.second.Seconds; })
      ->first;
}

std::optional<double> Curve::overlap() const {
  if (!Points.contains(50) || Points.at(50).Launches.PossibleOverlapSeconds == 0)
    return std::nullopt;
  return Points.at(50).Launches.OverlapSeconds / Points.at(50).Launches.PossibleOverlapSeconds;
}

double Curve::bandwidthAt(int Share) const {
  const KernelProfile &Sums = Points.at(Share).Launches;
  return (static_cast<double>(Sums.BytesRead) + static_cast<double>(Sums.BytesWritten)) /
         std::max(Sums.Seconds, ShortestTime);
}

std::optional<double> Curve::gain() const {
  if (const std::optional<Indicators> Found = indicators())
    return 1 - Found->Corun;
  return std::nullopt;
}

std::optional<double> Curve::uncontendedGain() const {
  if (!indicators() || Uncontended.size() < ShareCount - 2)
    return std::nullopt;
  double Shortest = single();
  for (const auto &[Share, Seconds] : Uncontended)
    Shortest = std::min(Shortest, Seconds);
  return 1 - (Shortest / single());
}

// As in the paper, all but the time ratio and the IPC describe the run on the GPU.
std::optional<runtime::FeatureValues> Curve::features() const {
  if (!hasEnds())
    return std::nullopt;
  const Point &Cpu = Points.at(100), &Gpu = Points.at(0);
  const KernelProfile &Sums = Gpu.Launches;
  runtime::FeatureValues Values = runtime::valuesOf(
      {Sums.WorkItems / Sums.Launches, Sums.GroupSizes / Sums.Launches,
       Sums.BytesRead / Sums.Launches, Sums.BytesWritten / Sums.Launches, Sums.LocalMemory != 0});
  Values[runtime::TimeRatio] = Cpu.Seconds / Gpu.Seconds;
  Values[runtime::Bandwidth] = bandwidthAt(0);
  Values[runtime::KernelTime] = Gpu.Seconds / static_cast<double>(Sums.Launches);
  Values[runtime::Ipc] = Cpu.Ipc;
  return Values;
}

Analysis::Analysis(const Sweep &Measured)
    : Program{"the whole program"}, Warnings(compareOutputs(Measured)) {
  if (const double Noise = noiseOf(Measured); Noise > MaxNoise)
    Warnings.push_back("runs at one share differ by " + percent(Noise) + ", so the classes may " +
                       "be chance; try a quieter machine, a larger input or more --runs");
  std::map<std::string, Curve> ByName;
  for (const Trial &Run : Measured.Trials) {
    if (Run.Taken.How == Step::WarmUp)
      continue;
    add(Program, Run, Run.Seconds, Run.Launched.total());
    for (const auto &[Name, Kernel] : Run.Launched.Kernels)
      add(ByName.try_emplace(Name, Name).first->second, Run, Kernel.Seconds, Kernel);
  }
  if (Program.indicators()) {
    const Point &Best = Program.Points.at(Program.bestShare());
    if (const double Part = Best.Launches.Seconds / Best.Seconds; Part < MinLaunchPart)
      Warnings.push_back("launches take " + percent(Part) + " of the program's time, so its own " +
                         "curve is mostly chance; see those of the kernels");
  }
  for (auto &[Name, Each] : ByName)
    if (!Each.Points.empty())
      Kernels.push_back(std::move(Each));
  std::ranges::sort(Kernels, {}, [](const Curve &Each) {
    return std::pair(-Each.Points.at(Each.bestShare()).Seconds, std::string_view(Each.Name));
  });
}

Json Analysis::toJson(double PeakBandwidth) const {
  Json List = Json::array();
  for (const Curve &Each : Kernels)
    List.push_back(curveToJson(Each, PeakBandwidth));
  return {{"program", curveToJson(Program, PeakBandwidth)},
          {"kernels", std::move(List)},
          {"warnings", Warnings}};
}

} // namespace weft::tool
