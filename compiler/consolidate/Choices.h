#pragma once

// Which launches are gathered on a GPU, and how.

#include "consolidate/Bodies.h"

#include <map>

namespace weft::consolidate {

/// Whose requests take turns. The numbers are those of weft/consolidate/records.h.
enum class Queue : uint8_t { None, OfThread, OfBlock, Tail };

struct Gathering {
  cuda::abi::Level Level = cuda::abi::Level::Off;
  SmallVector<std::pair<Launch, Queue>> Launches;
};

/// The kernels studied so far.
class Bodies {
public:
  Bodies() = default;
  Bodies(const Bodies &) = delete;
  Bodies &operator=(const Bodies &) = delete;
  /// Removes the copies that nothing uses.
  ~Bodies();

  const Body &of(Function &Kernel);

private:
  std::map<Function *, Body> Known;
};

/// The dynamic shared memory that is left to a block of the merged kernel; negative for none.
int64_t sharedRoomOf(const Body &Kernel);

/// Gives each of the kernel's launches a remark. `HasSupport` says that weft/consolidate.h applies.
Gathering chooseLaunches(const Body &Parent, Bodies &All, bool HasSupport);

} // namespace weft::consolidate
