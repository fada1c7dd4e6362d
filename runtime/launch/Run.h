// The commands that run a kernel once, whichever way its memory got to the device.

#pragma once

#include "memory/Transfer.h"

namespace weft::runtime {

class Run {
public:
  /// Takes the buffers that the kernel needs beside its regions.
  Run(Channel &Way, const abi::Kernel &Code, int64_t Points, std::pmr::memory_resource &Arena);
  Run(const Run &) = delete;
  Run &operator=(const Run &) = delete;
  ~Run();

  /// For a kernel that looks addresses up.
  void setHeap(const Buffer *Memory, std::span<const abi::Control::Segment> Segments);

  void prepare(std::span<const Binding> Regions, const uint64_t *Scalars);
  /// Has it run only these points from now on; a kernel that takes no first point needs all.
  void select(uint64_t First, uint64_t Count);
  /// Starts the kernel. If this throws, it has not started.
  void start(const Program &Compiled);
  /// Asks for its report and partial results, which are there once the queue has been waited for.
  void collect(const Program &Compiled);

  [[nodiscard]] uint64_t items() const { return Points; }
  /// Null if the kernel makes none.
  [[nodiscard]] const abi::Control *report() const { return Control.get(); }
  [[nodiscard]] bool hasMissed() const { return Control && Control->Missed != 0; }
  /// The new value of `errno`, or 0 if it stays.
  [[nodiscard]] int errorCode() const;
  [[nodiscard]] std::span<const std::byte> partials() const { return Partials; }

  Channel &Way;

private:
  const abi::Kernel &Code;
  uint64_t Points;
  std::unique_ptr<abi::Control> Control;
  Channel::Spare ControlBuffer{}, PartialBuffer{};
  const Buffer *Heap = nullptr;
  std::pmr::vector<Argument> Arguments;
  std::pmr::vector<std::byte> Partials;
};

} // namespace weft::runtime
