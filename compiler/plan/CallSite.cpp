#include "plan/CallSite.h"

#include "support/Avx2Test.h"
#include "support/LoopHints.h"
#include "support/Processor.h"

#include "llvm/Transforms/Scalar/Sink.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

namespace weft {
namespace {

/// Copies the computation of a part of the state out of the loop, for a given iteration.
Value *stateAt(IRBuilder<> &Builder, Value *V, const Loop &L, DenseMap<Value *, Value *> &Known) {
  if (Value *Copy = Known.lookup(V))
    return Copy;
  if (L.isLoopInvariant(V))
    return V;
  Instruction *Copy = cast<Instruction>(V)->clone();
  Copy->dropPoisonGeneratingAnnotations();
  Copy->dropUnknownNonDebugMetadata();
  for (Use &Operand : Copy->operands())
    Operand = stateAt(Builder, Operand, L, Known);
  return Known[V] = Builder.Insert(Copy);
}

/// The original may not have stored at all, so a variable is written only if it has changed. One
/// that was only added to is not read before then either.
void writeBack(LoadInst &Initial, Value *Final, Value *IsSet, Instruction &Before) {
  IRBuilder<> Builder(&Before);
  if (Draft::neverRuns(Initial)) {
    Builder.SetInsertPoint(
        SplitBlockAndInsertIfThen(Builder.CreateIsNotNull(IsSet), Before.getIterator(), false));
    if (Draft::isIncreased(Initial))
      Final =
          Builder.CreateAdd(Builder.CreateAlignedLoad(Final->getType(), Initial.getPointerOperand(),
                                                      Initial.getAlign()),
                            Final);
    Builder.CreateAlignedStore(Final, Initial.getPointerOperand(), Initial.getAlign());
    Initial.replaceAllUsesWith(Constant::getNullValue(Initial.getType()));
    return;
  }
  // The variable may be uninitialized, and then the optimizer must not choose its value for it.
  Initial.setVolatile(true);
  Type *Bits = Builder.getIntNTy(Final->getType()->getPrimitiveSizeInBits());
  Value *Old = Builder.CreateFreeze(Builder.CreateBitCast(&Initial, Bits));
  Value *New = Builder.CreateFreeze(Builder.CreateBitCast(Final, Bits));
  Builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(Builder.CreateICmpNE(Old, New), Before.getIterator(), false));
  Builder.CreateAlignedStore(Final, Initial.getPointerOperand(), Initial.getAlign());
}

void replaceLoop(Draft &D, const Runner &Run) {
  const Loop &L = D.loop();
  Instruction *End = D.guardEnd();
  IRBuilder<> Builder(End);
  Builder.SetCurrentDebugLocation(sourceLocationOf(D.Source));
  SmallVector<Value *> Arguments{D.LeavesLast ? Builder.CreateSub(D.Count, Builder.getInt64(1))
                                              : &*D.Count};
  for (const PHINode *Phi : Run.Carried)
    Arguments.push_back(Phi->getIncomingValueForBlock(End->getParent()));
  append_range(Arguments, Run.Inputs);
  Value *Ran = Builder.CreateCall(Run.Code, Arguments);

  Value *Done = Builder.CreateExtractValue(Ran, 0);
  DenseMap<Value *, Value *> Known{{D.Index, Done}};
  for (auto [Position, Phi] : enumerate(Run.Carried))
    Known[Phi] = Builder.CreateExtractValue(Ran, Position + 1);
  SmallVector<Value *> Returned{D.RunsToEnd ? Builder.CreateICmpEQ(Done, D.Count)
                                            : Builder.getFalse()};
  for (Value *Part : D.State->args())
    Returned.push_back(stateAt(Builder, Part, L, Known));
  const unsigned Parts = Returned.size() - (2 * D.Held.size());
  Instruction *Return = Builder.CreateAggregateRet(Returned.data(), Parts);
  End->eraseFromParent();
  for (auto [Position, Initial] : enumerate(D.Held))
    writeBack(*Initial, Returned[Parts + (2 * Position)], Returned[Parts + (2 * Position) + 1],
              *Return);
  Instruction *Start = D.function().getEntryBlock().getTerminator();
  const bool NeedsTest = isAimedAtAvx2(*Run.Code) && !isAimedAtAvx2(*D.Where.Header->getParent());
  Start->setOperand(0, NeedsTest ? emitAvx2Test(*Start) : Builder.getTrue());
  D.tidy();
  D.run(SinkingPass());
}

} // namespace

BasicBlock *blockBefore(BasicBlock &Header, const BasicBlock &Latch) {
  return *find_if(predecessors(&Header), [&](const BasicBlock *From) { return From != &Latch; });
}

void placeAt(IRBuilder<> &Builder, Instruction &Before, const DebugLoc &Position) {
  Builder.SetInsertPoint(&Before);
  DISubprogram *Scope = Before.getFunction()->getSubprogram();
  Builder.SetCurrentDebugLocation(
      Scope && !Position ? DebugLoc(DILocation::get(Scope->getContext(), 0, 0, Scope)) : Position);
}

InstalledCall installCallSite(Draft &D, const Runner &Run, BasicBlock &Preheader) {
  replaceLoop(D, Run);
  const Site &Where = D.Where;
  Instruction *Entry = Preheader.getTerminator();
  IRBuilder<> Builder(Entry);
  placeAt(Builder, *Entry, sourceLocationOf(D.Source));
  CallInst *Call = Builder.CreateCall(&D.function(), D.Inputs);

  DenseMap<const Value *, Value *> Final;
  unsigned Position = 0;
  for (PHINode &Phi : Where.Header->phis()) {
    Value *Resumed = Builder.CreateExtractValue(Call, ++Position);
    Phi.setIncomingValueForBlock(&Preheader, Resumed);
    if (const auto *Next = dyn_cast<Instruction>(Phi.getIncomingValueForBlock(Where.Latch));
        Next && D.Source.contains(Next))
      Final[Next] = Resumed;
  }
  if (D.RunsToEnd) {
    for (PHINode &Out : Where.Exit->phis()) {
      Value *Last = Out.getIncomingValueForBlock(Where.Latch);
      Out.addIncoming(Final.contains(Last) ? Final[Last] : Last, &Preheader);
    }
    Instruction *Branch =
        Builder.CreateCondBr(Builder.CreateExtractValue(Call, 0), Where.Exit, Where.Header);
    std::exchange(Entry, Branch)->eraseFromParent();
  }
  // What is left may be too hard for Clang's vectorizer, which warns if a pragma asked for it.
  withdrawVectorizeHints(*Where.Latch->getTerminator());
  inlineCall(*Call);
  InstalledCall Result{nullptr, Entry->getParent()};
  for (User *U : Run.Code->users())
    if (cast<Instruction>(U)->getFunction() == Entry->getFunction())
      Result.Run = cast<CallInst>(U);
  return Result;
}

} // namespace weft
