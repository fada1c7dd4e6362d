#include "reshape/Copies.h"

#include "prepare/Screen.h"
#include "source/Record.h"

#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/SROA.h"

namespace weft {
namespace {

constexpr unsigned WordBytes = 4;

bool isSmall(const MemCpyInst &Copy) {
  constexpr uint64_t MaxBytes = 64;
  const auto *Length = dyn_cast<ConstantInt>(Copy.getLength());
  return !Copy.isVolatile() && Length && !Length->isZero() && Length->getZExtValue() <= MaxBytes &&
         Length->getZExtValue() % WordBytes == 0;
}

bool isTemporary(const Value *Pointer) {
  return isa<AllocaInst>(Pointer) && all_of(Pointer->users(), [](const User *U) {
           return isa<LifetimeIntrinsic>(U) ||
                  (isa<MemCpyInst>(U) && isSmall(*cast<MemCpyInst>(U)));
         });
}

/// The type tag that all members of the struct have, if they agree. Clang lists them even for a
/// struct in a union, where they promise nothing.
MDNode *memberTag(const MemCpyInst &Copy) {
  if (const std::optional<Record> &Source = Record::current();
      !Source || Source->UsesStructsInUnions)
    return nullptr;
  // Each member has an offset, a size and a tag.
  const MDNode *Members = Copy.getMetadata(LLVMContext::MD_tbaa_struct);
  if (!Members || Members->getNumOperands() < 3)
    return nullptr;
  for (unsigned Position = 5; Position < Members->getNumOperands(); Position += 3)
    if (Members->getOperand(Position) != Members->getOperand(2))
      return nullptr;
  return dyn_cast_or_null<MDNode>(Members->getOperand(2));
}

/// The copies of `L`, if it gains from opening them.
SmallVector<MemCpyInst *> copiesIn(const Loop &L) {
  SmallVector<MemCpyInst *> Copies;
  bool Reloads = false;
  bool Calls = false;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (auto *Copy = dyn_cast<MemCpyInst>(&I); Copy && isSmall(*Copy))
        Copies.push_back(Copy);
      else if (const auto *Load = dyn_cast<LoadInst>(&I))
        Reloads |=
            Load->hasMetadata(LLVMContext::MD_tbaa) && L.isLoopInvariant(Load->getPointerOperand());
      else
        Calls |= isa<CallBase>(I) && !isa<IntrinsicInst>(I);
  const bool Swaps = any_of(Copies, [](const MemCpyInst *C) { return isTemporary(C->getDest()); });
  const bool SparesLoads =
      Reloads && all_of(Copies, [](const MemCpyInst *C) { return memberTag(*C) != nullptr; });
  if (!L.isInnermost() || Calls || directivesOf(L).Disabled || !(Swaps || SparesLoads))
    Copies.clear();
  return Copies;
}

void open(MemCpyInst &Copy) {
  IRBuilder<> Builder(&Copy);
  Type *Words = FixedVectorType::get(
      Builder.getInt32Ty(), cast<ConstantInt>(Copy.getLength())->getZExtValue() / WordBytes);
  AAMDNodes Tags = Copy.getAAMetadata();
  Tags.TBAA = memberTag(Copy);
  Tags.TBAAStruct = nullptr;
  LoadInst *Load =
      Builder.CreateAlignedLoad(Words, Copy.getRawSource(), Copy.getSourceAlign().valueOrOne());
  Load->setAAMetadata(Tags);
  Builder.CreateAlignedStore(Load, Copy.getRawDest(), Copy.getDestAlign().valueOrOne())
      ->setAAMetadata(Tags);
  Copy.eraseFromParent();
}

} // namespace

bool hasCopiesToOpen(Function &F, FunctionAnalysisManager &Analyses) {
  return any_of(Analyses.getResult<LoopAnalysis>(F).getLoopsInPreorder(),
                [](const Loop *L) { return !copiesIn(*L).empty(); }) &&
         !screenFunction(F);
}

bool openStructCopies(Function &F, FunctionAnalysisManager &Analyses) {
  if (!hasCopiesToOpen(F, Analyses))
    return false;
  OptimizationRemarkEmitter Remarks(&F);
  SetVector<MemCpyInst *> Copies;
  SmallPtrSet<const DILocation *, 4> Said;
  for (const Loop *L : Analyses.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    const SmallVector<MemCpyInst *> Own = copiesIn(*L);
    Copies.insert_range(Own);
    // Unrolling copies loops; one remark for each position is enough.
    if (!Own.empty() && Said.insert(sourceLocationOf(*L).get()).second)
      Remarks.emit([&] {
        return OptimizationRemark("weft", "StructCopies", sourceLocationOf(*L), L->getHeader())
               << "loop copies its structs through registers";
      });
  }
  // A temporary leaves memory only if all its copies are opened, in the loop or not.
  for (size_t Next = 0; Next < Copies.size(); ++Next)
    if (Value *Target = Copies[Next]->getRawDest(); isTemporary(Target))
      for (User *U : Target->users())
        if (auto *Copy = dyn_cast<MemCpyInst>(U))
          Copies.insert(Copy);
  for (MemCpyInst *Copy : Copies)
    open(*Copy);
  Analyses.invalidate(F, PreservedAnalyses::none());
  FunctionPassManager Passes;
  Passes.addPass(SROAPass(SROAOptions::PreserveCFG));
  Passes.addPass(EarlyCSEPass(/*UseMemorySSA=*/true));
  Passes.addPass(createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()), /*UseMemorySSA=*/true));
  Passes.run(F, Analyses);
  return true;
}

} // namespace weft
