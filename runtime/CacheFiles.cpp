#include "CacheFiles.h"

#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

namespace weft::runtime {
namespace {

struct Header {
  static constexpr uint32_t Weft = 0x54464557;
  uint32_t Magic = Weft, Version = 0;
  uint64_t Bytes = 0, Checksum = 0;
};

/// Calls `read` or `write` until all the bytes have moved.
template <class Function, class Byte>
bool moveAll(Function Move, int File, Byte *Data, size_t Bytes) {
  while (Bytes > 0) {
    const ssize_t Moved = Move(File, Data, Bytes);
    if (Moved < 0 && errno == EINTR)
      continue;
    if (Moved <= 0)
      return false;
    Data += Moved;
    Bytes -= Moved;
  }
  return true;
}

std::optional<std::string> readContents(int File, uint32_t Version) {
  struct stat Status{};
  // A compiled kernel is code that this process will run.
  if (fstat(File, &Status) != 0 || !S_ISREG(Status.st_mode) || Status.st_uid != geteuid())
    return std::nullopt;
  Header Head;
  if (!moveAll(read, File, reinterpret_cast<char *>(&Head), sizeof Head) ||
      Head.Magic != Header::Weft || Head.Version != Version ||
      Head.Bytes != Status.st_size - sizeof Head)
    return std::nullopt;
  std::string Contents(Head.Bytes, '\0');
  if (!moveAll(read, File, Contents.data(), Contents.size()) || hashOf(Contents) != Head.Checksum)
    return std::nullopt;
  return Contents;
}

/// Writing past `ulimit -f` would end the program with a signal.
bool exceedsFileLimit(size_t Bytes) {
  rlimit Limit{};
  return getrlimit(RLIMIT_FSIZE, &Limit) == 0 && Bytes > Limit.rlim_cur;
}

} // namespace

uint64_t hashOf(std::string_view Text) {
  uint64_t Hash = 0xcbf29ce484222325;
  for (const char Each : Text)
    Hash = (Hash ^ static_cast<unsigned char>(Each)) * 0x100000001b3;
  return Hash;
}

std::string digestOf(std::string_view Text) {
  char Digits[17];
  std::snprintf(Digits, sizeof Digits, "%016" PRIx64, hashOf(Text));
  return Digits;
}

void makeFoldersAbove(const std::string &Path) {
  for (size_t End = Path.find('/', 1); End != std::string::npos; End = Path.find('/', End + 1))
    mkdir(Path.substr(0, End).c_str(), S_IRWXU);
}

bool replaceFile(const std::string &Path, std::initializer_list<std::string_view> Parts) {
  size_t Bytes = 0;
  for (const std::string_view Part : Parts)
    Bytes += Part.size();
  if (exceedsFileLimit(Bytes))
    return false;
  makeFoldersAbove(Path);
  std::string Draft = Path + ".XXXXXX";
  const int File = mkostemp(Draft.data(), O_CLOEXEC);
  if (File < 0)
    return false;
  bool IsWritten = true;
  for (const std::string_view Part : Parts)
    IsWritten = IsWritten && moveAll(write, File, Part.data(), Part.size());
  if (close(File) == 0 && IsWritten && std::rename(Draft.c_str(), Path.c_str()) == 0)
    return true;
  unlink(Draft.c_str());
  return false;
}

bool writeCheckedFile(const std::string &Path, uint32_t Version, std::string_view Contents) {
  const Header Head{.Version = Version, .Bytes = Contents.size(), .Checksum = hashOf(Contents)};
  return replaceFile(Path, {{reinterpret_cast<const char *>(&Head), sizeof Head}, Contents});
}

std::optional<std::string> readCheckedFile(const std::string &Path, uint32_t Version) {
  const int File = open(Path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (File < 0)
    return std::nullopt;
  std::optional<std::string> Contents = readContents(File, Version);
  close(File);
  return Contents;
}

} // namespace weft::runtime
