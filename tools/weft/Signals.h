// Signals that come to `weft` while it runs the user's program.

#pragma once

#include <csignal>
#include <utility>
#include <vector>

namespace weft::tool {

/// Thrown to end `weft` as another process ended, once the stack is unwound.
struct Ending {
  /// As `wait` gives it.
  int Status;

  [[noreturn]] void imitate() const;
};

/// While one exists, the signals with which people stop or prod a program do not end `weft`, but go
/// to the program that it runs. Those that were ignored stay so.
class SignalRelay {
public:
  SignalRelay();
  SignalRelay(const SignalRelay &) = delete;
  SignalRelay &operator=(const SignalRelay &) = delete;
  ~SignalRelay();

  /// Throws the Ending that the last signal would have caused.
  static void throwIfCaught();

  /// Names the program's process while it is in scope. That gets a signal that came before, too.
  struct Receiver {
    explicit Receiver(pid_t Child);
    Receiver(const Receiver &) = delete;
    Receiver &operator=(const Receiver &) = delete;
    ~Receiver();
  };

private:
  std::vector<std::pair<int, struct sigaction>> Replaced;
};

} // namespace weft::tool
