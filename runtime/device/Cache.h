#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace weft::runtime {

/// The place of one compiled kernel in `settings().CacheFolder`.
class CachedKernel {
public:
  CachedKernel(std::string_view DeviceIdentity, std::string_view Options, std::string_view Text);

  [[nodiscard]] std::optional<std::string> load() const;
  void store(std::string_view Binary) const;

private:
  std::string Key, Path;
};

} // namespace weft::runtime
