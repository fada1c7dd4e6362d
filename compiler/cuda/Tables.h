#pragma once

// The structures of runtime/cuda/Abi.h, as generated code has them.

#include "cuda/Retarget.h"

namespace weft::cuda {

/// An abi::Form.
struct Form {
  Function *Run;
  abi::Dim Threads;
  uint32_t Flags;
  uint64_t LargestAllocation, ScratchBytes;
};

StructType *kernelRecordType(LLVMContext &Context);
void fillRecord(const DeviceKernel &Kernel, ArrayRef<Form> Forms, uint64_t SharedBytes);

/// Has the object tell the runtime of its kernels and variables while it is loaded.
void emitRegistration(Module &M, const DeviceCode &Code);

} // namespace weft::cuda
