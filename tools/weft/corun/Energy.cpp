// RAPL's counters wrap within minutes on a busy server, so a thread reads them every few seconds.
// Only zones that do not contain one another are summed: a package includes its cores and its
// integrated GPU but not its memory, and `psys` includes everything.

#include "Energy.h"

#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "Text.h"
#include "device/Library.h"

namespace weft::tool {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds BetweenReadings(2);

template <class Value> std::optional<Value> valueIn(const fs::path &Path) {
  Value Read{};
  return std::ifstream(Path) >> Read ? std::optional(Read) : std::nullopt;
}

} // namespace

EnergyMeter::EnergyMeter(const std::string &Powercap, const char *Nvml) {
  addRapl(Powercap);
  addNvml(Nvml);
}

void EnergyMeter::add(Counter Found, const char *WhyUnreadable) {
  if (Found.Read())
    Counters.push_back(std::move(Found));
  else
    Problems.push_back(Found.Name + " " + WhyUnreadable);
}

void EnergyMeter::addRapl(const std::string &Powercap) {
  std::error_code Ignored;
  std::set<fs::path> Zones;
  // AMD's zones have this prefix too. Those of "intel-rapl-mmio" count the same energy again.
  for (const fs::directory_entry &Entry : fs::directory_iterator(Powercap, Ignored))
    if (Entry.path().filename().string().starts_with("intel-rapl:"))
      Zones.insert(Entry.path());
  for (const fs::path &Zone : Zones)
    if (const std::string Name = valueIn<std::string>(Zone / "name").value_or("");
        Name.starts_with("package") || Name == "dram")
      add({"RAPL " + Name, [Zone] { return valueIn<uint64_t>(Zone / "energy_uj"); }, 1e-6,
           valueIn<uint64_t>(Zone / "max_energy_range_uj").value_or(0)},
          "cannot be read, which usually takes root");
}

void EnergyMeter::addNvml(const char *Name) {
  int (*Start)() = nullptr;
  int (*CountGpus)(unsigned *) = nullptr;
  int (*FindGpu)(unsigned, void **) = nullptr;
  int (*ReadEnergy)(void *, unsigned long long *) = nullptr;
  try {
    const runtime::Library Nvml(Name);
    Nvml.bind(Start, "nvmlInit_v2");
    Nvml.bind(CountGpus, "nvmlDeviceGetCount_v2");
    Nvml.bind(FindGpu, "nvmlDeviceGetHandleByIndex_v2");
    Nvml.bind(ReadEnergy, "nvmlDeviceGetTotalEnergyConsumption");
  } catch (const runtime::DeviceError &) {
    return;
  }
  unsigned Count = 0;
  if (Start() != 0 || CountGpus(&Count) != 0) {
    Problems.emplace_back("NVML does not start");
    return;
  }
  for (unsigned Number = 0; Number < Count; ++Number) {
    const auto Read = [=]() -> std::optional<uint64_t> {
      void *Gpu = nullptr;
      unsigned long long Millijoules = 0;
      if (FindGpu(Number, &Gpu) != 0 || ReadEnergy(Gpu, &Millijoules) != 0)
        return std::nullopt;
      return Millijoules;
    };
    add({"NVML GPU " + std::to_string(Number), Read, 1e-3, 0}, "has no energy counter");
  }
}

std::string EnergyMeter::describe() const {
  if (Counters.empty())
    return Problems.empty() ? "neither RAPL nor NVML is present" : joined(Problems, "; ");
  std::vector<std::string> Names;
  Names.reserve(Counters.size());
  for (const Counter &Each : Counters)
    Names.push_back(Each.Name);
  return joined(Names) + (Problems.empty() ? "" : "; " + joined(Problems, "; "));
}

std::optional<double> EnergyMeter::measure(const std::function<void()> &Work) const {
  std::vector<std::optional<uint64_t>> Last;
  Last.reserve(Counters.size());
  for (const Counter &Each : Counters)
    Last.push_back(Each.Read());
  double Joules = 0;
  bool IsSound = !Counters.empty();
  const auto Update = [&] {
    for (size_t At = 0; At < Counters.size() && IsSound; ++At) {
      const Counter &Each = Counters[At];
      const std::optional<uint64_t> Now = Each.Read(), Before = std::exchange(Last[At], Now);
      IsSound = Now && Before && (*Now >= *Before || Each.Range >= *Before);
      if (IsSound)
        Joules += Each.JoulesAStep *
                  static_cast<double>(*Now + (*Now < *Before ? Each.Range : 0) - *Before);
    }
  };
  {
    const std::jthread Reader([&](const std::stop_token &Stop) {
      std::mutex Lock;
      std::unique_lock Hold(Lock);
      std::condition_variable_any Never;
      while (!Never.wait_for(Hold, Stop, BetweenReadings, [&] { return Stop.stop_requested(); }))
        Update();
    });
    Work();
  }
  Update();
  return IsSound ? std::optional(Joules) : std::nullopt;
}

} // namespace weft::tool
