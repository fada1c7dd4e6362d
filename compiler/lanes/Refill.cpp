#include "lanes/Refill.h"

#include "analysis/Frequency.h"
#include "support/LoopHints.h"
#include "support/Repeat.h"
#include "support/Vectors.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

namespace weft {
namespace {

/// The loop's own variables, and what was computed before it and is needed in or after it.
SmallVector<Instruction *> stateOf(const Loop &L) {
  const SmallPtrSet<BasicBlock *, 16> Ahead(from_range, depth_first(L.getHeader()));
  SmallVector<Instruction *> State(make_pointer_range(L.getHeader()->phis()));
  for (Instruction &I : instructions(L.getHeader()->getParent()))
    if (!Ahead.contains(I.getParent()) && any_of(I.uses(), [&](const Use &U) {
          const auto *Phi = dyn_cast<PHINode>(U.getUser());
          return Ahead.contains(Phi ? Phi->getIncomingBlock(U)
                                    : cast<Instruction>(U.getUser())->getParent());
        }))
      State.push_back(&I);
  return State;
}

class Rewriter {
public:
  Rewriter(const Kernel &K, const Loop &L, Resumable &R)
      : Old(K.function()), L(L), R(R), Builder(Old.getContext()), State(stateOf(L)),
        CarriedCount(K.Carried.size()) {
    for (const Instruction *I : State)
      R.Saved.push_back(I->getType());
    SmallVector<Type *> Parameters(Old.getFunctionType()->params());
    SmallVector<Type *> Returned(Old.getReturnType()->subtypes());
    for (SmallVector<Type *> *Types : {&Parameters, &Returned}) {
      Types->push_back(Builder.getInt1Ty());
      append_range(*Types, R.Saved);
    }
    R.Code = std::make_unique<Scratch>(
        FunctionType::get(StructType::get(Old.getContext(), Returned), Parameters, false),
        "weft.resumable", Old, K.Code->analyses());
  }

  void run(unsigned Rounds) {
    Function &F = R.Code->function();
    BasicBlock *Entry = BasicBlock::Create(F.getContext(), "resume", &F);
    Builder.SetInsertPoint(Entry);
    Instruction *Placeholder = Builder.CreateUnreachable();
    copyBody(F);
    BasicBlock *Header = copyOf(L.getHeader());
    BasicBlock *BackEdge = SplitEdge(copyOf(L.getLoopLatch()), Header);

    // With the state in variables, the new edges need no phis.
    SmallVector<AllocaInst *> Variables;
    for (auto [Position, Original] : enumerate(State)) {
      Instruction *I = copyOf(Original);
      Variables.push_back(I->getParent() == Header
                              ? DemotePHIToStack(cast<PHINode>(I), Entry->begin())
                              : DemoteRegToStack(*I, false, Entry->begin()));
      Builder.SetInsertPoint(Placeholder);
      Builder.CreateStore(F.getArg(Old.arg_size() + 1 + Position), Variables.back());
    }
    BasicBlock *Enter = SplitEdge(copyOf(L.getLoopPreheader()), Header);
    if (Enter->size() > 1)
      Enter = SplitBlock(Enter, Enter->getTerminator());
    Builder.SetInsertPoint(Placeholder);
    Builder.CreateCondBr(F.getArg(Old.arg_size()), copyOf(&Old.getEntryBlock()), Enter);
    Placeholder->eraseFromParent();

    BasicBlock *Pause = BasicBlock::Create(F.getContext(), "pause", &F);
    Builder.SetInsertPoint(Header, Header->begin());
    PHINode *Round = Builder.CreatePHI(Builder.getInt32Ty(), 2);
    BackEdge->getTerminator()->eraseFromParent();
    Builder.SetInsertPoint(BackEdge);
    Value *Next = Builder.CreateAdd(Round, Builder.getInt32(1));
    Builder.CreateCondBr(Builder.CreateICmpEQ(Next, Builder.getInt32(Rounds)), Pause, Header);
    Round->addIncoming(Builder.getInt32(0), Enter);
    Round->addIncoming(Next, BackEdge);
    addReturn(F, Pause, Variables);
    PromoteMemToReg(Variables, R.Code->dominators());
    for (Loop *Copy : R.Code->loops())
      setProfile(*Copy, profileOf(L));
    R.Code->changed();
  }

private:
  template <typename T> T *copyOf(T *Original) { return cast<T>(Copies.lookup(Original)); }

  void copyBody(Function &F) {
    for (auto [Original, Parameter] : zip(Old.args(), F.args()))
      Copies[&Original] = &Parameter;
    SmallVector<BasicBlock *> Blocks;
    for (const BasicBlock &Block : Old)
      Copies[&Block] = Blocks.emplace_back(CloneBasicBlock(&Block, Copies, "", &F));
    remapInstructionsInBlocks(Blocks, Copies);
  }

  /// A paused iteration leaves the carried variables as it found them.
  void addReturn(Function &F, BasicBlock *Pause, ArrayRef<AllocaInst *> Variables) {
    Instruction *Return = &*find_if(instructions(F), IsaPred<ReturnInst>);
    BasicBlock *Finished = Return->getParent();
    BasicBlock *End = BasicBlock::Create(F.getContext(), "end", &F);
    SmallVector<Value *> Returned;
    auto Merge = [&](Value *IfFinished, Value *IfPaused) {
      PHINode *Phi = PHINode::Create(IfPaused->getType(), 2, "", End);
      Phi->addIncoming(IfFinished, Finished);
      Phi->addIncoming(IfPaused, Pause);
      Returned.push_back(Phi);
    };
    Builder.SetInsertPoint(Return);
    for (unsigned Position = 0; Position < CarriedCount; ++Position)
      Merge(Builder.CreateExtractValue(Return->getOperand(0), Position),
            F.getArg(Stage::FirstCarried + Position));
    Builder.CreateBr(End);
    Return->eraseFromParent();
    Merge(Builder.getTrue(), Builder.getFalse());
    Builder.SetInsertPoint(Pause);
    for (AllocaInst *Variable : Variables)
      Merge(PoisonValue::get(Variable->getAllocatedType()),
            Builder.CreateLoad(Variable->getAllocatedType(), Variable));
    Builder.CreateBr(End);
    Builder.SetInsertPoint(End);
    Builder.CreateAggregateRet(Returned.data(), Returned.size());
  }

  Function &Old;
  const Loop &L;
  Resumable &R;
  IRBuilder<> Builder;
  const SmallVector<Instruction *> State;
  const unsigned CarriedCount;
  ValueToValueMapTy Copies;
};

/// For each lane, how many lanes below it are on.
Value *countBelow(IRBuilder<> &Builder, Value *Mask) {
  const unsigned Width = widthOf(Mask);
  Value *Own = Builder.CreateZExt(Mask, widen(Builder.getInt8Ty(), Width));
  Value *Sums = Own;
  for (unsigned Distance = 1; Distance < Width; Distance *= 2) {
    SmallVector<int> Shift;
    for (unsigned Lane = 0; Lane < Width; ++Lane)
      Shift.push_back(static_cast<int>(Lane < Distance ? Width : Lane - Distance));
    Sums = Builder.CreateAdd(
        Sums, Builder.CreateShuffleVector(Sums, Constant::getNullValue(Own->getType()), Shift));
  }
  return Builder.CreateZExt(Builder.CreateSub(Sums, Own), widen(Builder.getInt32Ty(), Width));
}

} // namespace

std::optional<Resumable> makeResumable(const Kernel &K, const Spmd &Lockstep, unsigned Rounds) {
  const std::vector<Loop *> &Loops = Lockstep.Loops.getTopLevelLoops();
  if (K.NeedsLockstep || Loops.size() != 1 || !Lockstep.Order.bodyOf(Loops.front()).Diverges ||
      any_of(K.function().getEntryBlock(), IsaPred<AllocaInst>))
    return std::nullopt;
  const SmallVector<Instruction *> State = stateOf(*Loops.front());
  if (any_of(State,
             [](const Instruction *I) { return I->getType()->isStructTy() || I->use_empty(); }))
    return std::nullopt;
  Resumable R;
  Rewriter(K, *Loops.front(), R).run(Rounds);
  SmallVector<Shape> Parameters = Lockstep.Parameters;
  Parameters[Stage::IndexParameter] = Shape::varying();
  Parameters.append(1 + R.Saved.size(), Shape::varying());
  R.Lanes = Spmd::of(*R.Code, Parameters);
  return R;
}

void emitRefillLoop(IRBuilder<> &Builder, const Resumable &R, unsigned Width, Value *Count,
                    Accumulators &Partial, ResumableCall Call) {
  BasicBlock *Before = Builder.GetInsertBlock();
  BasicBlock *Refill = newBlock(Builder, "refill");
  BasicBlock *Drained = newBlock(Builder, "drained");
  Value *End = Builder.CreateTrunc(Count, Builder.getInt32Ty());
  Builder.CreateBr(Refill);
  Builder.SetInsertPoint(Refill);
  auto Variable = [&](Type *Ty) {
    PHINode *Phi = Builder.CreatePHI(Ty, 2);
    Phi->addIncoming(Constant::getNullValue(Ty), Before);
    return Phi;
  };
  PHINode *Next = Variable(Builder.getInt32Ty());
  PHINode *Indices = Variable(widen(Builder.getInt32Ty(), Width));
  PHINode *Busy = Variable(widen(Builder.getInt1Ty(), Width));
  const auto Saved = map_to_vector(R.Saved, [&](Type *Ty) { return Variable(widen(Ty, Width)); });

  Value *Idle = Builder.CreateNot(Busy);
  Value *Offered = Builder.CreateAdd(splat(Builder, Next, Width), countBelow(Builder, Idle));
  Value *Fresh =
      Builder.CreateAnd(Idle, Builder.CreateICmpSLT(Offered, splat(Builder, End, Width)));
  Value *Current = blend(Builder, Fresh, Offered, Indices);
  Value *Taken = Builder.CreateUnaryIntrinsic(Intrinsic::ctpop, maskBits(Builder, Fresh));
  Value *After = Builder.CreateAdd(Next, Builder.CreateZExtOrTrunc(Taken, Builder.getInt32Ty()));
  Value *Active = Builder.CreateOr(Busy, Fresh);
  SmallVector<Value *> Last{Fresh};
  append_range(Last, Saved);
  Value *Result =
      Call(Builder.CreateSExt(Current, widen(Builder.getInt64Ty(), Width)), Last, Active);
  Partial.update(Result, Active);

  unsigned Position = Result->getType()->getStructNumElements() - Last.size();
  Value *Unfinished = Builder.CreateLogicalAnd(
      Active, Builder.CreateNot(Builder.CreateExtractValue(Result, Position)));
  Next->addIncoming(After, Refill);
  Indices->addIncoming(Current, Refill);
  Busy->addIncoming(Unfinished, Refill);
  for (PHINode *Phi : Saved)
    Phi->addIncoming(Builder.CreateExtractValue(Result, ++Position), Refill);
  markFinished(*Builder.CreateCondBr(
      Builder.CreateOr(anyOn(Builder, Unfinished), Builder.CreateICmpNE(After, End)), Refill,
      Drained));
  Builder.SetInsertPoint(Drained);
}

} // namespace weft
