#include "analysis/ClangVectorizer.h"

#include "lanes/Machine.h"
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

std::optional<double> gainFromClangVectorizer(Loop &L, FunctionAnalysisManager &Analyses) {
  if (!L.isInnermost() || !L.isLoopSimplifyForm() || directivesOf(L).Disabled)
    return std::nullopt;
  Function &F = *L.getHeader()->getParent();
  ScalarEvolution &SE = Analyses.getResult<ScalarEvolutionAnalysis>(F);
  DominatorTree &Dominators = Analyses.getResult<DominatorTreeAnalysis>(F);
  const Machine Target(F, Analyses);
  unsigned WidestBits = 8;
  unsigned Accesses = 0;
  unsigned Awkward = 0;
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
      Awkward += !IsPlain || (IsMasked && !Target.masksMemory(Element)) ? 1 : 0;
    }
  if (!all_of(L.getHeader()->phis(),
              [&](PHINode &Phi) { return handlesPhi(Phi, L, SE, Dominators); }) ||
      !Analyses.getResult<LoopAccessAnalysis>(F).getInfo(L).canVectorizeMemory())
    return std::nullopt;
  constexpr double Efficiency = 0.7;
  const double Lanes =
      std::max(1.0, Efficiency * std::min(Target.RegisterBits, 256U) / std::max(WidestBits, 16U));
  const double Share = Accesses == 0 ? 0 : static_cast<double>(Awkward) / Accesses;
  return 1 / (((1 - Share) / Lanes) + (Share / std::min(Lanes, 1.5)));
}

} // namespace weft
