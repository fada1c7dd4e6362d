#include "Memory.h"

#include <cinttypes>
#include <mutex>

#include "Switches.h"

namespace weft::testing {
namespace {

constexpr uint64_t DeviceBase = 0xd0ULL << 48, PageBytes = 4096, Gap = 1ULL << 32;
constexpr int AllDevices = -1;
constexpr char Junk = '\xcd';

struct Space {
  std::mutex Lock;
  /// By address.
  std::vector<std::shared_ptr<const Block>> Blocks;
  uint64_t Next = DeviceBase + Gap;

  uint64_t add(Block New, uint64_t PageOffset) {
    New.Start = Next + PageOffset;
    Next += (New.Bytes / Gap + 2) * Gap;
    return Blocks.emplace_back(std::make_shared<Block>(std::move(New)))->Start;
  }
};

Space &space() {
  static Space &Only = *new Space;
  return Only;
}

uint64_t numberOf(const void *Host) { return reinterpret_cast<uintptr_t>(Host); }

bool sharesPage(const Block &Each, uint64_t Host, uint64_t Bytes) {
  const uint64_t Low = numberOf(Each.Host);
  return Each.isRegistered() && Low / PageBytes <= (Host + Bytes - 1) / PageBytes &&
         Host / PageBytes <= (Low + Each.Bytes - 1) / PageBytes;
}

std::string describe(uint64_t Address, uint64_t Bytes) {
  char Text[64];
  std::snprintf(Text, sizeof Text, "%" PRIu64 " bytes at 0x%" PRIx64, Bytes, Address);
  return Text;
}

} // namespace

uint64_t allocate(int Device, uint64_t Bytes, uint64_t Capacity) {
  const std::scoped_lock Hold(space().Lock);
  for (const auto &Each : space().Blocks)
    Capacity -= Each->Device == Device ? Each->Own.size() : 0;
  if (Bytes > Capacity)
    return 0;
  Block New{.Bytes = Bytes, .Device = Device, .Own = std::vector<char>(Bytes, Junk)};
  New.Host = New.Own.data();
  return space().add(std::move(New), 0);
}

void release(int Device, uint64_t Start) {
  const std::scoped_lock Hold(space().Lock);
  if (!std::erase_if(space().Blocks, [&](const auto &Each) {
        return Each->Start == Start && Each->Device == Device && !Each->isRegistered();
      }))
    refuse("cuMemFree: not an allocation of this context");
}

bool registerHost(int Device, void *Start, uint64_t Bytes, bool IsWritable) {
  const std::scoped_lock Hold(space().Lock);
  for (const auto &Each : space().Blocks)
    if (sharesPage(*Each, numberOf(Start), Bytes))
      return false;
  space().add({0, Bytes, static_cast<char *>(Start), Device, IsWritable, {}},
              numberOf(Start) % PageBytes);
  return true;
}

void unregisterHost(void *Start) {
  const std::scoped_lock Hold(space().Lock);
  if (!std::erase_if(space().Blocks,
                     [&](const auto &Each) { return Each->isRegistered() && Each->Host == Start; }))
    refuse("cuMemHostUnregister: not registered");
}

uint64_t deviceAddressOf(void *Registered) {
  const std::scoped_lock Hold(space().Lock);
  for (const auto &Each : space().Blocks)
    if (const uint64_t Offset = numberOf(Registered) - numberOf(Each->Host);
        Each->isRegistered() && Offset < Each->Bytes)
      return Each->Start + Offset;
  refuse("cuMemHostGetDevicePointer: not registered");
}

void *pin(uint64_t Bytes) {
  auto New = std::make_shared<Block>(Block{
      .Bytes = Bytes, .Device = AllDevices, .Own = std::vector<char>(Bytes + PageBytes, Junk)});
  New->Host = New->Own.data() + (-numberOf(New->Own.data()) % PageBytes);
  New->Start = numberOf(New->Host);
  const std::scoped_lock Hold(space().Lock);
  auto &Blocks = space().Blocks;
  Blocks.insert(std::ranges::upper_bound(Blocks, New->Start, {}, &Block::Start), New);
  return New->Host;
}

void unpin(void *Start) {
  const std::scoped_lock Hold(space().Lock);
  if (!std::erase_if(space().Blocks, [&](const auto &Each) {
        return Each->Device == AllDevices && Each->Host == Start;
      }))
    refuse("cuMemFreeHost: not pinned");
}

bool isDeviceAddress(uint64_t Address) { return Address >= DeviceBase; }

View::View(int Device, bool ReachesHost) : ReachesHost(ReachesHost) {
  const std::scoped_lock Hold(space().Lock);
  for (const auto &Each : space().Blocks)
    if (Each->Device == Device || Each->Device == AllDevices)
      Blocks.push_back(Each);
}

char *View::locate(uint64_t Address, uint64_t Bytes, bool Writes) {
  if (ReachesHost && !isDeviceAddress(Address))
    return reinterpret_cast<char *>(Address); // NOLINT(performance-no-int-to-ptr)
  const auto Above =
      std::ranges::upper_bound(Blocks, Address, {}, [](const auto &Each) { return Each->Start; });
  if (Above == Blocks.begin() || !Above[-1]->holds(Address, Bytes))
    refuse(describe(Address, Bytes) + " lie outside every allocation");
  const Block &Found = *Above[-1];
  if (Writes && !Found.IsWritable)
    refuse(describe(Address, Bytes) + " are read-only");
  return Found.Host + (Address - Found.Start);
}

void View::requireUniform(uint64_t Address, uint64_t Bytes) const {
  for (const auto &Each : Blocks)
    if (sharesPage(*Each, Address, Bytes) &&
        !Each->holds(Address - numberOf(Each->Host) + Each->Start, Bytes))
      refuse(describe(Address, Bytes) + " are registered in part");
}

} // namespace weft::testing
