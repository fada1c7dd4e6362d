// `weft corun train`. It learns two trees: `predict` has run the program and knows its times, but
// the runtime must guess before a kernel's first launch.

#include <filesystem>
#include <set>

#include <nlohmann/json.hpp>

#include "Actions.h"
#include "Cases.h"
#include "Learn.h"
#include "Rules.h"
#include "Text.h"

namespace weft::tool {
namespace {

namespace fs = std::filesystem;
using namespace runtime;

constexpr int ReportVersion = 1;
/// With more groups than this, several are left out at once.
constexpr size_t MaxFolds = 500;

std::vector<std::string> keptSweeps() {
  std::set<std::string> Paths;
  std::error_code Ignored;
  for (const fs::directory_entry &Entry : fs::directory_iterator(sweepFolder(), Ignored))
    if (Entry.path().extension() == ".json")
      Paths.insert(Entry.path());
  if (Paths.empty())
    throw std::runtime_error("this host has no finished sweep: run `weft corun sweep -- PROGRAM` " +
                             std::string("on several programs first, or name the files"));
  return {Paths.begin(), Paths.end()};
}

struct Lessons {
  std::vector<Example> Examples;
  /// For each example, a number of its own, and one that it shares with kernels of the same name.
  std::vector<size_t> Each, ByName;
  size_t Names = 0;
};

Lessons gather(const std::vector<std::string> &Paths) {
  Lessons All;
  std::map<std::string, size_t> Numbers;
  std::set<std::string> DeviceSets;
  for (const std::string &Path : Paths) {
    const Cases Read = readCases(Path);
    const size_t Before = All.Examples.size();
    for (const Case &Kernel : Read.Kernels)
      if (Kernel.Kind) {
        All.Each.push_back(All.Examples.size() % MaxFolds);
        All.ByName.push_back(Numbers.try_emplace(Kernel.Name, Numbers.size()).first->second %
                             MaxFolds);
        All.Examples.push_back({Kernel.Values, *Kernel.Kind, Kernel.Share});
      }
    if (All.Examples.size() == Before)
      notify("'" + Path + "' has no kernel with a class, and is left out");
    else if (!Read.Devices.empty())
      DeviceSets.insert(joined(Read.Devices, " and "));
  }
  if (All.Examples.empty())
    throw std::runtime_error("there is no kernel to learn from");
  if (DeviceSets.size() > 1)
    notify(
        "warning: one model will not fit sweeps on different devices; name those of one set:\n  " +
        joined(DeviceSets, "\n  "));
  All.Names = Numbers.size();
  return All;
}

Lessons beforeLaunch(Lessons All) {
  const FeatureValues Known = valuesOf({.GroupSize = 1});
  for (Example &Each : All.Examples)
    for (size_t At = 0; At < Known.size(); ++At)
      if (!Known[At])
        Each.Values[At].reset();
  return All;
}

/// Prints it too.
double accuracy(const char *Method, size_t Right, size_t Total) {
  const double Part = static_cast<double>(Right) / static_cast<double>(Total);
  std::printf("  %s: %zu of %zu right (%s)\n", Method, Right, Total, percent(Part).c_str());
  return Part;
}

/// Prints it too.
Json assess(const char *Title, const Tree &Root, const Lessons &All) {
  std::printf("\n%s\n", Title);
  const Rules Learnt(Root);
  Learnt.print();
  const size_t Total = All.Examples.size();
  std::optional<double> LeavingOne, LeavingName;
  if (Total > 1)
    LeavingOne = accuracy(Total > MaxFolds ? "cross-validation" : "leave-one-out",
                          countCrossValidated(All.Examples, All.Each), Total);
  if (All.Names > 1 && All.Names < Total)
    LeavingName = accuracy("leaving out all kernels of one name",
                           countCrossValidated(All.Examples, All.ByName), Total);
  return {{"rules", Learnt.toJson()},
          {"leave_one_out", orNull(LeavingOne)},
          {"leave_one_name_out", orNull(LeavingName)}};
}

std::string prepareDefaultPath() {
  std::string Path = defaultModelPath();
  if (Path.empty())
    throw std::runtime_error("there is no cache folder for the model: set WEFT_CACHE, or use -o");
  std::error_code Ignored;
  fs::create_directories(corunFolder(), Ignored);
  return Path;
}

} // namespace

void train(const CorunOptions &O) {
  const std::vector<std::string> Paths = O.Sweeps.empty() ? keptSweeps() : O.Sweeps;
  const Lessons All = gather(Paths), Early = beforeLaunch(All);
  const Model Learnt{learnTree(All.Examples), learnTree(Early.Examples)};
  const std::string Path = O.Model.empty() ? prepareDefaultPath() : O.Model;
  writeFile(Path, formatModel(Learnt));

  std::printf("%s from %s\n", counted(All.Examples.size(), "kernel").c_str(),
              counted(Paths.size(), "file").c_str());
  Json Report = {
      {"format", "weft-training"}, {"version", ReportVersion}, {"files", Paths}, {"model", Path}};
  const auto &Counts = Learnt.Measured.Seen.Weights;
  for (size_t At = 0; At < Counts.size(); ++At) {
    std::printf("  %-16s %.0f\n", BehaviourNames[At], Counts[At]);
    Report["classes"][BehaviourNames[At]] = std::lround(Counts[At]);
  }
  Report["commonest_class"] = accuracy("always guessing the commonest class",
                                       std::lround(std::ranges::max(Counts)), All.Examples.size());
  Report["measured"] = assess("rules for `weft corun predict`", Learnt.Measured, All);
  Report["before_launch"] =
      assess("rules for the runtime's first guess", Learnt.BeforeLaunch, Early);
  notify("the model is " + Path);
  writeJson(O.JsonPath, Report);
}

} // namespace weft::tool
