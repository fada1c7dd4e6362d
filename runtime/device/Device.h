// What the runtime asks of a GPU driver. OpenCL and CUDA each implement it.

#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "Abi.h"
#include "device/Door.h"

namespace weft::runtime {

/// Every failure of a driver. The message names the call and the driver's code.
struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The best way in which a device can reach the program's memory.
enum class Sharing : uint8_t {
  /// Any host address works in a kernel: system SVM, HMM or ATS.
  System,
  /// A range can be mapped without a copy.
  Mapped,
  Copied,
};

/// Beside the abi::Need bits: atomic operations on memory that the host uses at the same time.
constexpr uint32_t NeedsSharedAtomics = 1U << 31;

/// Up to this size, a buffer is in the host's memory if the device can use it there. A kernel reads
/// that little across the bus sooner than a driver copies it.
constexpr uint64_t NearBytes = 64 << 10;

struct DeviceInfo {
  /// "opencl:0" or "cuda:1".
  std::string Id;
  std::string Name;
  /// Changes with the device and its driver's version; compiled kernels and measurements are
  /// filed under it.
  std::string Identity;
  bool IsCpu = false;
  Sharing Memory = Sharing::Copied;
  /// The abi::Need bits that it meets.
  uint32_t Abilities = 0;
  uint64_t MaxBufferBytes = 0, MemoryBytes = 0;
  /// "CUDA", or the OpenCL platform's name.
  std::string Driver;
  /// The maker's PCI number.
  uint32_t Vendor = 0;
  /// As in "0000:3b:00.0"; empty if the driver does not say.
  std::string PciAddress;
  /// How many work-groups a resident kernel has: they all fit at once, and leave room for others.
  /// If none, why.
  unsigned ResidentGroups = 0;
  std::string WhyNotResident;
  /// Why it accepts no kernel at all; empty for most devices.
  std::string Flaw;
};

/// Memory that kernels can address. Any queue of its device may use it, one at a time. It must last
/// until the commands that name it are done.
class Buffer {
public:
  virtual ~Buffer() = default;

  /// Where a kernel finds it without the driver's help; 0 if it cannot.
  uint64_t Address = 0;
  /// For an allocation: where the host may use it while no command does; null if nowhere.
  char *View = nullptr;
  /// For host memory: whether it needs no Queue::publish().
  bool IsCoherent = false;
};

/// A compiled kernel. All threads share it.
class Program {
public:
  virtual ~Program() = default;

  /// The work-items in a group; 0 leaves that to the queue. Set it before the first launch.
  unsigned GroupSize = 0;
};

struct Argument {
  /// If null, the argument is `Value`.
  const Buffer *Memory = nullptr;
  uint64_t Value = 0;
};

/// An in-order queue that one thread at a time uses. Commands may return before they are done, and
/// the host memory that they name must last until wait() returns or throws.
class Queue {
public:
  virtual ~Queue() = default;

  virtual std::unique_ptr<Buffer> allocate(uint64_t Bytes) = 0;
  /// Host memory as a buffer, on a device whose sharing is not Copied. Null if this range cannot be
  /// shared now. What kernels write to it is on the host after publish() and wait().
  virtual std::unique_ptr<Buffer> share(void *Start, uint64_t Bytes, bool Writable) = 0;
  virtual void publish(Buffer &Shared) = 0;

  virtual void upload(Buffer &To, uint64_t Offset, const void *From, uint64_t Bytes) = 0;
  virtual void download(void *To, const Buffer &From, uint64_t Offset, uint64_t Bytes) = 0;
  virtual void copy(Buffer &To, uint64_t ToOffset, const Buffer &From, uint64_t FromOffset,
                    uint64_t Bytes) = 0;

  /// Starts at least `Items` work-items. If it throws, none has started.
  virtual void run(const Program &Code, uint64_t Items, std::span<const Argument> Arguments) = 0;
  /// Lets the commands so far begin while the thread does something else.
  virtual void flush() {}
  /// Returns when all commands are done, and throws if one of them failed.
  virtual void wait() = 0;
};

/// All members are thread-safe. A device and its programs live as long as the process.
class Device {
public:
  virtual ~Device() = default;

  [[nodiscard]] virtual const DeviceInfo &info() const = 0;
  /// Whether `K` has a form for this device, and the device meets its needs.
  [[nodiscard]] virtual bool accepts(const abi::Kernel &K) const = 0;
  /// Whether compile() would find `K` in the cache on disk.
  [[nodiscard]] virtual bool hasCached(const abi::Kernel &K) const = 0;
  virtual std::unique_ptr<Program> compile(const abi::Kernel &K) = 0;
  /// The first call makes the driver's context.
  virtual std::unique_ptr<Queue> newQueue() = 0;
  /// Memory that the host and a running kernel can both poll. Needs ResidentGroups.
  virtual std::unique_ptr<Buffer> newMailboxes(uint64_t Bytes) = 0;

  Door Entrance;
};

using OwnedDevices = std::vector<std::unique_ptr<Device>>;

// Each opens its driver and appends the devices. It throws DeviceError if the driver is missing or
// fails. Call it once, within loadDriver().
namespace opencl {
void listDevices(OwnedDevices &Devices);
} // namespace opencl
namespace cuda {
void listDevices(OwnedDevices &Devices);
} // namespace cuda

} // namespace weft::runtime
