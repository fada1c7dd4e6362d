// What the loader asks of any layer. The layers of the tests use this file too.

#include <CL/cl_layer.h>

#include <cstring>

// NOLINTNEXTLINE(readability-identifier-naming)
[[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info Name, size_t Room, void *Value,
                                                     size_t *Size) {
  constexpr cl_layer_api_version Version = CL_LAYER_API_VERSION_100;
  if (Name != CL_LAYER_API_VERSION || (Value && Room < sizeof Version))
    return CL_INVALID_VALUE;
  if (Value)
    std::memcpy(Value, &Version, sizeof Version);
  if (Size)
    *Size = sizeof Version;
  return CL_SUCCESS;
}
