#include "launch/FloatMode.h"

namespace weft::runtime {

bool hasDeviceFloatMode(const abi::Kernel &K) {
#ifdef __x86_64__
  constexpr uint64_t Rounding = 0x6000, Flushing = 0x8040, Traps = 0x1f80;
  // A trap is on while its bit is clear.
  const uint64_t Mode = __builtin_ia32_stmxcsr() ^ Traps;
#elif defined(__aarch64__)
  constexpr uint64_t Rounding = 0xc00000, Flushing = 0x1000003, Traps = 0x9f00;
  uint64_t Mode = 0;
  asm volatile("mrs %0, fpcr" : "=r"(Mode));
#else
  constexpr uint64_t Rounding = 1, Flushing = 1, Traps = 1, Mode = 1;
#endif
  const uint64_t Matters = ((K.Flags & abi::UsesRounding) != 0 ? Rounding | Traps : 0) |
                           ((K.Flags & abi::UsesFlushMode) != 0 ? Flushing | Traps : 0);
  return (Mode & Matters) == 0;
}

} // namespace weft::runtime
