#include "launch/Named.h"

#include <atomic>
#include <cstdlib>

#include "CacheFiles.h"
#include "LargeStack.h"
#include "Settings.h"
#include "device/Registry.h"

namespace weft::runtime {
namespace {

std::atomic<bool> IsChecked; // NOLINT(*-non-const-global-variables)

/// What decides which device an id stands for. Hosts may share the cache.
std::string describeSetting() {
  std::string Text = hostName() + "\n";
  for (const char *Name : {"WEFT_DEVICE", "OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "POCL_DEVICES",
                           "CUDA_VISIBLE_DEVICES", "LD_LIBRARY_PATH"}) {
    const char *Value = std::getenv(Name);
    Text += std::string(Name) + (Value ? "=" + std::string(Value) : "") + "\n";
  }
  return Text;
}

} // namespace

bool areNamedDevicesChecked() {
  return IsChecked.load(std::memory_order_relaxed) || settings().Devices.empty();
}

void checkNamedDevices() {
  if (areNamedDevicesChecked() || IsChecked.exchange(true) || isForkedChild())
    return;
  constexpr uint32_t Version = 1;
  const std::string &Folder = settings().CacheFolder;
  const std::string Setting = describeSetting();
  const std::string Path = Folder + "/named/" + digestOf(Setting);
  if (!Folder.empty() && readCheckedFile(Path, Version) == Setting)
    return;
  onLargeStack([] { chosenDevices(); });
  if (!Folder.empty() && !chosenDevices().empty())
    writeCheckedFile(Path, Version, Setting);
}

} // namespace weft::runtime
