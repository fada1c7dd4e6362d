#pragma once

#include "support/Llvm.h"

namespace llvm {
class TargetLibraryInfo;
class TargetTransformInfo;
} // namespace llvm

namespace weft {

/// What the vector unit that a function is compiled for can do.
struct Machine {
  Machine(Function &F, FunctionAnalysisManager &Analyses);

  /// Whether it can load and store consecutive elements of this type under a mask.
  [[nodiscard]] bool masksMemory(Type *Element) const;
  [[nodiscard]] bool gathers(Type *Element) const;

  /// The widest function, of at most `Width` lanes, that the user's vector library has for `Call`.
  struct VectorRoutine {
    StringRef Name;
    unsigned Width;
  };
  [[nodiscard]] std::optional<VectorRoutine> vectorRoutineFor(const CallBase &Call,
                                                              unsigned Width) const;

  /// Whether the vector form of the call is a few instructions, and not a library call a lane.
  static bool computesInline(const CallBase &Call);

  const TargetTransformInfo &Costs;
  const TargetLibraryInfo &Library;
  /// Zero if there is no vector unit.
  unsigned RegisterBits;
  unsigned Registers;
  /// Whether masks have registers of their own, as under AVX-512.
  bool HasMaskRegisters;
  /// Whether instructions overwrite an operand and cannot blend or broadcast, as before AVX.
  bool IsCramped;
};

} // namespace weft
