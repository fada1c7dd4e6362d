// `weft corun predict`. Its JSON is a feature file, which `--from` reads again.

#include <filesystem>

#include <nlohmann/json.hpp>

#include "Actions.h"
#include "Cases.h"
#include "Energy.h"
#include "Rules.h"
#include "Settings.h"
#include "Signals.h"
#include "Text.h"

namespace weft::tool {
namespace {

using namespace runtime;

std::string modelPath(const CorunOptions &O) {
  if (!O.Model.empty())
    return O.Model;
  if (!settings().ModelFile.empty())
    return settings().ModelFile;
  if (!std::filesystem::exists(defaultModelPath()))
    throw std::runtime_error("this host has no model, and none comes with Weft: sweep several "
                             "programs with `weft corun sweep`, then run `weft corun train`");
  return defaultModelPath();
}

Cases measure(const CorunOptions &O) {
  const SignalRelay Relay;
  const EnergyMeter Meter;
  Sweep Ends{O.Command, O.Input};
  for (const int Share : {0, 100})
    Ends.take({Share, Step::Together}, Meter);
  return casesOf(Ends);
}

std::string describe(const FeatureValues &Values) {
  std::vector<std::string> Known;
  for (size_t At = 0; At < Values.size(); ++At)
    if (Values[At])
      Known.push_back(printed("%s %.4g", FeatureNames[At], *Values[At]));
  return Known.empty() ? "no feature is known" : joined(Known);
}

/// Prints it too.
Json predictionFor(const Case &Kernel, const Tree &Root, const Rules &Numbered) {
  if (!Kernel.WhyFixed.empty()) {
    std::printf("\n%s: never split: %s\n", Kernel.Name.c_str(), Kernel.WhyFixed.c_str());
    return {};
  }
  const Verdict Found = consult(Root, Kernel.Values);
  const Behaviour Kind = Found.Odds.commonest();
  const double Share = shareFor(Kind, Kernel.Values).value_or(Found.Odds.share());
  std::vector<std::string> Fired;
  Json Numbers = Json::array();
  for (const auto &[Leaf, Weight] : Found.Reached) {
    Fired.push_back("rule " + std::to_string(Numbered.numberOf(*Leaf)) +
                    (Found.Reached.size() > 1 ? " (" + percent(Weight) + ")" : ""));
    Numbers.push_back(Numbered.numberOf(*Leaf));
  }
  std::printf("\n%s: %s, share %s, by %s\n  %s\n", Kernel.Name.c_str(), nameOf(Kind),
              percent(Share).c_str(), joined(Fired, " and ").c_str(),
              describe(Kernel.Values).c_str());
  if (Kernel.Kind)
    std::printf("  measured: %s, share %s\n", nameOf(*Kernel.Kind), percent(Kernel.Share).c_str());
  return {{"class", nameOf(Kind)}, {"share", std::lround(100 * Share)}, {"rules", Numbers}};
}

} // namespace

void predict(const CorunOptions &O) {
  const std::string Path = modelPath(O);
  const Tree Root = readModel(Path).Measured;
  const Cases All = O.Saved.empty() ? measure(O) : readCases(O.Saved);
  if (All.Kernels.empty())
    throw std::runtime_error("'" + (O.Saved.empty() ? O.Command.front() : O.Saved) +
                             "' has no kernel that has run on each device alone");
  const Rules Numbered(Root);
  std::printf("rules of %s\n", Path.c_str());
  Numbered.print();

  Json Kernels = Json::array();
  for (const Case &Kernel : All.Kernels)
    Kernels.emplace_back(Kernel.toJson())["predicted"] = predictionFor(Kernel, Root, Numbered);
  // Only measured kernels are known to be of one program, and in the order of their times.
  const Json Program = All.Devices.empty() ? Json() : Kernels.front()["predicted"];
  if (!Program.is_null())
    std::printf("\nthe program, by its longest kernel: %s, share %d%%\n",
                textAt(Program, "class").c_str(), Program["share"].get<int>());
  writeJson(O.JsonPath, {{"format", Cases::Format},
                         {"version", Cases::Version},
                         {"model", Path},
                         {"rules", Numbered.toJson()},
                         {"program", Program},
                         {"kernels", Kernels}});
}

} // namespace weft::tool
