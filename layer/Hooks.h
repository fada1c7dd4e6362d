// The functions that the layer puts in place of the drivers'.

#pragma once

#include "Objects.h"

namespace weft::layer {

/// Making, finding and releasing devices, queues, buffers, programs and kernels.
void hookObjects(cl_icd_dispatch &Ours);
/// Everything that is put in a queue.
void hookCommands(cl_icd_dispatch &Ours);
void hookEvents(cl_icd_dispatch &Ours);

/// Keeps a table's count of references in step with a driver's.
template <auto Known, auto Function, class Handle> cl_int retain(Handle Object) {
  (objects().*Known).retain(Object);
  return (Below.*Function)(Object);
}

/// The entry goes first, since another thread may get the same handle at once.
template <auto Known, auto Function, class Handle> cl_int release(Handle Object) {
  (objects().*Known).release(Object);
  return (Below.*Function)(Object);
}

} // namespace weft::layer
