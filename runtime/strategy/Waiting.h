#pragma once

#include <chrono>
#include <thread>

namespace weft::runtime {

/// Returns once `IsOver()`. Most waits take a microsecond or two, so it spins at first; then it
/// lets the threads run that share its core, and at last it sleeps.
template <class Test> void waitUntil(Test IsOver, bool MaySpin = true) {
  constexpr unsigned Spins = 128, Yields = 2000;
  for (unsigned Round = MaySpin ? 0 : Spins; !IsOver(); Round += Round < Spins + Yields ? 1 : 0) {
    if (Round >= Spins + Yields)
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    else if (Round >= Spins)
      std::this_thread::yield();
#ifdef __x86_64__
    else
      __builtin_ia32_pause();
#endif
  }
}

} // namespace weft::runtime
