// Each case runs in a process of its own, with the WEFT_TEST_FAULT that faults.test gives it.

#include "Fixture.h"

namespace weft::runtime {
namespace {

/// Prints the message, for FileCheck.
template <class Function> void expectFailure(Function Work) {
  try {
    Work();
    ADD_FAILURE() << "nothing was thrown";
  } catch (const DeviceError &Error) {
    std::printf("thrown: %s\n", Error.what());
  }
}

void useNewQueue() { addByCopies(*device().newQueue(), countFrom(0, 300), 1); }

TEST(Faults, PassAfterOneFailure) {
  expectFailure(useNewQueue);
  expectToWork(*device().newQueue());
}

TEST(Faults, LeaveTheQueueUsable) {
  const auto Commands = device().newQueue();
  expectToWork(*Commands);
  expectFailure([&] { addByCopies(*Commands, countFrom(0, 300), 1); });
  expectToWork(*Commands);
}

TEST(Faults, SpoilTheContext) {
  const auto Commands = device().newQueue();
  expectToWork(*Commands);
  expectFailure([&] { addByCopies(*Commands, countFrom(0, 300), 1); });
  expectFailure([&] { Commands->allocate(8); });
  expectFailure([&] { device().newQueue(); });
  expectFailure([&] { device().compile(AddKernel); });
}

TEST(Faults, InALaunchStartNothing) {
  const auto Commands = device().newQueue();
  Numbers Data = countFrom(0, 300);
  const auto Shared = Commands->share(Data.data(), 2400, true);
  expectFailure([&] { add(*Commands, 300, *Shared, *Shared, 1); });
  Commands->wait();
  EXPECT_EQ(Data, countFrom(0, 300));
}

TEST(Faults, InAKernelAreLeftToWait) {
  const auto Commands = device().newQueue();
  Numbers Data = countFrom(0, 300);
  const auto Shared = Commands->share(Data.data(), 2400, true);
  add(*Commands, 300, *Shared, *Shared, 1);
  expectFailure([&] { Commands->wait(); });
  EXPECT_NE(Data, countFrom(0, 300));
  EXPECT_NE(Data, countFrom(1, 300));
}

TEST(Faults, OfSizeAreRefused) {
  const auto Commands = device().newQueue();
  const auto Memory = Commands->allocate(8);
  expectFailure([&] { Commands->allocate(device().info().MemoryBytes + 1); });
  expectFailure([&] { add(*Commands, UINT64_MAX, *Memory, *Memory, 1); });
  expectToWork(*Commands);
}

TEST(Faults, InOpenCLTextComeWithTheLog) {
  abi::Kernel Broken = AddKernel;
  Broken.OpenCL = "kernel void weft_kernel(ulong items) { undeclared_name = items; }";
  expectFailure([&] { device().compile(Broken); });
  EXPECT_FALSE(device().hasCached(Broken));
}

TEST(Faults, InOpenCLArgumentsAreRefused) {
  const auto Commands = device().newQueue();
  expectToWork(*Commands);
  const Argument TooFew[] = {{nullptr, 1}};
  expectFailure([&] { Commands->run(addProgram(), 1, TooFew); });
}

/// Only a device that checks addresses survives this.
TEST(Faults, WriteOutsideABuffer) {
  const auto Commands = device().newQueue();
  const auto Small = Commands->allocate(80), Large = Commands->allocate(88);
  add(*Commands, 11, *Small, *Large, 1);
  EXPECT_NO_THROW(Commands->wait());
}

} // namespace
} // namespace weft::runtime
