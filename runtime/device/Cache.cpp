#include "device/Cache.h"

#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "Settings.h"

namespace weft::runtime {
namespace {

constexpr uint32_t KernelVersion = 1;

struct Header {
  static constexpr uint32_t Weft = 0x54464557;
  uint32_t Magic = Weft, Version = 0;
  uint64_t Bytes = 0, Checksum = 0;
};

/// 64-bit FNV-1a.
uint64_t hashOf(std::string_view Text) {
  uint64_t Hash = 0xcbf29ce484222325;
  for (const char Each : Text)
    Hash = (Hash ^ static_cast<unsigned char>(Each)) * 0x100000001b3;
  return Hash;
}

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

void makeFoldersOf(const std::string &Path) {
  for (size_t End = Path.find('/', 1); End != std::string::npos; End = Path.find('/', End + 1))
    mkdir(Path.substr(0, End).c_str(), S_IRWXU);
}

} // namespace

std::string digestOf(std::string_view Text) {
  char Digits[17];
  std::snprintf(Digits, sizeof Digits, "%016" PRIx64, hashOf(Text));
  return Digits;
}

std::optional<std::string> readCheckedFile(const std::string &Path, uint32_t Version) {
  const int File = open(Path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (File < 0)
    return std::nullopt;
  std::optional<std::string> Contents = readContents(File, Version);
  close(File);
  return Contents;
}

bool writeCheckedFile(const std::string &Path, uint32_t Version, std::string_view Contents) {
  makeFoldersOf(Path);
  std::string Draft = Path + ".XXXXXX";
  const int File = mkostemp(Draft.data(), O_CLOEXEC);
  if (File < 0)
    return false;
  const Header Head{.Version = Version, .Bytes = Contents.size(), .Checksum = hashOf(Contents)};
  const bool IsWritten = moveAll(write, File, reinterpret_cast<const char *>(&Head), sizeof Head) &&
                         moveAll(write, File, Contents.data(), Contents.size());
  if (close(File) == 0 && IsWritten && std::rename(Draft.c_str(), Path.c_str()) == 0)
    return true;
  unlink(Draft.c_str());
  return false;
}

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
