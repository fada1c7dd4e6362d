#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <linux/perf_event.h>
#include <sys/stat.h>

#include <gtest/gtest.h>

#include "Energy.h"
#include "Machine.h"

namespace weft::tool {
namespace {

constexpr const char *NoNvml = "./no-such-library.so";

class Rapl : public testing::Test {
protected:
  Rapl() { std::filesystem::remove_all("powercap"); }

  static void set(const std::string &Zone, const char *File, const std::string &Value) {
    std::ofstream("powercap/draft") << Value << '\n';
    std::filesystem::rename("powercap/draft", "powercap/" + Zone + "/" + File);
  }
  static void setJoules(const std::string &Zone, int Joules) {
    set(Zone, "energy_uj", std::to_string(Joules * 1'000'000LL));
  }
  static void addZone(const std::string &Zone, const char *Name) {
    std::filesystem::create_directories("powercap/" + Zone);
    set(Zone, "name", Name);
    set(Zone, "max_energy_range_uj", "100000000");
    setJoules(Zone, 90);
  }
};

TEST_F(Rapl, NoEnergyIsCountedTwice) {
  const std::pair<const char *, const char *> Zones[] = {
      {"intel-rapl:0", "package-0"}, {"intel-rapl:0:0", "core"},
      {"intel-rapl:0:1", "dram"},    {"intel-rapl:1", "package-1"},
      {"intel-rapl:2", "psys"},      {"intel-rapl-mmio:0", "package-0"}};
  for (const auto &[Zone, Name] : Zones)
    addZone(Zone, Name);
  const EnergyMeter Meter("powercap", NoNvml);
  EXPECT_EQ(Meter.describe(), "RAPL package-0, RAPL dram, RAPL package-1");
  const auto Work = [&] {
    for (const auto &[Zone, Name] : Zones)
      setJoules(Zone, 92);
  };
  EXPECT_DOUBLE_EQ(Meter.measure(Work).value(), 6);
}

TEST_F(Rapl, ACounterWraps) {
  addZone("intel-rapl:0", "package-0");
  const auto Work = [] { setJoules("intel-rapl:0", 5); };
  EXPECT_DOUBLE_EQ(EnergyMeter("powercap", NoNvml).measure(Work).value(), 15);
}

TEST_F(Rapl, ALongRunIsReadOnTheWay) {
  addZone("intel-rapl:0", "package-0");
  const auto Work = [] {
    // Opening the pipe waits for the meter's next reading.
    const char *const Counter = "powercap/intel-rapl:0/energy_uj";
    mkfifo("powercap/pipe", S_IRWXU);
    std::filesystem::rename("powercap/pipe", Counter);
    std::ofstream(Counter) << "50000000\n";
    setJoules("intel-rapl:0", 95);
  };
  EXPECT_DOUBLE_EQ(EnergyMeter("powercap", NoNvml).measure(Work).value(), 105);
}

TEST_F(Rapl, WhatCannotBeKnownIsNotGuessed) {
  addZone("intel-rapl:0", "package-0");
  set("intel-rapl:0", "max_energy_range_uj", "");
  const EnergyMeter Meter("powercap", NoNvml);
  EXPECT_FALSE(Meter.measure([] { setJoules("intel-rapl:0", 5); }));
  EXPECT_FALSE(Meter.measure([] { std::filesystem::remove("powercap/intel-rapl:0/energy_uj"); }));
  const EnergyMeter Later("powercap", NoNvml);
  EXPECT_EQ(Later.describe(), "RAPL package-0 cannot be read, which usually takes root");
  EXPECT_FALSE(Later.measure([] {}));
}

TEST_F(Rapl, MayBeAbsent) {
  const EnergyMeter Meter("powercap", NoNvml);
  EXPECT_EQ(Meter.describe(), "neither RAPL nor NVML is present");
  bool HasRun = false;
  EXPECT_FALSE(Meter.measure([&] { HasRun = true; }));
  EXPECT_TRUE(HasRun);
}

TEST(Nvml, AGpuWithoutACounterIsNamed) {
  const EnergyMeter Meter("nowhere", "./libnvidia-ml.so.1");
  EXPECT_EQ(Meter.describe(), "NVML GPU 0; NVML GPU 1 has no energy counter");
  EXPECT_GE(Meter.measure([] {}).value(), 2.5);
}

// Virtual machines often lack hardware events.
TEST(Counters, CountChildrenAlone) {
  const ChildCounter Faults(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
  EXPECT_GT(measurePeakBandwidth(), 0);
  EXPECT_FALSE(Faults.count());
  ASSERT_EQ(std::system("true"), 0);
  if (!Faults.count())
    GTEST_SKIP() << "perf_event_open is not allowed";
  EXPECT_GT(*Faults.count(), 10);
}

} // namespace
} // namespace weft::tool
