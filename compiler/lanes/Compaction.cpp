#include "lanes/Compaction.h"

#include "analysis/ScalarCost.h"
#include "lanes/Batches.h"
#include "lanes/LaneCost.h"
#include "lanes/MathCalls.h"
#include "lanes/Packer.h"
#include "support/ErrnoMarks.h"
#include "support/Repeat.h"

namespace weft {
namespace {

/// Consecutive instructions that only compute, and what passes in and out of them lane by lane.
struct Stretch {
  SmallVector<Instruction *> Work;
  SmallSetVector<Value *, 4> Inputs;
  /// The size of the widest value, and at least 32 bits.
  unsigned ElementBits = 32;
  /// In cycles, each time that the lanes fit.
  double Saving = 0;
};

bool onlyComputes(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return !isa<PHINode, AllocaInst>(I) && !I.isTerminator() &&
         (!I.mayReadOrWriteMemory() || (Call && checkedFunction(*Call)));
}

/// What grows with the width. A call that is made lane by lane costs the same at any.
double costOf(const Spmd &Lanes, const Instruction &I, unsigned Width) {
  if (!Lanes.Values.of(&I).isVarying())
    return 0;
  if (const auto *Call = dyn_cast<CallBase>(&I); Call && !Machine::computesInline(*Call)) {
    const Spmd *Clone = Lanes.cloneFor(*Call);
    return Clone ? laneCost(*Clone, Width, true) : vectorMathCost(Lanes, *Call, Width).value_or(0);
  }
  const unsigned Bits = I.getType()->getScalarSizeInBits();
  if (I.isIntDivRem() && Bits > 32)
    return Width * scalarCost(I);
  return scalarCost(I) * Bits * Width / Lanes.Target.RegisterBits;
}

bool isUsedOutside(const Instruction &I, const Stretch &S) {
  return any_of(I.users(), [&](const User *U) {
    const auto *By = cast<Instruction>(U);
    return By->getParent() != I.getParent() || isa<PHINode>(By) || S.Work.back()->comesBefore(By);
  });
}

Stretch measure(const Spmd &Lanes, ArrayRef<Instruction *> Work, unsigned Width) {
  Stretch S{to_vector(Work), {}};
  const SmallPtrSet<const Value *, 16> Own(from_range, Work);
  unsigned Moved = 0;
  auto Note = [&](const Value *V, bool Moves) {
    for (Type *Field : fieldsOf(V->getType())) {
      S.ElementBits =
          std::max(S.ElementBits, Field->isPointerTy() ? 64 : Field->getScalarSizeInBits());
      Moved += Moves ? 1 : 0;
    }
  };
  for (Instruction *I : Work) {
    if (!Lanes.Values.of(I).isVarying())
      continue;
    Note(I, isUsedOutside(*I, S));
    for (Value *Operand : I->operands())
      if (const Shape Form = Lanes.Values.of(Operand);
          !Form.isUniform() && !(Form.isVarying() && Own.contains(Operand)) &&
          S.Inputs.insert(Operand))
        Note(Operand, true);
  }
  S.ElementBits = bit_ceil(S.ElementBits);
  const unsigned Narrow = Packer::Bits / S.ElementBits;
  if (S.ElementBits > 64 || Narrow >= Width)
    return S;
  // The test of the count will sometimes be guessed wrong.
  constexpr double Test = 8, PerMove = 1.5;
  S.Saving = -Test - (PerMove * (Moved + 1) * Width / Narrow);
  for (const Instruction *I : Work)
    S.Saving += costOf(Lanes, *I, Width) - costOf(Lanes, *I, Narrow);
  return S;
}

/// Cheap work at either end is taken along if fewer values then have to move.
Stretch bestPart(const Spmd &Lanes, ArrayRef<Instruction *> Run, unsigned Width) {
  auto IsCostly = [&](const Instruction *I) {
    return isa<CallBase>(I) || usesDivider(*I) || I->isIntDivRem();
  };
  const ArrayRef<Instruction *> FromFirst = Run.drop_until(IsCostly);
  const size_t AfterLast = find_if(reverse(FromFirst), IsCostly) - FromFirst.rbegin();
  Stretch Best;
  for (const ArrayRef<Instruction *> Part :
       {Run, Run.drop_back(AfterLast), FromFirst, FromFirst.drop_back(AfterLast)})
    if (Stretch Each = measure(Lanes, Part, Width); Each.Saving > Best.Saving)
      Best = std::move(Each);
  return Best;
}

bool mayHaveFewLanes(const Spmd &Lanes, const Step &S) {
  constexpr double MaxChance = 0.6;
  return estimateFrequencies(Lanes.function(), Lanes.Loops).lookup(S.Block) < MaxChance;
}

/// In the order of the block.
SmallVector<Stretch, 1> stretchesOf(const Spmd &Lanes, const Step &S, unsigned Width) {
  constexpr double MinSaving = 12;
  SmallVector<Stretch, 1> Result;
  if (S.HasAllLanes || S.Inner || !Packer::isAvailable(Lanes) ||
      any_of(*S.Block, [](const Instruction &I) { return shelfOpOf(I) == ShelfOp::Open; }))
    return Result;
  const auto All = to_vector(make_pointer_range(*S.Block));
  for (ArrayRef<Instruction *> Rest = All; !Rest.empty();) {
    const auto Run = Rest.take_while([](const Instruction *I) { return onlyComputes(*I); });
    Rest = Rest.drop_front(Run.size() + 1);
    if (Stretch Best = bestPart(Lanes, Run, Width); Best.Saving > MinSaving)
      Result.push_back(std::move(Best));
  }
  if (!Result.empty() && !mayHaveFewLanes(Lanes, S))
    Result.clear();
  return Result;
}

void emitNarrow(Emitter &E, const Stretch &S, ArrayRef<Instruction *> Varying, Value *Count) {
  Packer Moves(E.Builder, E.Mask, S.ElementBits);
  Value *Mask = lanesBelow(E.Builder, Count, Moves.width());
  Emitter Narrow(E.Lanes, Moves.width(), *E.Builder.GetInsertBlock()->getParent(), Mask);
  for (Value *Input : S.Inputs)
    Narrow.substitute(*Input, Moves.pack(E.vector(Input)));
  for (const Instruction *I : Varying)
    for (Value *Operand : I->operands())
      if (isa<Instruction, Argument>(Operand) && E.shapeOf(Operand).isUniform())
        Narrow.substitute(*Operand, E.held(Operand));
  Narrow.Builder.SetInsertPoint(E.Builder.GetInsertBlock());
  Narrow.Mask = Mask;
  Narrow.Block = E.Block;
  for (Instruction *I : Varying)
    emitInstruction(Narrow, *I);
  E.Builder.SetInsertPoint(Narrow.Builder.GetInsertBlock());
  // An access may rebuild its address from integers that it does not use itself.
  for (Instruction *I : Varying)
    if (I->getType()->isIntOrPtrTy() || isUsedOutside(*I, S))
      E.define(*I, Moves.unpack(Narrow.held(I)));
  append_range(E.Variables, Narrow.Variables);
}

void emitStretch(Emitter &E, const Stretch &S) {
  IRBuilder<> &Builder = E.Builder;
  SmallVector<Instruction *> Varying;
  for (Instruction *I : S.Work)
    if (E.shapeOf(I).isVarying())
      Varying.push_back(I);
    else
      emitInstruction(E, *I);
  BasicBlock *Few = newBlock(Builder, "few");
  BasicBlock *Many = newBlock(Builder, "many");
  BasicBlock *After = newBlock(Builder, "spread");
  Value *Count = Builder.CreateUnaryIntrinsic(
      Intrinsic::ctpop, Builder.CreateZExt(maskBits(Builder, E.Mask), Builder.getInt64Ty()));
  Builder.CreateCondBr(Builder.CreateICmpULE(Count, Builder.getInt64(Packer::Bits / S.ElementBits)),
                       Few, Many);
  E.enter(Few);
  emitNarrow(E, S, Varying, Count);
  Builder.CreateBr(After);
  E.enter(Many);
  for (Instruction *I : Varying)
    emitInstruction(E, *I);
  Builder.CreateBr(After);
  E.enter(After);
}

} // namespace

void emitWork(Emitter &E, const Step &S) {
  const SmallVector<Stretch, 1> Stretches = stretchesOf(E.Lanes, S, E.Width);
  const Stretch *Next = Stretches.begin();
  for (auto At = S.Block->getFirstNonPHIIt(); !At->isTerminator(); ++At)
    if (Next != Stretches.end() && Next->Work.front() == &*At) {
      emitStretch(E, *Next);
      At = (Next++)->Work.back()->getIterator();
    } else if (shelfOpOf(*At)) {
      At = emitShelfOp(E, *At)->getIterator();
    } else {
      emitInstruction(E, *At);
    }
}

double savedByCompaction(const Spmd &Lanes, const Step &S, unsigned Width) {
  // Nothing is known of how rare the branch is.
  constexpr double ChanceOfFew = 0.5;
  double Total = 0;
  for (const Stretch &Each : stretchesOf(Lanes, S, Width))
    Total += ChanceOfFew * Each.Saving;
  return Total;
}

std::string describeCompaction(const Spmd &Lanes, unsigned Width) {
  SmallVector<const Loop *> Bodies{nullptr};
  append_range(Bodies, Lanes.Loops.getLoopsInPreorder());
  for (const Loop *L : Bodies)
    for (const Step &S : Lanes.Order.bodyOf(L).Steps)
      if (!stretchesOf(Lanes, S, Width).empty())
        return "; when few lanes enter a costly branch, they are packed into one register";
  return "";
}

} // namespace weft
