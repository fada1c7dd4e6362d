#pragma once

namespace weft {

/// The user's choices, as the driver passes them on.
struct Options {
  /// Transform every legal loop, whatever the cost model says.
  bool Force = false;
  /// The number of lanes wherever that many are legal; 0 leaves it to the cost model.
  unsigned Width = 0;
};

} // namespace weft
