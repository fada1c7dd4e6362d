#pragma once

#include <cstdint>

namespace weft::runtime {

/// What is known of a launch before it runs.
struct LaunchFeatures {
  uint64_t WorkItems = 0;
  /// Work-items in a group; 0 if the program leaves that open.
  uint64_t GroupSize = 0;
  /// The sizes of the buffers or ranges that it may read, and write.
  uint64_t BytesRead = 0, BytesWritten = 0;
  bool UsesLocalMemory = false;
};

} // namespace weft::runtime
