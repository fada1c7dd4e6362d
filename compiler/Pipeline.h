#pragma once

#include "support/Llvm.h"
#include "support/Options.h"

namespace weft {

/// Plans every loop of a module and installs the plans that win.
class Pipeline : public PassInfoMixin<Pipeline> {
public:
  explicit Pipeline(Options Wanted) : Wanted(std::move(Wanted)) {}
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) const;
  static StringRef name() { return "weft"; }

private:
  Options Wanted;
};

} // namespace weft
