// One kernel in both forms, and the steps of a launch, on the device that WEFT_DEVICE names.

#pragma once

#include <numeric>

#include <gtest/gtest.h>

#include "device/Registry.h"

namespace weft::runtime {

/// to[i] = from[i] + amount, where `bias` is added to both pointers.
constexpr abi::Kernel AddKernel = {
    R"(kernel void weft_kernel(ulong items, global char *to, global char *from, ulong bias,
                               ulong amount) {
         ulong i = get_global_id(0);
         if (i < items)
           ((global ulong *)(to + bias))[i] = ((global ulong *)(from + bias))[i] + amount;
       })",
    R"(.version 6.0
       .target sm_50
       .address_size 64
       .visible .entry weft_kernel(.param .u64 items, .param .u64 to, .param .u64 from,
                                   .param .u64 bias, .param .u64 amount) {
         .reg .pred %p;
         .reg .b32 %r<3>;
         .reg .b64 %rd<3>;
         mov.u32 %r0, %ctaid.x;
         mov.u32 %r1, %ntid.x;
         mov.u32 %r2, %tid.x;
         mad.lo.u32 %r0, %r0, %r1, %r2;
         cvt.u64.u32 %rd0, %r0;
         ld.param.u64 %rd1, [items];
         setp.ge.u64 %p, %rd0, %rd1;
         @%p ret;
         ld.param.u64 %rd1, [bias];
         mad.lo.u64 %rd0, %rd0, 8, %rd1;
         ld.param.u64 %rd1, [from];
         add.u64 %rd1, %rd1, %rd0;
         ld.global.u64 %rd1, [%rd1];
         ld.param.u64 %rd2, [amount];
         add.u64 %rd2, %rd1, %rd2;
         ld.param.u64 %rd1, [to];
         add.u64 %rd1, %rd1, %rd0;
         st.global.u64 [%rd1], %rd2;
         ret;
       })",
    nullptr,
    0,
    0,
    0,
    0,
    0};

using Numbers = std::vector<uint64_t>;

inline Numbers countFrom(uint64_t First, size_t Count) {
  Numbers Result(Count);
  std::iota(Result.begin(), Result.end(), First);
  return Result;
}

inline Device &device() {
  if (chosenDevices().empty())
    throw std::logic_error("no device is chosen");
  return *chosenDevices().front();
}

inline const Program &addProgram() {
  static const Program &Only = *device().compile(AddKernel).release();
  return Only;
}

inline void add(Queue &Commands, uint64_t Items, const Buffer &To, const Buffer &From,
                uint64_t Amount, uint64_t Bias = 0) {
  const Argument Arguments[] = {
      {nullptr, Items}, {&To}, {&From}, {nullptr, Bias}, {nullptr, Amount}};
  Commands.run(addProgram(), Items, Arguments);
}

/// Upload, launch, download, wait.
inline Numbers addByCopies(Queue &Commands, Numbers Data, uint64_t Amount) {
  const uint64_t Bytes = Data.size() * sizeof(uint64_t);
  const std::unique_ptr<Buffer> Memory = Commands.allocate(Bytes);
  try {
    Commands.upload(*Memory, 0, Data.data(), Bytes);
    add(Commands, Data.size(), *Memory, *Memory, Amount);
    Commands.download(Data.data(), *Memory, 0, Bytes);
  } catch (const DeviceError &) {
    Commands.wait();
    throw;
  }
  Commands.wait();
  return Data;
}

inline void expectToWork(Queue &Commands) {
  EXPECT_EQ(addByCopies(Commands, countFrom(0, 300), 7), countFrom(7, 300));
}

} // namespace weft::runtime
