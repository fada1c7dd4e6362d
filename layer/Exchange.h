// The data of one split launch: what each worker is sent, and what comes back from it.

#pragma once

#include "Storage.h"

namespace weft::layer {

/// A launch whose arguments are all set, of a kernel that can be split.
struct Job {
  const Kernel &Called;
  const KernelFacts &Facts;
  const Grid &Whole;
  /// For each argument; null where it is no buffer.
  std::vector<std::shared_ptr<Buffer>> Buffers;
  /// The layer's queue on the program's device, and the worker which that is.
  cl_command_queue HomeQueue;
  std::optional<unsigned> Home;
};

/// Its functions throw DeviceError.
class Exchange {
public:
  explicit Exchange(const Job &Work);

  /// Gives the worker mirrors, and its kernel the arguments.
  void seat(unsigned Worker, cl_kernel Piece);
  /// After all are seated, and before any runs.
  void begin();

  /// Workers may call these two at the same time. The first returns the bytes that it has moved.
  uint64_t send(unsigned Worker, Chunk Units);
  void noteRun(unsigned Worker, Chunk Units);

  /// Forgets what the worker has run, if none of that has reached the home. Returns whether it has.
  bool discard(unsigned Worker);

  /// After all have run; then collect() brings each worker's results home, and returns their bytes.
  void end();
  uint64_t collect(unsigned Worker);

private:
  /// A buffer, which several arguments may name.
  struct Use {
    Storage *Root;
    bool IsWritten = false;
    unsigned Grain = 8;
    const char *Original = nullptr;
    /// For each worker.
    std::vector<bool> IsCopied;
    std::vector<Ranges> Written;
  };

  [[nodiscard]] Ranges footprint(const Use &Of, Chunk Units, bool OnlyWrites) const;

  const Job &Work;
  std::vector<Use> Uses;
};

} // namespace weft::layer
