#include "Report.h"

#include <span>

#include "Program.h"
#include "Text.h"

namespace weft::tool {
namespace {

constexpr int BarWidth = 36;
constexpr size_t MaxCurves = 12;

std::string against(double Value, double Threshold) {
  return printed("%.2f (threshold %.2f)", Value, Threshold);
}

std::string gainOf(const Curve &C) {
  const std::optional<double> Uncontended = C.uncontendedGain();
  return percent(*C.gain()) + " of the faster device's time; without contention " +
         (Uncontended ? percent(*Uncontended) : "not measured");
}

std::string energyOf(const Curve &C) {
  const auto Joules = [&](int Share) {
    const std::optional<double> Used = C.Points.at(Share).Joules;
    return Used.value_or(HUGE_VAL);
  };
  int Least = C.bestShare();
  for (const auto &[Share, At] : C.Points)
    if (Joules(Share) < Joules(Least))
      Least = Share;
  if (!C.Points.at(Least).Joules)
    return "not available";
  return printed("least at a share of %d%%, %.4g J", Least, Joules(Least));
}

void print(const std::vector<Fact> &Facts) {
  for (const auto &[Label, Value] : Facts)
    std::printf("  %-26s %s\n", Label.c_str(), Value.c_str());
}

void printPoints(const Curve &C) {
  double Longest = 0;
  bool HasEnergy = false;
  for (const auto &[Share, At] : C.Points) {
    Longest = std::max(Longest, At.Seconds);
    HasEnergy = HasEnergy || At.Joules;
  }
  std::printf("  %5s %11s %14s%s\n", "share", "time", "no contention",
              HasEnergy ? "     joules" : "");
  for (const auto &[Share, At] : C.Points) {
    const auto Alone = C.Uncontended.find(Share);
    std::printf("  %4d%% %11s %14s", Share, duration(At.Seconds).c_str(),
                Alone == C.Uncontended.end() ? "-" : duration(Alone->second).c_str());
    if (HasEnergy)
      std::printf(" %10s", At.Joules ? printed("%.4g", *At.Joules).c_str() : "-");
    const std::string Bar(std::max(1L, std::lround(BarWidth * At.Seconds / Longest)), '#');
    std::printf("  %s%s\n", Bar.c_str(), Share == C.bestShare() ? " best" : "");
  }
}

void print(const std::string &Title, const Curve &C, const Sweep &Measured) {
  std::printf("\n%s\n", Title.c_str());
  if (C.whyFixed().empty())
    printPoints(C);
  print(factsOf(C, Measured));
}

} // namespace

std::vector<Fact> factsOf(const Sweep &Measured) {
  std::vector<Fact> Facts = {{"CPU, whose share is given", Measured.Devices.front()},
                             {"GPU", joined(std::span(Measured.Devices).subspan(1))},
                             {"times", "the shortest of " + counted(Measured.Rounds, "run")},
                             {"peak bandwidth", printed("%.1f GB/s, as all cores copy memory",
                                                        Measured.PeakBandwidth / 1e9)},
                             {"energy counters", Measured.EnergySources}};
  if (const size_t Left = Measured.stepsLeft().size())
    Facts.push_back({"unfinished", counted(Left, "run") + " to go"});
  return Facts;
}

std::vector<Fact> factsOf(const Curve &C, const Sweep &Measured) {
  const int Best = C.bestShare();
  const KernelProfile &Launches = C.Points.at(Best).Launches;
  std::vector<Fact> Facts = {
      {"launches", std::to_string(Launches.Launches) + ", taking " + duration(Launches.Seconds)}};
  if (const std::string Why = C.whyFixed(); !Why.empty()) {
    Facts.push_back({"never split", Why});
    return Facts;
  }
  if (const std::optional<Indicators> Found = C.indicators())
    Facts.insert(Facts.end(),
                 {{"class", nameOf(Found->behaviour())},
                  {"best share", std::to_string(Best) + "%"},
                  {"co-run indicator", against(Found->Corun, Indicators::CorunThreshold)},
                  {"device-choosing indicator",
                   against(Found->DeviceChoosing, Indicators::ChoosingThreshold)},
                  {"gain", gainOf(C)}});
  else
    Facts.push_back({"class", "unknown, since some shares have no time"});
  const std::optional<double> Overlap = C.overlap();
  const double Bandwidth = C.bandwidthAt(Best);
  Facts.insert(Facts.end(), {{"overlap ratio", Overlap ? percent(*Overlap) : "not measured"},
                             {"bandwidth use",
                              printed("%.3g GB/s by the buffers' sizes, %.0f%% of the peak",
                                      Bandwidth / 1e9, 100 * Bandwidth / Measured.PeakBandwidth)},
                             {"energy", energyOf(C)}});
  for (const auto &[Reason, Count] : Launches.WhyWhole)
    Facts.push_back({counted(Count, "launch", "es") + " ran whole", Reason});
  return Facts;
}

void printReport(const Sweep &Measured, const Analysis &Found) {
  std::printf("sweep of %s\n", shellText(Measured.Command).c_str());
  print(factsOf(Measured));
  for (const Curve &Each :
       std::span(Found.Kernels).first(std::min(Found.Kernels.size(), MaxCurves)))
    print("kernel " + Each.Name, Each, Measured);
  if (Found.Kernels.size() > MaxCurves)
    std::printf("\nThe chart and the JSON have %s as well.\n",
                counted(Found.Kernels.size() - MaxCurves, "shorter kernel").c_str());
  if (!Found.Program.Points.empty())
    print(Found.Program.Name, Found.Program, Measured);
  for (const std::string &Warning : Found.Warnings)
    notify("warning: " + Warning);
}

} // namespace weft::tool
