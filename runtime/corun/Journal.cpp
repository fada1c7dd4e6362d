// The journal holds sums, one set for each kernel, so its size does not grow with the launches.
//
// The file is made, empty, at the first launch. So an empty one tells of a process that ended
// without `exit`. Its name is random: the OpenCL layer and libweft.so.1 each have a journal, and
// may be in one process.

#include "corun/Journal.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <map>
#include <mutex>
#include <string>
#include <unistd.h>
#include <vector>

#include "Process.h"
#include "Settings.h"
#include "trace/Json.h"

namespace weft::runtime {
namespace {

constexpr int SecondDigits = 9;
/// Programs that generate kernels may have any number. Those beyond the limit share one entry.
constexpr size_t MaxKernels = 4096, MaxReasons = 8;

struct PartSums {
  std::string Id, Name;
  uint64_t WorkItems = 0, Chunks = 0, Busy = 0, BytesMoved = 0;
};

struct KernelSums {
  uint64_t Launches = 0, SplitLaunches = 0, Time = 0;
  /// The time less that of all parts but the slowest.
  uint64_t SlowestTime = 0;
  /// Over split launches: how long the first worker ran beside others, and how long it could have.
  uint64_t Overlap = 0, PossibleOverlap = 0;
  LaunchFeatures Features;
  std::vector<PartSums> Parts;
  std::map<std::string, uint64_t, std::less<>> WhyWhole;
};

template <class Map>
auto &entryOf(Map &Entries, std::string_view Key, size_t Limit, const char *Overflow) {
  if (const auto Found = Entries.find(Key); Found != Entries.end())
    return Found->second;
  return Entries[std::string(Entries.size() < Limit ? Key : Overflow)];
}

uint64_t atLeastZero(int64_t Value) { return std::max<int64_t>(Value, 0); }

void addOverlap(KernelSums &Sums, std::span<const PartRecord> Parts) {
  const Deal::Tally *First = nullptr;
  int64_t Start = INT64_MAX, End = INT64_MIN;
  for (const PartRecord &Part : Parts) {
    if (Part.Done.Units == 0)
      continue;
    if (!First) {
      First = &Part.Done;
      continue;
    }
    Start = std::min(Start, Part.Done.Start);
    End = std::max(End, Part.Done.End);
  }
  if (Start > End)
    return;
  ++Sums.SplitLaunches;
  Sums.Overlap += atLeastZero(std::min(End, First->End) - std::max(Start, First->Start));
  Sums.PossibleOverlap += atLeastZero(std::min(End - Start, First->End - First->Start));
}

void addPart(KernelSums &Sums, const PartRecord &Part) {
  auto Own = std::ranges::find(Sums.Parts, Part.Id, &PartSums::Id);
  if (Own == Sums.Parts.end())
    Own = Sums.Parts.insert(Own, {std::string(Part.Id), std::string(Part.Name)});
  Own->WorkItems += atLeastZero(Part.Done.Units);
  Own->Chunks += Part.Done.Chunks;
  Own->Busy += atLeastZero(Part.Done.Busy);
  Own->BytesMoved += Part.BytesMoved;
}

void add(KernelSums &Sums, const LaunchRecord &Launch) {
  const int64_t Time = Launch.End - Launch.Start;
  int64_t AllParts = 0, Slowest = 0;
  for (const PartRecord &Part : Launch.Parts) {
    addPart(Sums, Part);
    AllParts += Part.Done.Busy;
    Slowest = std::max(Slowest, Part.Done.Busy);
  }
  ++Sums.Launches;
  Sums.Time += atLeastZero(Time);
  Sums.SlowestTime += Slowest + atLeastZero(Time - AllParts);
  addOverlap(Sums, Launch.Parts);
  Sums.Features.WorkItems += Launch.Features.WorkItems;
  Sums.Features.GroupSize += Launch.Features.GroupSize;
  Sums.Features.BytesRead += Launch.Features.BytesRead;
  Sums.Features.BytesWritten += Launch.Features.BytesWritten;
  Sums.Features.UsesLocalMemory |= Launch.Features.UsesLocalMemory;
  if (!Launch.WhyWhole.empty())
    ++entryOf(Sums.WhyWhole, Launch.WhyWhole, MaxReasons, "other reasons");
}

void writeKernel(JsonWriter &Out, std::string_view Name, const KernelSums &Sums) {
  Out.newLine().open('{').key("name").text(Name);
  Out.key("launches").number(Sums.Launches).key("split_launches").number(Sums.SplitLaunches);
  Out.key("seconds").decimal(Sums.Time, SecondDigits);
  Out.key("slowest_part_seconds").decimal(Sums.SlowestTime, SecondDigits);
  Out.key("overlap_seconds").decimal(Sums.Overlap, SecondDigits);
  Out.key("possible_overlap_seconds").decimal(Sums.PossibleOverlap, SecondDigits);
  Out.key("work_items").number(Sums.Features.WorkItems);
  Out.key("group_sizes").number(Sums.Features.GroupSize);
  Out.key("bytes_read").number(Sums.Features.BytesRead);
  Out.key("bytes_written").number(Sums.Features.BytesWritten);
  Out.key("local_memory").number(Sums.Features.UsesLocalMemory);
  Out.key("parts").open('[');
  for (const PartSums &Part : Sums.Parts) {
    Out.open('{').key("id").text(Part.Id).key("name").text(Part.Name);
    Out.key("work_items").number(Part.WorkItems).key("chunks").number(Part.Chunks);
    Out.key("seconds").decimal(Part.Busy, SecondDigits);
    Out.key("bytes_moved").number(Part.BytesMoved).close('}');
  }
  Out.close(']').key("whole").open('{');
  for (const auto &[Reason, Count] : Sums.WhyWhole)
    Out.key(Reason).number(Count);
  Out.close('}').close('}');
}

std::string cannotWrite() {
  return "cannot write into '" + settings().CorunLogFolder +
         "', which WEFT_CORUN_LOG names: " + std::strerror(errno);
}

struct Journal {
  std::string Path = settings().CorunLogFolder + "/journal-XXXXXX.json";
  std::timed_mutex Lock;
  std::map<std::string, KernelSums, std::less<>> Kernels;

  // The file is not kept open, since the program may close descriptors that are not its own.
  Journal() {
    const int File = mkostemps(Path.data(), std::strlen(".json"), O_CLOEXEC);
    if (File < 0)
      stop(cannotWrite(), WrongUsage);
    close(File);
  }

  [[nodiscard]] bool write() const {
    std::FILE *const File = std::fopen(Path.c_str(), "we");
    if (!File)
      return false;
    JsonWriter Out(File);
    Out.open('{').key("version").number(JournalVersion).key("kernels").open('[');
    for (const auto &[Name, Sums] : Kernels)
      writeKernel(Out, Name, Sums);
    Out.close(']').close('}');
    std::fputc('\n', File);
    const bool IsWritten = std::ferror(File) == 0;
    return std::fclose(File) == 0 && IsWritten;
  }
};

std::atomic<Journal *> Begun;

// This runs after the program's exit handlers, which may still launch.
[[gnu::destructor]] void writeJournal() {
  Journal *const Own = Begun;
  if (!Own || isForkedChild())
    return;
  // A signal handler may have called `exit` while this thread held the lock.
  const std::unique_lock Hold(Own->Lock,
                              std::chrono::system_clock::now() + std::chrono::seconds(1));
  if (Hold && !Own->write())
    notice(cannotWrite());
}

} // namespace

bool isJournalKept() { return !isForkedChild() && !settings().CorunLogFolder.empty(); }

void noteLaunch(const LaunchRecord &Launch) {
  if (!isJournalKept())
    return;
  const int Errno = errno;
  static Journal &Only = *(Begun = new Journal);
  const std::scoped_lock Hold(Only.Lock);
  add(entryOf(Only.Kernels, Launch.Kernel, MaxKernels, "(other kernels)"), Launch);
  errno = Errno;
}

} // namespace weft::runtime
