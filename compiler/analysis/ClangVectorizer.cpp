#include "analysis/ClangVectorizer.h"

#include "analysis/Machine.h"
#include "source/Directives.h"

#include "llvm/Analysis/IVDescriptors.h"
#include "llvm/Analysis/LoopAccessAnalysis.h"
#include "llvm/Analysis/VectorUtils.h"

namespace weft {

static bool handlesPhi(PHINode &Phi, Loop &L, ScalarEvolution &SE, DominatorTree &Dominators) {
  InductionDescriptor Induction;
  if (!Phi.getType()->isFloatingPointTy() &&
      InductionDescriptor::isInductionPHI(&Phi, &L, &SE, Induction))
    return true;
  RecurrenceDescriptor Reduction;
  if (RecurrenceDescriptor::isReductionPHI(&Phi, &L, Reduction, nullptr, nullptr, &Dominators, &SE))
    return !Reduction.hasExactFPMath() || getBooleanLoopAttribute(&L, "llvm.loop.vectorize.enable");
  return RecurrenceDescriptor::isFixedOrderRecurrence(&Phi, &L, &Dominators);
}

std::optional<ClangForecast> forecastClangVectorizer(Loop &L, FunctionAnalysisManager &Analyses) {
  if (!L.isInnermost() || !L.isLoopSimplifyForm() || !L.getUniqueExitBlock() ||
      directivesOf(L).Disabled)
    return std::nullopt;
  Function &F = *L.getHeader()->getParent();
  ScalarEvolution &SE = Analyses.getResult<ScalarEvolutionAnalysis>(F);
  DominatorTree &Dominators = Analyses.getResult<DominatorTreeAnalysis>(F);
  const Machine Target(F, Analyses);
  unsigned WidestBits = 8;
  unsigned Accesses = 0;
  unsigned Interleaved = 0;
  unsigned Scalarized = 0;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      const auto *Call = dyn_cast<CallBase>(&I);
      const bool IsHint = isa<IntrinsicInst>(I) && cast<IntrinsicInst>(I).isAssumeLikeIntrinsic();
      if (I.getType()->isVectorTy() || (Call && !IsHint && !Machine::computesInline(*Call) &&
                                        !Target.vectorRoutineFor(*Call, 64)))
        return std::nullopt;
      if (!isa<LoadInst, StoreInst>(I))
        continue;
      Type *Element = getLoadStoreType(&I);
      const uint64_t Bits = F.getDataLayout().getTypeSizeInBits(Element).getKnownMinValue();
      WidestBits = std::max<unsigned>(WidestBits, Bits);
      const SCEV *Address = SE.getSCEV(getLoadStorePointerOperand(&I));
      const auto *Walk = dyn_cast<SCEVAddRecExpr>(Address);
      const auto *Step = Walk ? dyn_cast<SCEVConstant>(Walk->getOperand(1)) : nullptr;
      const bool IsPlain =
          SE.isLoopInvariant(Address, &L) || (Step && Step->getAPInt().abs() == Bits / 8);
      const bool IsMasked = !Dominators.dominates(Block, L.getLoopLatch());
      ++Accesses;
      // Clang loads whole structs only where no mask is needed.
      if ((IsMasked && (!Target.masksMemory(Element) || (Step && !IsPlain))) ||
          (!IsPlain && !Step && !Target.gathers(Element)))
        ++Scalarized;
      else if (!IsPlain)
        ++Interleaved;
    }
  SmallVector<const SCEVPredicate *> Assumptions;
  if (isa<SCEVCouldNotCompute>(SE.getPredicatedBackedgeTakenCount(&L, Assumptions)) ||
      !all_of(L.getHeader()->phis(),
              [&](PHINode &Phi) { return handlesPhi(Phi, L, SE, Dominators); }))
    return std::nullopt;
  const LoopAccessInfo &Memory = Analyses.getResult<LoopAccessAnalysis>(F).getInfo(L);
  if (!Memory.canVectorizeMemory() || Memory.hasLoadStoreDependenceInvolvingLoopInvariantAddress())
    return std::nullopt;
  constexpr double Efficiency = 0.7;
  const double Lanes =
      std::max(1.0, Efficiency * std::min(Target.RegisterBits, 256U) / std::max(WidestBits, 16U));
  if (Interleaved + Scalarized == 0)
    return ClangForecast{Lanes, true};
  constexpr double InterleavedGain = 2;
  const double Time = ((Accesses - Interleaved - Scalarized) / Lanes) +
                      (Interleaved / std::min(Lanes, InterleavedGain)) + (1.5 * Scalarized);
  return ClangForecast{std::max(1.0, Accesses / Time), false};
}

} // namespace weft
