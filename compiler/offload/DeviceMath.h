#pragma once

// `exp`, `log`, `pow`, `sin` and `cos` in a kernel, with libm's bits. A work-item whose argument
// the formulas leave to libm says so and stops. The runtime then drops the launch, and the host
// runs it.

#include "math/Libm.h"
#include "math/Tables.h"

namespace weft {

/// The tables that the formulas for the calls in `F` read.
SmallSetVector<const math::Table *, 4> tablesFor(const Function &F);

/// Where a kernel finds a table: the parameter with its host address, and the extent that holds it.
struct TablePlace {
  Value *Address;
  unsigned Extent;
};
using TablePlaces = MapVector<const math::Table *, TablePlace>;

/// Replaces those calls, except where the user allows the device's own functions. Returns the
/// symbols that have to be the libm that the formulas follow.
SmallVector<math::LibmFunction> spellOutMath(Function &Kernel, Value *Control,
                                             const TablePlaces &Tables);

} // namespace weft
