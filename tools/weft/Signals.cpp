#include "Signals.h"

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <sys/resource.h>
#include <sys/wait.h>

namespace weft::tool {
namespace {

std::atomic<int> Caught;
std::atomic<pid_t> Running;

void relay(int Signal, siginfo_t *Origin, void *) {
  const int Errno = errno;
  Caught = Signal;
  // The terminal's keys signal the whole group, so the program has those already.
  const bool IsFromKeys = Origin->si_code == SI_KERNEL && (Signal == SIGINT || Signal == SIGQUIT);
  if (const pid_t Child = Running; Child != 0 && !IsFromKeys && Origin->si_pid != Child)
    kill(Child, Signal);
  errno = Errno;
}

} // namespace

void Ending::imitate() const {
  if (WIFEXITED(Status))
    std::exit(WEXITSTATUS(Status));
  std::fflush(nullptr);
  // A core dump of this process would replace the program's.
  const rlimit NoCore{};
  setrlimit(RLIMIT_CORE, &NoCore);
  std::signal(WTERMSIG(Status), SIG_DFL);
  std::raise(WTERMSIG(Status));
  std::exit(128 + WTERMSIG(Status));
}

SignalRelay::SignalRelay() {
  struct sigaction Relay{}, Old{};
  Relay.sa_sigaction = relay;
  Relay.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int Signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM})
    if (sigaction(Signal, nullptr, &Old) == 0 && Old.sa_handler != SIG_IGN) {
      sigaction(Signal, &Relay, nullptr);
      Replaced.emplace_back(Signal, Old);
    }
}

SignalRelay::~SignalRelay() {
  for (const auto &[Signal, Old] : Replaced)
    sigaction(Signal, &Old, nullptr);
}

void SignalRelay::throwIfCaught() {
  if (const int Signal = Caught)
    throw Ending{W_EXITCODE(0, Signal)};
}

SignalRelay::Receiver::Receiver(pid_t Child) {
  Running = Child;
  if (const int Signal = Caught)
    kill(Child, Signal);
}

SignalRelay::Receiver::~Receiver() { Running = 0; }

} // namespace weft::tool
