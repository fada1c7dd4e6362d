// Files and folders that last as long as an object.

#pragma once

#include <string>

namespace weft::tool {

/// Removed when it goes out of scope.
class TemporaryFile {
public:
  TemporaryFile();
  TemporaryFile(const TemporaryFile &) = delete;
  TemporaryFile &operator=(const TemporaryFile &) = delete;
  ~TemporaryFile();

  [[nodiscard]] const std::string &path() const { return Path; }

private:
  std::string Path;
};

/// Removed, with all in it, when it goes out of scope.
class TemporaryFolder {
public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder &) = delete;
  TemporaryFolder &operator=(const TemporaryFolder &) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::string &path() const { return Path; }

private:
  std::string Path;
};

} // namespace weft::tool
