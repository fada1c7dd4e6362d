// A buffer of the program, and the workers' copies of it.
//
// The program's own buffer, the home, is complete whenever a command of the program can look at it.
// Each other worker has a mirror in its own context: the very same memory if both are CPUs, and
// else a copy of which some ranges are current. Copies are filled from the shadow, a copy on the
// host, since the home's device is writing to the home meanwhile. The shadow is also the original
// against which a worker's changes are found.

#pragma once

#include "Objects.h"

namespace weft::layer {

struct Mirror {
  Held<cl_mem> Whole;
  bool IsInPlace = false;
  Ranges Current;
  std::map<Range, Held<cl_mem>> SubBuffers;
};

/// The first part is thread-safe. The rest is for the one launch that is being split, and throws
/// DeviceError. `Home` is a queue in the buffer's context.
struct Storage {
  Storage(cl_mem Handle, cl_context Context, uint64_t Bytes, cl_mem_flags Flags, void *Host);

  const cl_mem Handle;
  const cl_context Context;
  const uint64_t Bytes;
  /// The program's memory, if the buffer uses it.
  const Range HostRange;
  /// The ways in which it can change without a command: maps, images on it, and HostRange.
  std::atomic<int> Exposures;

  /// The latest command of `By` may write these bytes.
  void noteChange(const std::shared_ptr<Queue> &By, Range Where);

  /// Stops trusting copies of what has changed, or is still to be changed by a command.
  void applyChanges();
  void invalidate(const Ranges &Where);

  Mirror &openMirror(unsigned Worker, cl_command_queue Home);
  Mirror &mirror(unsigned Worker) { return Mirrors[Worker]; }
  cl_mem handleOn(unsigned Worker, Range Part);
  [[nodiscard]] bool hasCopies() const;

  /// Gives memory on the host that holds these bytes as they are now, for as long as the launch
  /// runs. The result stands for the buffer's first byte.
  const char *snapshot(const Ranges &Where, bool WillChange, cl_command_queue Home);
  /// Fetches what a worker alone has written, and puts it in the home.
  void adopt(unsigned Worker, Range Where, cl_command_queue Home);
  /// Where others may have written too: takes only the pieces of `Grain` bytes that it has changed.
  void merge(unsigned Worker, Range Where, unsigned Grain, cl_command_queue Home);

private:
  /// Null unless the home's memory can be used directly.
  char *address(cl_command_queue Home);
  void transferHome(bool Writes, Range Where, char *Host, cl_command_queue Home);
  void download(unsigned Worker, Range Where, char *Host);

  struct Change {
    std::shared_ptr<Queue> By;
    uint64_t Command;
    Range Where;
  };
  std::mutex Lock;
  std::vector<Change> Changes;

  const bool HidesFromHost;
  std::optional<char *> Address;
  std::unique_ptr<char[]> Shadow;
  Ranges InShadow;
  std::vector<Mirror> Mirrors;
};

} // namespace weft::layer
