// Files that Weft keeps between runs. A missing, damaged or unwritable one only costs time.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weft::runtime {

/// Sixteen hexadecimal digits, for naming a file after some text.
std::string digestOf(std::string_view Text);

/// What writeCheckedFile() wrote. Nothing if the file is missing or damaged, has another version,
/// or belongs to another user.
std::optional<std::string> readCheckedFile(const std::string &Path, uint32_t Version);

/// Makes the folders and replaces the file in one step, so that other processes see all of it or
/// none. Returns whether it could.
bool writeCheckedFile(const std::string &Path, uint32_t Version, std::string_view Contents);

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
