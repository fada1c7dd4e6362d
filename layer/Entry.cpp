// The OpenCL layer: loaded through `OPENCL_LAYERS`, it shares a program's launches among devices.
//
//   ObjectHooks, CommandHooks, EventHooks   watch the program's calls, and fill Objects
//   Launch                                  passes a launch on, times it or splits it, by Policy
//   Build, Survey, Grid                     find what a kernel does, and build it for slabs
//   Split, Exchange, Storage                run the slabs, and move their data

#include "Hooks.h"

#include <CL/cl_layer.h>

// NOLINTBEGIN(readability-identifier-naming)
[[gnu::visibility("default")]] cl_int clInitLayer(cl_uint Entries, const cl_icd_dispatch *Target,
                                                  cl_uint *OurEntries,
                                                  const cl_icd_dispatch **Dispatch) {
  using namespace weft::layer;
  constexpr cl_uint Known = sizeof(cl_icd_dispatch) / sizeof(void *);
  static cl_icd_dispatch Ours;
  // Named twice, it would come to call itself.
  if (Entries < Known || Below.clFinish)
    return CL_INVALID_VALUE;
  Ours = Below = *Target;
  hookObjects(Ours);
  hookCommands(Ours);
  hookEvents(Ours);
  *OurEntries = Known;
  *Dispatch = &Ours;
  return CL_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)
