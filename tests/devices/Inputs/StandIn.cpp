// That the stand-in driver notices broken rules, and that Weft minds the program's own context.

#include <dlfcn.h>
#include <thread>

#include "Fixture.h"
#include "device/cuda/Api.h"

namespace weft::runtime::cuda {
namespace {

class StandIn : public testing::Test {
protected:
  void SetUp() override {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    device();
    ASSERT_EQ(Cu.DevicePrimaryCtxRetain(&Other, 1), Success);
  }

  static void runText(const char *Body) {
    const std::string Text = std::string(".version 6.0 .target sm_50 .address_size 64\n") +
                             ".entry weft_kernel() { .local .align 8 .b8 own[8]; .reg .b64 %x;\n" +
                             Body + "\n}";
    abi::Kernel Odd = AddKernel;
    Odd.Ptx = Text.c_str();
    const auto Commands = device().newQueue();
    Commands->run(*device().compile(Odd), 1, {});
    Commands->wait();
  }

  /// The context of a device that Weft does not use.
  Context Other = nullptr;
};

TEST_F(StandIn, FindsTheProgramsContextPutBack) {
  const auto GetCurrent = reinterpret_cast<Result (*)(Context *)>(
      dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxGetCurrent"));
  Context Now = Other;
  expectToWork(*device().newQueue());
  GetCurrent(&Now);
  EXPECT_EQ(Now, nullptr);
  const Binding Programs(Other);
  expectToWork(*device().newQueue());
  GetCurrent(&Now);
  EXPECT_EQ(Now, Other);
}

TEST_F(StandIn, PutsWorkOffUntilAWait) {
  const auto Commands = device().newQueue();
  const auto Memory = Commands->allocate(8);
  uint64_t From = 5, To = 0;
  Commands->upload(*Memory, 0, &From, 8);
  Commands->download(&To, *Memory, 0, 8);
  EXPECT_EQ(To, 0U);
  Commands->wait();
  EXPECT_EQ(To, 5U);
}

TEST_F(StandIn, RefusesWrongContextsAndHandles) {
  Stream Handle = nullptr;
  EXPECT_DEATH(Cu.StreamCreate(&Handle, 0), "no current context");
  const Binding Bound(Other);
  ASSERT_EQ(Cu.StreamCreate(&Handle, 0), Success);
  EXPECT_DEATH(std::jthread([&] { Cu.StreamSynchronize(Handle); }).join(), "no current context");
  Context First = nullptr;
  Cu.DevicePrimaryCtxRetain(&First, 0);
  EXPECT_DEATH((Cu.CtxPushCurrent(First), Cu.StreamSynchronize(Handle)), "another context");
  Cu.StreamDestroy(Handle);
  EXPECT_DEATH(Cu.StreamSynchronize(Handle), "invalid handle");
  GTEST_FLAG_SET(death_test_style, "fast");
  EXPECT_DEATH(Cu.StreamCreate(&Handle, 0), "forked child");
}

TEST_F(StandIn, RefusesWrongMemoryAndArguments) {
  const auto Commands = device().newQueue();
  auto Memory = Commands->allocate(16);
  char Host[32] = {};
  EXPECT_DEATH((Commands->upload(*Memory, 8, Host, 9), Commands->wait()), "outside every");
  EXPECT_DEATH((add(*Commands, 3, *Memory, *Memory, 0), Commands->wait()), "outside every");
  EXPECT_DEATH((add(*Commands, 1, *Memory, *Memory, 0, 4), Commands->wait()), "misaligned");
  EXPECT_DEATH((add(*Commands, 1, *Memory, *Memory, 0), Memory.reset(), Commands->wait()),
               "outside every");
  EXPECT_DEATH(Commands->run(addProgram(), 1, {}), "wrong size of parameters");
}

TEST_F(StandIn, RefusesWrongKernels) {
  runText("st.local.b64 [own], 1;");
  EXPECT_DEATH(runText("st.local.b64 [own+8], 1;"), "outside its local memory");
  EXPECT_DEATH(runText("vote.all.pred %p, %p;"), "not understood.*vote.all");
  EXPECT_DEATH(runText("add.sat.s32 %x, %x, %x;"), "not understood.*add.sat");
  EXPECT_DEATH(runText("mov.b64 %x, %clock64;"), "not understood.*clock64");
  EXPECT_DEATH(runText("bra $nowhere;"), "no label");
  EXPECT_DEATH(runText("trap;"), "trap");
}

} // namespace
} // namespace weft::runtime::cuda
