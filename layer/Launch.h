#pragma once

#include "Below.h"

namespace weft::layer {

/// The layer's clEnqueueNDRangeKernel.
cl_int launch(cl_command_queue Into, cl_kernel Handle, cl_uint Dimensions, const size_t *Offset,
              const size_t *Size, const size_t *Group, cl_uint Awaited, const cl_event *WaitList,
              cl_event *Done);

} // namespace weft::layer
