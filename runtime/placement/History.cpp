#include "placement/History.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <fcntl.h>
#include <string_view>
#include <sys/auxv.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "CacheFiles.h"

namespace weft::runtime {
namespace {

constexpr uint64_t Magic = 0x4543414c50544657; // "WFTPLACE"
constexpr off_t MaxBytes = 16 << 20;

struct Writer {
  std::string Bytes;

  template <typename T> void field(const T &Value) {
    Bytes.append(reinterpret_cast<const char *>(&Value), sizeof Value);
  }
  template <typename T> void length(const std::vector<T> &List) {
    field(static_cast<uint32_t>(List.size()));
  }
};

struct Reader {
  std::string_view Bytes;
  bool IsSound = true;

  template <typename T> void field(T &Value) {
    IsSound = IsSound && Bytes.size() >= sizeof Value;
    if (!IsSound)
      return;
    if constexpr (std::is_same_v<T, bool>)
      Value = Bytes.front() != 0;
    else
      Bytes.copy(reinterpret_cast<char *>(&Value), sizeof Value);
    Bytes.remove_prefix(sizeof Value);
    if constexpr (std::is_same_v<T, float>)
      IsSound = std::isfinite(Value) && Value >= 0;
  }
  template <typename T> void length(std::vector<T> &List) {
    uint32_t Count = 0;
    field(Count);
    IsSound = IsSound && Count <= Bytes.size();
    List.resize(IsSound ? Count : 0);
  }
};

// The layout, for reading and writing alike.

void transferMachine(auto &File, auto &Machine) {
  File.field(Machine.OpenTime);
  File.length(Machine.Devices);
  for (auto &Device : Machine.Devices) {
    File.field(Device.Identity);
    File.field(Device.BuildTime);
    File.field(Device.LoadTime);
  }
}

void transferClass(auto &File, auto &Class) {
  File.field(Class.Class);
  File.field(Class.Leader);
  File.field(Class.IsGuess);
  File.length(Class.Places);
  for (auto &Place : Class.Places) {
    File.field(Place.Cost);
    File.field(Place.Rate);
  }
}

void transferSites(auto &File, auto &Sites) {
  File.length(Sites);
  for (auto &Site : Sites) {
    File.field(Site.Identity);
    File.field(Site.Saving);
    File.length(Site.Devices);
    for (auto &Device : Site.Devices) {
      File.field(Device.Identity);
      File.field(Device.IsCached);
    }
    for (auto *List : {&Site.Classes, &Site.Pairings}) {
      File.length(*List);
      for (auto &Class : *List)
        transferClass(File, Class);
    }
  }
}

bool isConsistent(const SiteMemo &Site) {
  const auto Has = [](size_t Places) {
    return [Places](const ClassMemo &Class) {
      return Class.Class < SizeClasses && Class.Places.size() == Places && Class.Leader < Places;
    };
  };
  return std::ranges::all_of(Site.Classes, Has(FirstDevice + Site.Devices.size())) &&
         std::ranges::all_of(Site.Pairings, Has(Together + 1));
}

std::string contents(const std::string &Path) {
  const int File = open(Path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (File < 0)
    return "";
  std::string Bytes;
  if (struct stat Status{}; fstat(File, &Status) == 0 && Status.st_size <= MaxBytes) {
    Bytes.resize(Status.st_size);
    Bytes.resize(std::max<ssize_t>(0, read(File, Bytes.data(), Bytes.size())));
  }
  close(File);
  return Bytes;
}

/// /proc/cpuinfo would take milliseconds on a large machine.
std::string cpuModel() {
#ifdef __x86_64__
  Writer Model;
  for (const unsigned BrandLeaf : {0x80000002, 0x80000003, 0x80000004}) {
    std::array<unsigned, 4> Words{};
    __get_cpuid(BrandLeaf, &Words[0], &Words[1], &Words[2], &Words[3]);
    Model.field(Words);
  }
  return Model.Bytes;
#else
  return contents("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1") +
         std::to_string(getauxval(AT_HWCAP));
#endif
}

} // namespace

History readHistory(const std::string &Path) {
  const std::string Bytes = contents(Path);
  Reader File{Bytes};
  uint64_t FileMagic = 0, Sum = 0;
  uint32_t Version = 0;
  File.field(FileMagic);
  File.field(Version);
  File.field(Sum);
  if (FileMagic != Magic || Version != History::Version || Sum != hashOf(File.Bytes))
    return {};

  History H;
  bool HasMachine = false;
  File.field(HasMachine);
  if (HasMachine)
    transferMachine(File, H.Machine.emplace());
  transferSites(File, H.Sites);
  if (!File.IsSound || !File.Bytes.empty() || !std::ranges::all_of(H.Sites, isConsistent))
    return {};
  return H;
}

bool writeHistory(const std::string &Path, const History &H) {
  Writer Body, Head;
  Body.field(H.Machine.has_value());
  if (H.Machine)
    transferMachine(Body, *H.Machine);
  transferSites(Body, H.Sites);
  Head.field(Magic);
  Head.field(History::Version);
  Head.field(hashOf(Body.Bytes));
  return replaceFile(Path, {Head.Bytes, Body.Bytes});
}

HistoryLock::HistoryLock(const std::string &Path) {
  constexpr unsigned MaxTries = 250, Microseconds = 1000;
  makeFoldersAbove(Path);
  // The file itself is replaced, and a lock on it would go with it.
  Folder = open(Path.substr(0, Path.rfind('/')).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  for (unsigned Tries = 0;
       Tries < MaxTries && flock(Folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; ++Tries)
    usleep(Microseconds);
}

HistoryLock::~HistoryLock() {
  if (Folder >= 0)
    close(Folder);
}

std::string historyPath(const std::string &Folder, const std::vector<std::string> &NamedDevices) {
  std::string Key = cpuModel();
  for (const std::string &Id : NamedDevices)
    Key += "," + Id;
  return Folder + "/placement/v" + std::to_string(History::Version) + "-" + digestOf(Key);
}

std::string historyPathOfRank(const std::string &Common, const Rank &Own) {
  return Common + "-" +
         digestOf(hostName() + " " + std::to_string(Own.Local) + " " +
                  std::to_string(Own.LocalSize));
}

} // namespace weft::runtime
