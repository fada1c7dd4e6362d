// The energy that the whole machine's processors, memory and NVIDIA GPUs use.

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace weft::tool {

class EnergyMeter {
public:
  /// Takes RAPL's zones from the folder, and GPUs from NVML's library.
  explicit EnergyMeter(const std::string &Powercap = "/sys/class/powercap",
                       const char *Nvml = "libnvidia-ml.so.1");

  /// What is counted, and what exists but cannot be; or why there is nothing.
  [[nodiscard]] std::string describe() const;

  /// In joules. Nothing if there is no counter, or if one fails or is reset meanwhile.
  std::optional<double> measure(const std::function<void()> &Work) const;

private:
  struct Counter {
    std::string Name;
    std::function<std::optional<uint64_t>()> Read;
    double JoulesAStep;
    /// Where it starts again from 0; 0 if it does not.
    uint64_t Range;
  };

  void addRapl(const std::string &Powercap);
  void addNvml(const char *Name);
  void add(Counter Found, const char *WhyUnreadable);

  std::vector<Counter> Counters;
  std::vector<std::string> Problems;
};

} // namespace weft::tool
