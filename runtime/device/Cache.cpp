#include "device/Cache.h"

#include "CacheFiles.h"
#include "Settings.h"

namespace weft::runtime {
namespace {

constexpr uint32_t KernelVersion = 1;

} // namespace

// The file holds the whole key, so two kernels with one digest are still told apart.
CachedKernel::CachedKernel(std::string_view DeviceIdentity, std::string_view Options,
                           std::string_view Text) {
  for (const std::string_view Part : {DeviceIdentity, Options, Text})
    Key.append(Part).push_back('\0');
  if (!settings().CacheFolder.empty())
    Path = settings().CacheFolder + "/kernels/" + digestOf(Key);
}

std::optional<std::string> CachedKernel::load() const {
  const std::optional<std::string> Contents = readCheckedFile(Path, KernelVersion);
  if (!Contents || !Contents->starts_with(Key))
    return std::nullopt;
  return Contents->substr(Key.size());
}

void CachedKernel::store(std::string_view Binary) const {
  if (!Path.empty() && !writeCheckedFile(Path, KernelVersion, Key + std::string(Binary)))
    explain("cannot write " + Path + "; the kernel will be compiled again in the next run");
}

} // namespace weft::runtime
