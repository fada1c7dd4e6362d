// The other files of the Weft that this tool belongs to.

#pragma once

#include <filesystem>
#include <stdexcept>

namespace weft::tool {

/// Where the file belongs, whether it is there or not.
inline std::filesystem::path installedPath(const char *InPrefix) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / InPrefix;
}

/// Throws if it is missing.
inline std::filesystem::path installedFile(const char *InPrefix) {
  std::filesystem::path File = installedPath(InPrefix);
  if (!std::filesystem::exists(File))
    throw std::runtime_error("this Weft is incomplete: " + File.string() + " is missing");
  return File;
}

} // namespace weft::tool
