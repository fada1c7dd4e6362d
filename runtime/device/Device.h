// What the runtime asks of a GPU driver. OpenCL and CUDA each implement it.

#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "Abi.h"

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
  /// Why it accepts no kernel at all; empty for most devices.
  std::string Flaw;
};

/// Memory that kernels can address. Any queue of its device may use it, one at a time. It must last
/// until the commands that name it are done.
class Buffer {
public:
  virtual ~Buffer() = default;
};

/// A compiled kernel. All threads share it.
class Program {
public:
  virtual ~Program() = default;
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
};

/// Each opens its driver and lists the devices, or none if the driver is missing. Call it once.
std::vector<std::unique_ptr<Device>> openOpenCL();
std::vector<std::unique_ptr<Device>> openCuda();

} // namespace weft::runtime
