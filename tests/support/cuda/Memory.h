// The stand-in's address space. A device address is no valid host address, and is never used twice.

#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace weft::testing {

/// An allocation, or host memory that has been registered.
struct Block {
  uint64_t Start = 0, Bytes = 0;
  char *Host = nullptr;
  int Device = 0;
  bool IsWritable = true;
  /// An allocation's bytes. They may share a page with memory that the program registers.
  std::vector<char> Own;

  [[nodiscard]] bool isRegistered() const { return Own.empty(); }
  [[nodiscard]] bool holds(uint64_t Address, uint64_t Size) const {
    return Address - Start < Bytes && Size <= Bytes - (Address - Start);
  }
};

/// 0 if the device is full.
uint64_t allocate(int Device, uint64_t Bytes, uint64_t Capacity);
void release(int Device, uint64_t Start);

/// False if one of its pages is registered already.
bool registerHost(int Device, void *Start, uint64_t Bytes, bool IsWritable);
void unregisterHost(void *Start);
uint64_t deviceAddressOf(void *Registered);

/// Pinned memory, which all devices reach at its own address.
void *pin(uint64_t Bytes);
void unpin(void *Start);

bool isDeviceAddress(uint64_t Address);

/// What one command on a device can reach when it runs. Any other access ends the program.
class View {
public:
  View(int Device, bool ReachesHost);

  char *locate(uint64_t Address, uint64_t Bytes, bool Writes);
  /// Refuses host memory that is registered in part, as a copy must.
  void requireUniform(uint64_t Address, uint64_t Bytes) const;

private:
  bool ReachesHost;
  std::vector<std::shared_ptr<const Block>> Blocks;
};

} // namespace weft::testing
