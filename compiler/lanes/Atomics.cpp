// Lanes that update one address combine their operands and make a single update.

#include "lanes/Atomics.h"

#include "analysis/ScalarCost.h"
#include "lanes/Collectives.h"
#include "support/LoopHints.h"
#include "support/Repeat.h"

#include "llvm/Transforms/Utils/LoopUtils.h"

namespace weft {
namespace {

RecurKind combinationOf(const AtomicRMWInst &Update) {
  switch (Update.getOperation()) {
  case AtomicRMWInst::Add:
  case AtomicRMWInst::Sub:
    return RecurKind::Add;
  case AtomicRMWInst::And:
    return RecurKind::And;
  case AtomicRMWInst::Or:
    return RecurKind::Or;
  case AtomicRMWInst::Xor:
    return RecurKind::Xor;
  case AtomicRMWInst::Min:
    return RecurKind::SMin;
  case AtomicRMWInst::Max:
    return RecurKind::SMax;
  case AtomicRMWInst::UMin:
    return RecurKind::UMin;
  case AtomicRMWInst::UMax:
    return RecurKind::UMax;
  case AtomicRMWInst::FAdd:
    return RecurKind::FAdd;
  default:
    return RecurKind::None;
  }
}

bool combines(const Spmd &Lanes, const Instruction &I) {
  const auto *Update = dyn_cast<AtomicRMWInst>(&I);
  return Update && Lanes.Values.of(Update->getPointerOperand()).isUniform() &&
         combinationOf(*Update) != RecurKind::None &&
         (I.use_empty() || Update->getOperation() == AtomicRMWInst::Add);
}

/// The lanes' numbers are added to the old value one by one, so that it is rounded as it would be.
void addInOrder(Emitter &E, AtomicRMWInst &Update, Value *Operands) {
  IRBuilder<> &Builder = E.Builder;
  Value *Address = E.held(Update.getPointerOperand());
  Type *Bits = Builder.getIntNTy(Update.getType()->getScalarSizeInBits());
  LoadInst *First = Builder.CreateAlignedLoad(Bits, Address, Update.getAlign());
  First->setAtomic(AtomicOrdering::Monotonic, Update.getSyncScopeID());
  BasicBlock *Attempt = newBlock(Builder, "attempt");
  BasicBlock *Done = newBlock(Builder, "added");
  Builder.CreateBr(Attempt);
  Builder.SetInsertPoint(Attempt);
  PHINode *Old = Builder.CreatePHI(Bits, 2);
  Value *Sum = Builder.CreateFAddReduce(Builder.CreateBitCast(Old, Update.getType()), Operands);
  Value *Outcome = Builder.CreateAtomicCmpXchg(Address, Old, Builder.CreateBitCast(Sum, Bits),
                                               Update.getAlign(), Update.getOrdering(),
                                               AtomicOrdering::Monotonic, Update.getSyncScopeID());
  Old->addIncoming(First, First->getParent());
  Old->addIncoming(Builder.CreateExtractValue(Outcome, 0), Attempt);
  markFinished(*Builder.CreateCondBr(Builder.CreateExtractValue(Outcome, 1), Done, Attempt));
  Builder.SetInsertPoint(Done);
}

Value *emitCombined(Emitter &E, AtomicRMWInst &Update) {
  IRBuilder<> &Builder = E.Builder;
  const RecurKind Kind = combinationOf(Update);
  Value *Neutral = splat(Builder, getRecurrenceIdentity(Kind, Update.getType(), {}), E.Width);
  Value *Operands = blend(Builder, E.Mask, E.vector(Update.getValOperand()), Neutral);
  if (Kind == RecurKind::FAdd) {
    addInOrder(E, Update, Operands);
    return Neutral;
  }
  Instruction *Once = Update.clone();
  Once->setOperand(0, E.held(Update.getPointerOperand()));
  Once->setOperand(1, createSimpleReduction(Builder, Operands, Kind));
  Builder.Insert(Once);
  if (Update.use_empty())
    return Neutral;
  return Builder.CreateAdd(splat(Builder, Once, E.Width),
                           Builder.CreateSub(runningSums(Builder, Operands), Operands));
}

Value *emitUnrolled(Emitter &E, AtomicRMWInst &Update) {
  Value *Result = PoisonValue::get(widen(Update.getType(), E.Width));
  for (unsigned Lane = 0; Lane < E.Width; ++Lane) {
    Instruction *Copy = Update.clone();
    for (Use &Operand : Copy->operands())
      Operand = E.inLane(Operand, Lane);
    Result = E.Builder.CreateInsertElement(Result, E.Builder.Insert(Copy), Lane);
  }
  return Result;
}

} // namespace

Value *emitAtomic(Emitter &E, Instruction &I) {
  if (combines(E.Lanes, I))
    return emitCombined(E, cast<AtomicRMWInst>(I));
  if (isa<AtomicRMWInst>(I) && isAllOn(E.Mask))
    return emitUnrolled(E, cast<AtomicRMWInst>(I));
  return emitForLanes(E, I, E.Mask);
}

double atomicCost(const Spmd &Lanes, const Instruction &I, unsigned Width, double Active,
                  bool Masked) {
  constexpr double Combining = 4, Extracting = 0.7, LaneLoop = 6, PerRound = 1.5;
  if (combines(Lanes, I))
    return scalarCost(I) + Combining + (Width * (I.getType()->isIntegerTy() ? 0.1 : 3));
  return Masked ? LaneLoop + (Active * (scalarCost(I) + PerRound))
                : Width * (scalarCost(I) + Extracting);
}

} // namespace weft
