// `weft schemes`: times a program with neither level of parallelism, with each, and with both.
//
// Recording slows short loops down, so times come from runs without it. Separate runs under
// WEFT_STATS tell what part of the time is spent in Weft's loops and on the device; they also fill
// the caches of kernels and files.

#include <array>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <limits>
#include <set>

#include <nlohmann/json.hpp>

#include "Commands.h"
#include "JsonFile.h"
#include "Machine.h"
#include "Program.h"
#include "Speedup.h"
#include "Temporary.h"

namespace weft::tool {
namespace {

constexpr int MaxThreads = 1 << 16, MaxRuns = 1000;

struct Options {
  std::vector<std::string> Command;
  std::string Inner = "best", Input = "/dev/null", Json;
  int Threads = 0, Runs = 3;
};

struct Scheme {
  const char *Key, *Title;
  int Threads;
  std::string Place;
  /// The shortest run.
  Outcome Best{.Seconds = std::numeric_limits<double>::infinity()};
  std::set<size_t> Outputs = {};
};

/// What a run under WEFT_STATS showed; the shares are parts of its time.
struct Profile {
  double Seconds = 0, LoopShare = 0, DeviceShare = 0;
  bool UsedDevice = false;
};

struct Report {
  Scheme Serial, Threads, Inner, Nested;
  Speedups Model{};
  double CpuUtilization = 0;
  std::optional<double> DeviceUtilization = std::nullopt;
  std::vector<std::string> Warnings = {};

  [[nodiscard]] std::array<const Scheme *, 4> all() const {
    return {&Serial, &Threads, &Inner, &Nested};
  }
};

int defaultThreads() {
  const char *Asked = std::getenv("OMP_NUM_THREADS");
  if (const long Count = Asked ? std::strtol(Asked, nullptr, 10) : 0; Count > 0)
    return std::min<long>(Count, MaxThreads);
  return allowedCores();
}

Outcome run(const Options &O, int Threads, const std::string &Place, const std::string &Stats) {
  Variables Changes = {{"OMP_NUM_THREADS", std::to_string(Threads)},
                       {"WEFT_PLACE", Place},
                       {"WEFT_STATS", Stats},
                       {"WEFT_TRACE", ""}};
  // A program may ask for threads itself.
  if (Threads == 1)
    Changes["OMP_THREAD_LIMIT"] = "1";
  return runProgram(O.Command, Changes, O.Input);
}

nlohmann::json readStats(const std::string &Path, const std::string &Name) {
  if (!std::filesystem::exists(Path))
    throw std::runtime_error("'" + Name + "' did not load Weft's runtime. Build it with " +
                             "--weft-offload; if it was, -Rpass=weft shows whether Weft took any "
                             "of its loops, and libweft.so.1 must be where the program looks");
  nlohmann::json Stats = nlohmann::json::parse(std::ifstream(Path), nullptr, false);
  if (!Stats.is_object())
    throw std::runtime_error("'" + Name + "' ended without writing its statistics: it must " +
                             "return from main or call exit");
  if (Stats["version"] != 1)
    throw std::runtime_error("'" + Name + "' uses a runtime of another version of Weft");
  return Stats;
}

/// Under an MPI launcher each rank writes a file of its own. The first stands for all.
void keepFirstRank(const std::filesystem::path &Path) {
  std::set<std::filesystem::path, std::greater<>> Files;
  for (const auto &Entry : std::filesystem::directory_iterator(Path.parent_path()))
    if (Entry.path().string().starts_with(Path.string() + ".rank"))
      Files.insert(Entry.path());
  for (const std::filesystem::path &File : Files)
    std::filesystem::rename(File, Path);
}

Profile profile(const Options &O, int Threads, const std::string &Place) {
  const TemporaryFile File;
  // The runtime makes the file as soon as it is loaded.
  std::filesystem::remove(File.path());
  Profile P{.Seconds = run(O, Threads, Place, File.path()).Seconds};
  if (!std::filesystem::exists(File.path()))
    keepFirstRank(File.path());
  const nlohmann::json Stats = readStats(File.path(), O.Command.front());
  double InLoops = 0;
  for (const nlohmann::json &Kernel : Stats.at("kernels")) {
    for (const nlohmann::json &Seconds : Kernel.at("seconds"))
      InLoops += Seconds.get<double>();
    P.UsedDevice = P.UsedDevice || Kernel.at("runs").at("device") > 0;
  }
  P.LoopShare = std::min(1.0, InLoops / P.Seconds);
  P.DeviceShare = std::min(1.0, Stats.at("device_busy_seconds").get<double>() / P.Seconds);
  return P;
}

/// Where the inner level runs, and the nested scheme's profile if that is a device.
std::optional<Profile> chooseDevice(const Options &O) {
  if (O.Inner == "lanes")
    return std::nullopt;
  if (!profile(O, O.Threads, "device").UsedDevice) {
    if (O.Inner == "best")
      return std::nullopt;
    throw std::runtime_error("no loop of '" + O.Command.front() + "' ran on a device: `weft " +
                             "devices` lists those present, and WEFT_VERBOSE=1 tells why a loop "
                             "stays off them");
  }
  // The first run paid for building the kernels.
  const Profile OnDevice = profile(O, O.Threads, "device");
  if (O.Inner == "best" && profile(O, O.Threads, "lanes").Seconds < OnDevice.Seconds)
    return std::nullopt;
  return OnDevice;
}

std::vector<std::string> compareOutputs(const Report &R) {
  std::vector<std::string> Warnings;
  for (const Scheme *Each : R.all())
    if (Each->Outputs.size() > 1)
      return {"the output changes from one '" + std::string(Each->Title) +
              "' run to the next, so the schemes' outputs cannot be compared"};
  const auto Compare = [&](const Scheme &A, const Scheme &B, const std::string &Hint) {
    if (A.Outputs != B.Outputs)
      Warnings.push_back("the outputs of '" + std::string(A.Title) + "' and '" + B.Title +
                         "' differ" + Hint);
  };
  const std::string Relaxed = "; only flags such as -ffast-math allow that";
  Compare(R.Serial, R.Inner, Relaxed);
  Compare(R.Threads, R.Nested, Relaxed);
  Compare(R.Serial, R.Threads, "; the program's output depends on its number of threads");
  return Warnings;
}

Report measure(const Options &O) {
  const Profile Serial = profile(O, 1, "scalar");
  const std::optional<Profile> OnDevice = chooseDevice(O);
  const std::string Place = OnDevice ? "device" : "lanes";
  const Profile Inner = profile(O, 1, Place);

  Report R{{"serial", "serial", 1, "scalar"},
           {"threads", "threads only", O.Threads, "scalar"},
           {"inner", "inner only", 1, Place},
           {"nested", "nested", O.Threads, Place}};
  // In turns, so that a change in the machine's speed falls on all schemes alike.
  for (int Round = 0; Round < O.Runs; ++Round)
    for (Scheme *Each : {&R.Serial, &R.Threads, &R.Inner, &R.Nested}) {
      const Outcome Run = run(O, Each->Threads, Each->Place, "");
      Each->Outputs.insert(Run.OutputHash);
      if (Run.Seconds < Each->Best.Seconds)
        Each->Best = Run;
    }

  R.Model = speedups({R.Serial.Best.Seconds, R.Threads.Best.Seconds, R.Inner.Best.Seconds,
                      R.Nested.Best.Seconds, Serial.LoopShare, Inner.LoopShare});
  R.CpuUtilization = std::min(1.0, R.Nested.Best.CpuSeconds / R.Nested.Best.Seconds / O.Threads);
  if (OnDevice)
    R.DeviceUtilization = OnDevice->DeviceShare;
  R.Warnings = compareOutputs(R);
  if (!R.Model.Simd)
    R.Warnings.emplace_back("none of the loops that Weft took ran");
  return R;
}

void printFigure(const char *Name, std::optional<double> Value, const char *Meaning) {
  if (Value)
    std::printf("%-20s %7.2f   %s\n", Name, *Value, Meaning);
  else
    std::printf("%-20s %7s   %s\n", Name, "-", Meaning);
}

void print(const Report &R) {
  std::printf("%-13s %7s  %-7s %9s %9s\n", "scheme", "threads", "loops", "seconds", "speed-up");
  for (const Scheme *Each : R.all())
    std::printf("%-13s %7d  %-7s %9.4f %8.2fx\n", Each->Title, Each->Threads, Each->Place.c_str(),
                Each->Best.Seconds, R.Serial.Best.Seconds / Each->Best.Seconds);
  std::printf("\n");
  printFigure("S_MIMD", R.Model.Mimd, "speed-up from threads alone");
  printFigure("S_SIMD", R.Model.Simd, "speed-up of the inner loops alone");
  printFigure("f_SIMD", R.Model.Fraction, "their part of the serial time");
  printFigure("bound", R.Model.Bound, "S_MIMD / ((1 - f_SIMD) + f_SIMD / S_SIMD)");
  printFigure("actual", R.Model.Actual, "speed-up of the nested scheme");
  printFigure("CPU utilization", R.CpuUtilization, "of its threads, waiting in a spin included");
  printFigure("device utilization", R.DeviceUtilization, "its time with a kernel under way");
  std::fflush(stdout);
  for (const std::string &Warning : R.Warnings)
    std::fprintf(stderr, "weft: warning: %s\n", Warning.c_str());
}

Json toJson(const Options &O, const Report &R) {
  Json Seconds;
  for (const Scheme *Each : R.all())
    Seconds[Each->Key] = Each->Best.Seconds;
  return {{"version", 1},
          {"command", O.Command},
          {"threads", O.Threads},
          {"runs", O.Runs},
          {"inner", R.Inner.Place},
          {"seconds", Seconds},
          {"s_mimd", R.Model.Mimd},
          {"s_simd", orNull(R.Model.Simd)},
          {"f_simd", R.Model.Fraction},
          {"bound", R.Model.Bound},
          {"actual", R.Model.Actual},
          {"cpu_utilization", R.CpuUtilization},
          {"device_utilization", orNull(R.DeviceUtilization)},
          {"warnings", R.Warnings}};
}

} // namespace

void addSchemes(CLI::App &Weft, const std::vector<std::string> &Program) {
  const auto O = std::make_shared<Options>();
  O->Command = Program;
  O->Threads = defaultThreads();
  CLI::App &Command = *Weft.add_subcommand(
      "schemes", "Time serial, threads only, inner only and nested, beside the model's bound");
  Command.add_option("--inner", O->Inner, "Where inner loops run; best takes the faster")
      ->check(CLI::IsMember({"best", "lanes", "device"}))
      ->capture_default_str();
  Command.add_option("--threads", O->Threads, "Threads of the outer level")
      ->check(CLI::Range(1, MaxThreads))
      ->capture_default_str();
  Command.add_option("--runs", O->Runs, "Runs of each scheme, of which the shortest counts")
      ->check(CLI::Range(1, MaxRuns))
      ->capture_default_str();
  Command.add_option("--input", O->Input, "The program's standard input in each run")
      ->check(CLI::ExistingFile);
  addJsonOption(Command, O->Json);
  Command.footer("After the options come `--`, a program built with --weft-offload, and its "
                 "arguments.");
  Command.allow_extras();
  Command.callback([O, &Command] {
    requireProgram(Command, O->Command);
    const Report R = measure(*O);
    print(R);
    writeJson(O->Json, toJson(*O, R));
  });
}

} // namespace weft::tool
