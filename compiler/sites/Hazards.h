#pragma once

// What a thread may not do while one of its kernels is still running. Only facts about whole
// objects and types are used, so each answer holds between any two iterations of any loop.

#include "sites/Touches.h"

namespace weft {

/// Whether `I` calls a runner or a launcher.
using RunnerTest = function_ref<bool(const Instruction &I)>;

class Hazards {
public:
  /// `InKernel` are the accesses of a kernel that `Home` launches.
  Hazards(const Function &Home, ArrayRef<Touch> InKernel, Conflicts &Test, RunnerTest IsRunner)
      : Home(Home), InKernel(InKernel), Test(Test), IsRunner(IsRunner) {}

  /// Whether `I` may touch the kernel's data, end its life, show it to another thread, or take
  /// control out of the function. A runner is left to the caller: it does what its loop does.
  bool isHazard(Instruction &I);
  bool holdsHazard(const Loop &L);

private:
  bool isHazard(CallInst &Call);
  bool holdsHazard(BasicBlock &Block);
  bool meetsKernel(const Access &A);

  const Function &Home;
  ArrayRef<Touch> InKernel;
  Conflicts &Test;
  RunnerTest IsRunner;
  DenseMap<const Function *, bool> Callees;
  DenseMap<const Loop *, bool> Loops;
  unsigned Size = 0;
};

} // namespace weft
