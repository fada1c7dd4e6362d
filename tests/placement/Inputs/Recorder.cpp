// Records what its argument says, for record.test.

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

#include "placement/Placement.h"
#include "trace/Record.h"

using namespace weft::runtime;
using weft::abi::Place;

namespace {

void recordFigures() {
  const int64_t Zero = now();
  const auto Launch = [&](int64_t Start) {
    Account &A = accountOf("md.c:41");
    recordActivity(A, Activity::Upload, "opencl:0", 4096, Zero + Start, Zero + Start + 100);
    recordActivity(A, Activity::Kernel, "opencl:0", 500, Zero + Start + 100, Zero + Start + 1100);
    recordActivity(A, Activity::Download, "opencl:0", 64, Zero + Start + 1100, Zero + Start + 1200);
    recordRun(A, Place::Device, 500, Zero + Start, Zero + Start + 1500);
    recordFallback(A, "no \"memory\"");
  };
  Launch(0);
  std::thread(Launch, 400).join();
  recordRun(accountOf("md.c:41"), Place::Lanes, 7, Zero + 2000, Zero + 2'000'002'001);
  accountOf("q\"\\\n\x01 \xc3\xa9\xf0\x9f\x98\x80 \xff\xc0\x80\xed\xa0\x80.c:1\xe2\x82");
}

void flood() {
  Account &A = accountOf("flood.c:1");
  for (int Thread = 0; Thread < 1000; ++Thread)
    std::thread([&] {
      for (int Run = 0; Run < 1000; ++Run)
        recordRun(A, Place::Lanes, 1, now(), now());
    }).join();
  recordActivity(A, Activity::Kernel, "cuda:0", 1, now(), now());
}

void forkChild() {
  recordRun(accountOf("fork.c:1"), Place::Scalar, 1, now(), now());
  if (fork() == 0)
    std::exit(0);
  wait(nullptr);
  _exit(0);
}

void exitWhileRecording() {
  static std::atomic<int> Runs = 0;
  std::thread([] {
    for (Account &A = accountOf("busy.c:1");; ++Runs)
      recordRun(A, Place::Lanes, 1, now(), now());
  }).detach();
  while (Runs < 100)
    std::this_thread::yield();
}

} // namespace

int main(int /*Count*/, char **Arguments) {
  const std::string_view What = Arguments[1];
  if (!isRecording())
    return 3;
  std::puts("began");
  if (What == "figures")
    recordFigures();
  if (What == "flood")
    flood();
  if (What == "fork")
    forkChild();
  if (What == "busy")
    exitWhileRecording();
  return chdir("/");
}
