#include "Temporary.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <unistd.h>

namespace weft::tool {
namespace {

/// Absolute, because the user's program may change its folder.
std::string pattern() {
  std::error_code Failure;
  const std::filesystem::path Parent = std::filesystem::temp_directory_path(Failure);
  if (Failure)
    throw std::system_error(Failure, "TMPDIR names no folder for temporary files");
  return std::filesystem::absolute(Parent / "weft-XXXXXX");
}

[[noreturn]] void failToMake(const char *Kind, const std::string &Path) {
  const int Code = errno;
  throw std::system_error(Code, std::generic_category(),
                          std::string("cannot make the temporary ") + Kind + " '" + Path + "'");
}

} // namespace

TemporaryFile::TemporaryFile() : Path(pattern()) {
  const int Made = mkstemp(Path.data());
  if (Made < 0)
    failToMake("file", Path);
  close(Made);
}

TemporaryFile::~TemporaryFile() { unlink(Path.c_str()); }

TemporaryFolder::TemporaryFolder() : Path(pattern()) {
  if (!mkdtemp(Path.data()))
    failToMake("folder", Path);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code Ignored;
  std::filesystem::remove_all(Path, Ignored);
}

} // namespace weft::tool
