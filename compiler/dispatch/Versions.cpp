// A function that gains from AVX2 becomes three:
//
//   f:           goto has AVX2 ? f.avx2 : f.baseline
//   f.avx2:      its plans, and Clang's vectorizer with 256-bit registers for the other loops
//   f.baseline:  Clang's code
//
// Nothing that makes a plan needs to know. Where a function cannot be copied, its runners alone
// use AVX2, and each call site tests for it.

#include "dispatch/Versions.h"

#include "analysis/ClangVectorizer.h"
#include "support/Avx2Test.h"
#include "support/LoopHints.h"
#include "support/Processor.h"

#include "llvm/Transforms/Utils/Cloning.h"

namespace weft {
namespace {

/// AVX passes these in other registers than SSE2 does.
bool holdsWideVector(Type *Ty) {
  return Ty->isVectorTy() ? Ty->getPrimitiveSizeInBits() > 128
                          : any_of(Ty->subtypes(), holdsWideVector);
}

bool isTiedToItsFunction(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return false;
  if (Call->isInlineAsm() || Call->cannotDuplicate() || Call->isMustTailCall())
    return true;
  if (!isa<IntrinsicInst>(Call))
    return holdsWideVector(Call->getFunctionType()) ||
           any_of(Call->args(), [](const Value *V) { return holdsWideVector(V->getType()); });
  return is_contained({Intrinsic::returnaddress, Intrinsic::addressofreturnaddress,
                       Intrinsic::frameaddress, Intrinsic::localescape, Intrinsic::eh_dwarf_cfa},
                      Call->getIntrinsicID());
}

bool hasSpecialEntry(const Function &F) {
  return F.hasPrefixData() || F.hasPrologueData() || F.hasFnAttribute(Attribute::Naked) ||
         any_of(F.getAttributes().getFnAttrs(), [](const Attribute &A) {
           return A.isStringAttribute() &&
                  is_contained({"instrument-function-entry-inlined",
                                "instrument-function-exit-inlined", "fentry-call",
                                "function-instrument", "xray-instruction-threshold",
                                "patchable-function", "patchable-function-entry",
                                "no_caller_saved_registers"},
                               A.getKindAsString());
         });
}

/// Whether the floating-point variable is updated as a flag or a clause allows in any order.
bool mayBeReordered(const PHINode &Phi, const Loop &L) {
  SetVector<const Instruction *> Chain;
  Chain.insert(&Phi);
  for (size_t Next = 0; Next < Chain.size(); ++Next)
    for (const User *U : Chain[Next]->users())
      if (const auto *I = cast<Instruction>(U); L.contains(I) && I->getType() == Phi.getType())
        Chain.insert(I);
  return all_of(Chain, [&](const Instruction *I) {
    return isa<PHINode, SelectInst, MinMaxIntrinsic>(I) || !isa<FPMathOperator>(I) ||
           I->hasAllowReassoc() || (directivesOf(L).Simd && updatesSimdReduction(*I));
  });
}

/// Under some pragmas Clang's vectorizer reorders sums or ignores dependences that no directive
/// gave up, and then the result depends on the width of its vectors.
bool dependsOnWidth(const Loop &L) {
  if (!L.isInnermost())
    return false;
  const Directives Words = directivesOf(L);
  if (findOptionMDForLoop(&L, "llvm.loop.parallel_accesses") && !Words.Simd && !Words.Concurrent)
    return true;
  const bool IsAsked = getBooleanLoopAttribute(&L, "llvm.loop.vectorize.enable") ||
                       getIntLoopAttribute(&L, "llvm.loop.vectorize.width") > 1;
  return IsAsked && any_of(L.getHeader()->phis(), [&](const PHINode &Phi) {
           return Phi.getType()->isFloatingPointTy() && !mayBeReordered(Phi, L);
         });
}

void makeVersion(Function &Version, const Function &Of, bool MayGroup) {
  Version.setLinkage(GlobalValue::InternalLinkage);
  Version.setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  Version.setComdat(MayGroup && Of.hasComdat()
                        ? Version.getParent()->getOrInsertComdat(Of.getComdat()->getName())
                        : nullptr);
  Version.removeFnAttr(Attribute::AlwaysInline);
  Version.addFnAttr(Attribute::NoInline);
}

void emitJump(Function &F, BasicBlock &From, Function &To) {
  IRBuilder<> Builder(&From);
  CallInst *Call = Builder.CreateCall(&To, SmallVector<Value *>(make_pointer_range(F.args())));
  Call->setCallingConv(F.getCallingConv());
  Call->setAttributes(F.getAttributes().removeFnAttributes(F.getContext()));
  Call->setTailCall(none_of(F.args(), [](const Argument &A) { return A.hasByValAttr(); }));
  if (Call->getType()->isVoidTy())
    Builder.CreateRetVoid();
  else
    Builder.CreateRet(Call);
}

} // namespace

bool canHaveVersions(Function &F, FunctionAnalysisManager &Analyses) {
  constexpr unsigned SizeBudget = 8000;
  return !F.isVarArg() && !F.hasAvailableExternallyLinkage() &&
         (F.getCallingConv() == CallingConv::C || F.getCallingConv() == CallingConv::Fast) &&
         !holdsWideVector(F.getFunctionType()) && !hasSpecialEntry(F) &&
         F.getInstructionCount() <= SizeBudget &&
         none_of(F, [](const BasicBlock &Block) { return Block.hasAddressTaken(); }) &&
         none_of(instructions(F), isTiedToItsFunction) &&
         none_of(Analyses.getResult<LoopAnalysis>(F).getLoopsInPreorder(),
                 [](const Loop *L) { return dependsOnWidth(*L); });
}

const Loop *loopThatClangWidens(Function &F, FunctionAnalysisManager &Analyses) {
  constexpr double MinGain = 1.5;
  constexpr unsigned MinTrips = 16;
  ScalarEvolution &SE = Analyses.getResult<ScalarEvolutionAnalysis>(F);
  const SmallVector<Loop *, 4> Loops = Analyses.getResult<LoopAnalysis>(F).getLoopsInPreorder();
  // A function that is little but one loop may be called for a few iterations, and then the jump
  // to its version would show.
  if (Loops.size() == 1 && SE.getSmallConstantTripCount(Loops.front()) == 0 &&
      none_of(instructions(F),
              [](const Instruction &I) { return isa<CallBase>(I) && !isa<IntrinsicInst>(I); }))
    return nullptr;
  for (Loop *L : Loops) {
    const std::optional<ClangForecast> Forecast = forecastClangVectorizer(*L, Analyses);
    if (!Forecast || Forecast->Gain < MinGain || directivesOf(*L).Synthetic)
      continue;
    if (const unsigned Most = SE.getSmallConstantMaxTripCount(L); Most == 0 || Most >= MinTrips)
      return L;
  }
  return nullptr;
}

Function &copyForBaseline(Function &F, ArrayRef<LoopPlans> Plans) {
  ValueToValueMapTy Copies;
  Function &Baseline = *CloneFunction(&F, Copies);
  Baseline.setName(F.getName() + ".baseline");
  aimAtBaseline(Baseline);
  // Clang warns if it fails on a loop that a pragma asked for, though here that loop has lanes.
  for (const LoopPlans &P : Plans)
    if (P.ClangGain <= 1)
      withdrawVectorizeHints(*cast<Instruction>(Copies[P.Source->getLoopLatch()->getTerminator()]));
  return Baseline;
}

void dispatch(Function &F, Function &Baseline, bool MayGroup) {
  Function &Wide = *Function::Create(F.getFunctionType(), GlobalValue::ExternalLinkage,
                                     F.getAddressSpace(), F.getName() + ".avx2", F.getParent());
  Wide.copyAttributesFrom(&F);
  Wide.splice(Wide.begin(), &F);
  for (auto [Old, New] : zip(F.args(), Wide.args()))
    Old.replaceAllUsesWith(&New);
  Wide.setMetadata(LLVMContext::MD_prof, F.getMetadata(LLVMContext::MD_prof));
  Wide.setSubprogram(F.getSubprogram());
  F.setSubprogram(nullptr);
  makeVersion(Wide, F, MayGroup);
  makeVersion(Baseline, F, MayGroup);

  aimAtBaseline(F);
  F.setPersonalityFn(nullptr);
  auto NewBlock = [&] { return BasicBlock::Create(F.getContext(), "", &F); };
  IRBuilder<> Builder(NewBlock());
  BasicBlock *IfWide = NewBlock();
  BasicBlock *IfNot = NewBlock();
  BranchInst *Choice = Builder.CreateCondBr(Builder.getTrue(), IfWide, IfNot);
  Choice->setCondition(emitAvx2Test(*Choice));
  emitJump(F, *IfWide, Wide);
  emitJump(F, *IfNot, Baseline);
}

} // namespace weft
