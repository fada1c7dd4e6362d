#include "node/Affinity.h"

#include <array>
#include <cerrno>
#include <sched.h>

namespace weft::runtime {
namespace {

[[gnu::constructor]] void noteProcessMask() { processMask(); }

} // namespace

const Cpus &processMask() {
  static const Cpus AtStart = threadMask();
  return AtStart;
}

Cpus threadMask() {
  const int Errno = errno;
  std::array<cpu_set_t, Cpus().size() / CPU_SETSIZE> Allowed{};
  sched_getaffinity(0, sizeof Allowed, Allowed.data());
  errno = Errno;
  Cpus Mask;
  // Every program pays for this at start, so the loop ends at the last CPU that is set.
  for (int Cpu = 0, Left = CPU_COUNT_S(sizeof Allowed, Allowed.data()); Left > 0; ++Cpu)
    if (CPU_ISSET_S(Cpu, sizeof Allowed, Allowed.data())) {
      Mask.set(Cpu);
      --Left;
    }
  return Mask;
}

void setThreadMask(const Cpus &Mask) {
  const int Errno = errno;
  std::array<cpu_set_t, Cpus().size() / CPU_SETSIZE> Allowed{};
  for (size_t Cpu = 0, Left = Mask.count(); Left > 0; ++Cpu)
    if (Mask.test(Cpu)) {
      CPU_SET_S(Cpu, sizeof Allowed, Allowed.data());
      --Left;
    }
  sched_setaffinity(0, sizeof Allowed, Allowed.data());
  errno = Errno;
}

void moveToAnotherCore() {
  const Cpus Own = threadMask();
  const auto Here = static_cast<size_t>(sched_getcpu());
  if (Own.count() < 2 || Here >= Own.size())
    return;
  setThreadMask(Cpus(Own).reset(Here));
  setThreadMask(Own);
}

} // namespace weft::runtime
