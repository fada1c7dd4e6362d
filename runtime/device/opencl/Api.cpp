#include "device/opencl/Api.h"

#include "device/Library.h"

namespace weft::runtime::opencl {
namespace {

/// The codes that a correct program can meet.
const char *nameOf(cl_int Code) {
#define WEFT_NAME(Code)                                                                            \
  case Code:                                                                                       \
    return #Code
  switch (Code) {
    WEFT_NAME(CL_DEVICE_NOT_AVAILABLE);
    WEFT_NAME(CL_COMPILER_NOT_AVAILABLE);
    WEFT_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    WEFT_NAME(CL_OUT_OF_RESOURCES);
    WEFT_NAME(CL_OUT_OF_HOST_MEMORY);
    WEFT_NAME(CL_BUILD_PROGRAM_FAILURE);
    WEFT_NAME(CL_MAP_FAILURE);
    WEFT_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    WEFT_NAME(CL_INVALID_COMMAND_QUEUE);
    WEFT_NAME(CL_INVALID_BINARY);
    WEFT_NAME(CL_INVALID_BUFFER_SIZE);
    WEFT_NAME(CL_INVALID_GLOBAL_WORK_SIZE);
  default:
    return "an error";
  }
#undef WEFT_NAME
}

} // namespace

Api Cl;

void loadApi() {
  const Library Loader("libOpenCL.so.1");
#define WEFT_BIND(Name) Loader.bind(Cl.Name, "cl" #Name);
  WEFT_OPENCL_FUNCTIONS(WEFT_BIND)
#undef WEFT_BIND
  Loader.bindIfPresent(Cl.EnqueueSVMMemcpy, "clEnqueueSVMMemcpy");
  Loader.bindIfPresent(Cl.SetKernelArgSVMPointer, "clSetKernelArgSVMPointer");
  Loader.bindIfPresent(Cl.SVMAlloc, "clSVMAlloc");
  Loader.bindIfPresent(Cl.SVMFree, "clSVMFree");
}

std::string describeFailure(const char *What, cl_int Code) {
  return std::string(What) + " failed with " + nameOf(Code) + " (" + std::to_string(Code) + ")";
}

void check(const char *What, cl_int Code) {
  if (Code != CL_SUCCESS)
    throw DeviceError(describeFailure(What, Code));
}

} // namespace weft::runtime::opencl
