// Keeps drivers from changing what the program can see of its own process.

#pragma once

#include <cfenv>
#include <csignal>
#include <functional>

namespace weft::runtime {

/// Around any call of a driver. It runs in the default floating-point environment, and the
/// thread's own comes back afterwards, with `errno`.
class CallScope {
public:
  CallScope();
  ~CallScope();
  CallScope(const CallScope &) = delete;
  CallScope &operator=(const CallScope &) = delete;

private:
  int Errno;
  std::fenv_t Environment;
};

/// Around a call that may start threads or run a compiler. Threads start with signals blocked, and
/// signal handlers, the mask and the alternate stack come back afterwards. It takes a global lock
/// on entry and on exit.
class SetupScope {
public:
  SetupScope();
  ~SetupScope();

private:
  CallScope Call;
  sigset_t Mask;
  stack_t Stack;
};

/// Runs `Open` in a SetupScope, and takes the libraries that it loads for a driver's.
void loadDriver(const std::function<void()> &Open);

} // namespace weft::runtime
