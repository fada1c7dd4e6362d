#pragma once

namespace weft::runtime {

/// Marks the time in which a thread is inside the runtime. A loop may come in the midst of that,
/// from the program's own allocator or signal handler, and then has to stay on the CPU. The
/// thread cannot be cancelled meanwhile: the runtime sleeps and opens files, which its loop did
/// not.
class Nesting {
public:
  Nesting();
  ~Nesting();
  Nesting(const Nesting &) = delete;
  Nesting &operator=(const Nesting &) = delete;

  /// Whether the calling thread has more than one.
  [[nodiscard]] static bool isNested();

private:
  int CancelState = 0;
};

} // namespace weft::runtime
