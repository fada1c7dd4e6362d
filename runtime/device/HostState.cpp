// OpenCL drivers built on LLVM install handlers for most signals, some when they are opened and
// some at their first build. Putting back a snapshot would be wrong, since another thread of the
// program may install a handler during the second that a build takes. So a handler is removed only
// if its code lies in a library that came in with a driver.

#include "device/HostState.h"

#include <algorithm>
#include <cerrno>
#include <link.h>
#include <mutex>
#include <vector>

#include "device/OwnRandom.h"

namespace weft::runtime {
namespace {

struct CodeRange {
  uintptr_t Low, High;
  bool operator==(const CodeRange &) const = default;
};

std::vector<CodeRange> loadedCode() {
  std::vector<CodeRange> Ranges;
  dl_iterate_phdr(
      [](dl_phdr_info *Library, size_t, void *Result) {
        for (unsigned I = 0; I < Library->dlpi_phnum; ++I) {
          const auto &Segment = Library->dlpi_phdr[I];
          const uintptr_t Low = Library->dlpi_addr + Segment.p_vaddr;
          if (Segment.p_type == PT_LOAD && (Segment.p_flags & PF_X))
            static_cast<std::vector<CodeRange> *>(Result)->push_back({Low, Low + Segment.p_memsz});
        }
        return 0;
      },
      &Ranges);
  return Ranges;
}

class Handlers {
public:
  /// Notes the program's handlers, and puts them back in place of drivers'.
  void settle() {
    const std::scoped_lock Hold(Lock);
    if (!CodeBeforeLoading.empty())
      noteNewCode();
    for (int Signal = 1; Signal < NSIG; ++Signal) {
      struct sigaction Now{};
      if (sigaction(Signal, nullptr, &Now) != 0)
        continue;
      if (isDriverCode(reinterpret_cast<uintptr_t>(Now.sa_handler)))
        sigaction(Signal, &Programs[Signal], nullptr);
      else
        Programs[Signal] = Now;
    }
  }

  void setLoading(bool IsLoading) {
    const std::scoped_lock Hold(Lock);
    if (!IsLoading)
      giveOwnRandom([&](uintptr_t Address) { return isDriverCode(Address); });
    CodeBeforeLoading = IsLoading ? loadedCode() : std::vector<CodeRange>();
  }

private:
  void noteNewCode() {
    for (const CodeRange &Range : loadedCode())
      if (std::ranges::count(CodeBeforeLoading, Range) == 0 && !isDriverCode(Range.Low))
        DriverCode.push_back(Range);
  }

  [[nodiscard]] bool isDriverCode(uintptr_t Address) const {
    return std::ranges::any_of(DriverCode, [&](const CodeRange &Range) {
      return Range.Low <= Address && Address < Range.High;
    });
  }

  std::mutex Lock;
  std::vector<CodeRange> CodeBeforeLoading, DriverCode;
  struct sigaction Programs[NSIG] = {};
};

Handlers &handlers() {
  static Handlers &Only = *new Handlers;
  return Only;
}

/// A fault with its signal blocked would end the process without calling the program's handler.
sigset_t allButFaults() {
  sigset_t Set;
  sigfillset(&Set);
  for (const int Fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS})
    sigdelset(&Set, Fault);
  return Set;
}

} // namespace

CallScope::CallScope() : Errno(errno) {
  std::fegetenv(&Environment);
  std::fesetenv(FE_DFL_ENV);
}

CallScope::~CallScope() {
  std::fesetenv(&Environment);
  errno = Errno;
}

SetupScope::SetupScope() {
  const sigset_t Blocked = allButFaults();
  pthread_sigmask(SIG_BLOCK, &Blocked, &Mask);
  sigaltstack(nullptr, &Stack);
  handlers().settle();
}

SetupScope::~SetupScope() {
  handlers().settle();
  sigaltstack(&Stack, nullptr);
  pthread_sigmask(SIG_SETMASK, &Mask, nullptr);
}

void loadDriver(const std::function<void()> &Open) {
  static std::mutex OneAtATime;
  const std::scoped_lock Hold(OneAtATime);
  handlers().setLoading(true);
  {
    const SetupScope Scope;
    Open();
  }
  handlers().setLoading(false);
}

} // namespace weft::runtime
