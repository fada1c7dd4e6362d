#include "device/cuda/Api.h"

#include "device/Library.h"

namespace weft::runtime::cuda {

Api Cu;

void loadApi() {
  const Library Driver("libcuda.so.1");
#define WEFT_BIND(Name, Symbol, ...) Driver.bind(Cu.Name, #Symbol);
  WEFT_CUDA_FUNCTIONS(WEFT_BIND)
#undef WEFT_BIND
}

std::string describeFailure(const char *What, Result Code) {
  const char *Name = nullptr;
  Cu.GetErrorName(Code, &Name);
  return std::string(What) + " failed with " + (Name ? Name : "an error") + " (" +
         std::to_string(Code) + ")";
}

void check(const char *What, Result Code) {
  if (Code != Success)
    throw DeviceError(describeFailure(What, Code));
}

Binding::~Binding() {
  Context Popped = nullptr;
  if (holds())
    Cu.CtxPopCurrent(&Popped);
}

} // namespace weft::runtime::cuda
