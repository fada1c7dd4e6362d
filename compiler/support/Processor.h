#pragma once

// Code for x86-64 without `-march` may use only SSE2, though nearly every processor has AVX2. A
// function that is "aimed at AVX2" has that feature added to its own, but never FMA, so it rounds
// as before. Whatever is copied from it inherits the aim, and may run only after a test.

#include "support/Llvm.h"

namespace weft {

/// Whether `F` is x86-64 code that lacks AVX2, and not because the user turned that off.
bool mayAimAtAvx2(const Function &F);

/// These two leave the function's cached analyses as they are. Only CUDA code may take FMA.
void aimAtAvx2(Function &F, bool WithFma = false);
void aimAtBaseline(Function &F);
bool isAimedAtAvx2(const Function &F);

/// While this exists, the drafts of a function are aimed at AVX2 though the function is not.
class DraftsAimAtAvx2 {
public:
  explicit DraftsAimAtAvx2(Function &F);
  DraftsAimAtAvx2(const DraftsAimAtAvx2 &) = delete;
  DraftsAimAtAvx2 &operator=(const DraftsAimAtAvx2 &) = delete;
  ~DraftsAimAtAvx2();

  /// For a new function that has the attributes of the one that it is made from.
  static void applyTo(Function &Made);

private:
  Function &F;
};

/// The target features that the user gave `F`, whatever it is aimed at.
StringRef baselineFeatures(const Function &F);

/// Whether `F` may use one of LLVM's features for x86, such as "fma".
bool hasX86Feature(const Function &F, StringRef Name);

} // namespace weft
