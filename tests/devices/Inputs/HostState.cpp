// Each case must be the first use of a driver in its process.

#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>
#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

#include "Fixture.h"
#include "device/HostState.h"

namespace weft::runtime {
namespace {

void ownHandler(int /*Signal*/) {}

std::string snapshot() {
  std::ostringstream Text;
  Text << "errno " << errno << "\n";
  const int Errno = errno;
  sigset_t Mask;
  pthread_sigmask(SIG_BLOCK, nullptr, &Mask);
  for (int Signal = 1; Signal < NSIG; ++Signal) {
    struct sigaction Action{};
    sigaction(Signal, nullptr, &Action);
    Text << Signal << ": " << reinterpret_cast<void *>(Action.sa_handler) << " "
         << (Action.sa_flags & (SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_RESETHAND | SA_NODEFER))
         << " " << sigismember(&Mask, Signal) << "\n";
  }
  stack_t Stack;
  sigaltstack(nullptr, &Stack);
  Text << "stack " << Stack.ss_sp << " " << Stack.ss_size << " " << Stack.ss_flags << "\n";
  Text << "float " << std::fegetround() << " " << std::fetestexcept(FE_ALL_EXCEPT) << "\n";
#if defined(__x86_64__)
  Text << "mxcsr " << _mm_getcsr() << "\n";
#endif
  errno = Errno;
  return Text.str();
}

void expectNoChangeAtAnyStep() {
  errno = EDOM;
  const std::string Before = snapshot();
  device();
  EXPECT_EQ(snapshot(), Before) << "after opening";
  const auto Commands = device().newQueue();
  EXPECT_EQ(snapshot(), Before) << "after making a queue";
  addProgram();
  EXPECT_EQ(snapshot(), Before) << "after building";
  for (const size_t Count : {10, 70000}) {
    EXPECT_EQ(addByCopies(*Commands, countFrom(0, Count), 1), countFrom(1, Count));
    EXPECT_EQ(snapshot(), Before) << "after running " << Count;
  }
}

TEST(HostState, StaysAtItsDefaults) { expectNoChangeAtAnyStep(); }

TEST(HostState, StaysAsTheProgramSetIt) {
  for (const int Signal : {SIGINT, SIGSEGV, SIGFPE, SIGUSR1})
    std::signal(Signal, ownHandler);
  std::signal(SIGHUP, SIG_IGN);
  static char Room[16384];
  const stack_t Stack{Room, 0, sizeof Room};
  ASSERT_EQ(sigaltstack(&Stack, nullptr), 0);
  sigset_t Mask;
  sigemptyset(&Mask);
  sigaddset(&Mask, SIGUSR2);
  pthread_sigmask(SIG_BLOCK, &Mask, nullptr);
  std::fesetround(FE_UPWARD);
  std::feraiseexcept(FE_UNDERFLOW);
  feenableexcept(FE_DIVBYZERO | FE_INVALID);
#if defined(__x86_64__)
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
#endif
  expectNoChangeAtAnyStep();
}

TEST(HostState, KeepsAHandlerThatAnotherThreadInstallsMeanwhile) {
  device();
  {
    const SetupScope Scope;
    std::jthread([] { std::signal(SIGUSR1, ownHandler); }).join();
  }
  expectToWork(*device().newQueue());
  EXPECT_EQ(std::signal(SIGUSR1, SIG_DFL), &ownHandler);
}

TEST(HostState, ThatWouldAbortPoclIsRefused) {
  std::signal(SIGCHLD, SIG_IGN);
  EXPECT_THROW(addProgram(), DeviceError);
}

TEST(DriverThreads, BlockSignals) {
  expectToWork(*device().newQueue());
  int Others = 0;
  for (const auto &Task : std::filesystem::directory_iterator("/proc/self/task")) {
    if (Task.path().filename() == std::to_string(getpid()))
      continue;
    std::ifstream Status(Task.path() / "status");
    std::string Word;
    while (Status >> Word && Word != "SigBlk:") {
    }
    uint64_t Blocked = 0;
    Status >> std::hex >> Blocked;
    for (const int Signal : {SIGINT, SIGALRM, SIGUSR1})
      EXPECT_TRUE(Blocked >> (Signal - 1) & 1) << Signal;
    ++Others;
  }
  EXPECT_GT(Others, 0);
}

} // namespace
} // namespace weft::runtime
