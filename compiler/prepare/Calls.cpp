#include "prepare/Calls.h"

#include "analysis/Effects.h"
#include "prepare/Screen.h"
#include "support/Processor.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/Scalarizer.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LowerSwitch.h"

namespace weft {
namespace {

constexpr StringLiteral MadeByWeft = "weft-made";

bool isHint(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && Call->getType()->isVoidTy() &&
         (Call->isAssumeLikeIntrinsic() || Call->getIntrinsicID() == Intrinsic::prefetch);
}

bool hasPlainControl(Function &F, FunctionAnalysisManager &Analyses) {
  ReversePostOrderTraversal<const Function *> Order(&F);
  return all_of(F,
                [](const BasicBlock &Block) {
                  return !Block.hasAddressTaken() &&
                         isa<BranchInst, SwitchInst, ReturnInst, UnreachableInst>(
                             Block.getTerminator());
                }) &&
         !containsIrreducibleCFG<const BasicBlock *>(Order, Analyses.getResult<LoopAnalysis>(F));
}

/// Whether the body of `Callee` is the one that runs, and computes the same inside the caller.
bool canBeCopied(Function &Callee, const Function &Caller, FunctionAnalysisManager &Analyses) {
  auto Same = [&](StringRef Name) {
    return Callee.getFnAttribute(Name) == Caller.getFnAttribute(Name);
  };
  return !Callee.isDeclaration() && !Callee.isInterposable() && !Callee.isVarArg() &&
         !Callee.hasOptNone() && !isMadeByWeft(Callee) && !screenFunction(Callee) &&
         baselineFeatures(Callee) == baselineFeatures(Caller) && Same("target-cpu") &&
         Same("denormal-fp-math") && isInlineViable(Callee).isSuccess() &&
         hasPlainControl(Callee, Analyses);
}

/// Copies and fills of a few words become loads and stores, which lanes can combine.
void splitSmallBlock(MemIntrinsic &Block) {
  // A call would also keep a private array from being laid out by lane.
  const bool IsPrivate = any_of(Block.args(), [](const Value *V) {
    return V->getType()->isPointerTy() && isa<AllocaInst>(getUnderlyingObject(V));
  });
  const uint64_t MaxPieces = IsPrivate ? 64 : 16;
  const auto *Length = dyn_cast<ConstantInt>(Block.getLength());
  if (!Length || Block.isVolatile() || !isa<MemTransferInst, MemSetInst>(Block))
    return;
  const uint64_t Bytes = Length->getZExtValue();
  const Align Known = Block.getDestAlign().valueOrOne();
  const uint64_t Piece = std::min<uint64_t>(MinAlign(Bytes, 8), Known == 4 ? 4 : 8);
  if (Bytes / Piece > MaxPieces)
    return;
  IRBuilder<> Builder(&Block);
  IntegerType *Word = Builder.getIntNTy(Piece * 8);
  SmallVector<Value *> Words;
  for (uint64_t At = 0; At < Bytes; At += Piece)
    if (auto *Copy = dyn_cast<MemTransferInst>(&Block))
      Words.push_back(Builder.CreateAlignedLoad(
          Word, Builder.CreatePtrAdd(Copy->getRawSource(), Builder.getInt64(At)),
          commonAlignment(Copy->getSourceAlign().valueOrOne(), At)));
    else
      Words.push_back(
          Builder.CreateMul(Builder.CreateZExt(cast<MemSetInst>(Block).getValue(), Word),
                            Builder.getInt(APInt::getSplat(Piece * 8, APInt(8, 1)))));
  for (uint64_t At = 0; At < Bytes; At += Piece)
    Builder.CreateAlignedStore(Words[At / Piece],
                               Builder.CreatePtrAdd(Block.getRawDest(), Builder.getInt64(At)),
                               commonAlignment(Known, At));
  Block.eraseFromParent();
}

/// The calling convention passes pairs of floats as vectors; wider ones are the user's own SIMD.
bool isSmallVector(Type *Ty) {
  const auto *Vector = dyn_cast<FixedVectorType>(Ty);
  return Vector && Vector->getNumElements() <= 4;
}

} // namespace

void reduceToScalars(const Scratch &Code) {
  bool HasVectors = false;
  bool HasSwitch = false;
  for (Instruction &I : make_early_inc_range(instructions(Code.function()))) {
    HasSwitch |= isa<SwitchInst>(I);
    HasVectors |= isSmallVector(I.getType()) ||
                  any_of(I.operands(), [](Value *V) { return isSmallVector(V->getType()); });
    if (isHint(I) && !Draft::marksUsualExit(I))
      I.eraseFromParent();
    else if (auto *Block = dyn_cast<MemIntrinsic>(&I))
      splitSmallBlock(*Block);
  }
  if (HasVectors) {
    ScalarizerPassOptions Options;
    Options.ScalarizeLoadStore = true;
    Code.run(ScalarizerPass(Options));
  }
  if (HasSwitch)
    Code.run(LowerSwitchPass());
  if (any_of(Code.function().getEntryBlock(), IsaPred<AllocaInst>))
    Code.run(SROAPass(SROAOptions::PreserveCFG));
  Code.tidy();
}

void markMadeByWeft(Function &F) { F.addFnAttr(MadeByWeft); }

bool isMadeByWeft(const Function &F) { return F.hasFnAttribute(MadeByWeft); }

void copyBody(const Function &From, Function &To) {
  copyBody(From, To, SmallVector<Value *>(make_pointer_range(To.args())));
}

void copyBody(const Function &From, Function &To, ArrayRef<Value *> Arguments) {
  ValueToValueMapTy Copies;
  for (auto [Original, Given] : zip(From.args(), Arguments))
    Copies[&Original] = Given;
  SmallVector<BasicBlock *> Blocks;
  for (const BasicBlock &Block : From)
    Copies[&Block] = Blocks.emplace_back(CloneBasicBlock(&Block, Copies, "", &To));
  for (Instruction &I : instructions(To))
    I.dropDbgRecords();
  remapInstructionsInBlocks(Blocks, Copies);
}

bool isClonable(Function &Callee, const Function &Caller, FunctionAnalysisManager &Analyses) {
  return Callee.doesNotAccessMemory() && !Callee.getReturnType()->isVoidTy() &&
         runsInLockstep(Callee, Caller, Analyses);
}

bool runsInLockstep(Function &Callee, const Function &Caller, FunctionAnalysisManager &Analyses) {
  if (!Callee.doesNotThrow() || !canBeCopied(Callee, Caller, Analyses) ||
      Callee.getInstructionCount() > LoopSizeBudget)
    return false;
  if (any_of(Analyses.getResult<LoopAnalysis>(Callee).getLoopsInPreorder(),
             [](const Loop *L) { return L->hasNoExitBlocks(); }))
    return false;
  return count_if(Callee, [](const BasicBlock &B) { return isa<ReturnInst>(B.getTerminator()); }) ==
             1 &&
         all_of(instructions(Callee), [](const Instruction &I) {
           if (const auto *Call = dyn_cast<CallBase>(&I))
             if (!isHint(I) && (!isa<IntrinsicInst>(I) || classify(*Call) != CallKind::Free))
               return false;
           return isHint(I) || !screenInstruction(I);
         });
}

Obstacle inlineCallees(Draft &D, bool KeepClonable) {
  constexpr unsigned MaxDepth = 6;
  for (unsigned Depth = 0; Depth < MaxDepth; ++Depth) {
    SmallVector<CallInst *> Calls;
    for (Instruction &I : instructions(D.function()))
      if (auto *Call = dyn_cast<CallInst>(&I))
        if (Function *Callee = Call->getCalledFunction();
            Callee && canBeCopied(*Callee, D.function(), D.analyses()) &&
            (!KeepClonable || !Call->willReturn() ||
             !isClonable(*Callee, D.function(), D.analyses())))
          Calls.push_back(Call);
    if (Calls.empty())
      break;
    for (CallInst *Call : Calls) {
      const Function &Callee = *Call->getCalledFunction();
      if (D.function().getInstructionCount() + Callee.getInstructionCount() > LoopSizeBudget)
        return refuseCall(*Call);
      // What `restrict` promises inside one call does not hold between two.
      SmallPtrSet<Instruction *, 32> Before(from_range,
                                            make_pointer_range(instructions(D.function())));
      if (!inlineCall(*Call))
        return refuseCall(*Call);
      for (Instruction &I : instructions(D.function()))
        if (!Before.contains(&I)) {
          I.setMetadata(LLVMContext::MD_alias_scope, nullptr);
          I.setMetadata(LLVMContext::MD_noalias, nullptr);
          I.dropDbgRecords();
        }
    }
  }
  D.changed();
  return std::nullopt;
}

} // namespace weft
