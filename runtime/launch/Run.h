// The commands that run a kernel once, whichever way its memory got to the device.

#pragma once

#include <functional>

#include "memory/Transfer.h"

namespace weft::runtime {

class Run {
public:
  /// Takes the buffers that the kernel needs beside its regions.
  Run(Channel &Way, const abi::Kernel &Code, int64_t Points);
  Run(const Run &) = delete;
  Run &operator=(const Run &) = delete;
  ~Run();

  /// For a kernel that looks addresses up.
  void setHeap(const Buffer *Memory, std::span<const abi::Control::Segment> Segments);

  /// Starts the kernel. If this throws, it has not started.
  void start(const Program &Compiled, std::span<const Binding> Regions, const uint64_t *Scalars);
  /// Waits for it, and for its report and partial results.
  void finish(const Program &Compiled);

  [[nodiscard]] const abi::Control &report() const { return *Control; }
  [[nodiscard]] bool hasReport() const { return Control != nullptr; }
  [[nodiscard]] std::span<const std::byte> partials() const { return Partials; }

private:
  Channel &Way;
  const abi::Kernel &Code;
  const uint64_t Points;
  std::unique_ptr<abi::Control> Control;
  Channel::Spare ControlBuffer{}, PartialBuffer{};
  const Buffer *Heap = nullptr;
  std::vector<Argument> Arguments;
  std::vector<std::byte> Partials;
};

} // namespace weft::runtime
