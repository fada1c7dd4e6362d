#include "offload/Addresses.h"

#include "device/Text.h"
#include "support/ErrnoMarks.h"
#include "support/Repeat.h"

#include "llvm/Analysis/Utils/Local.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

#include <cerrno>

namespace weft {
namespace {

bool isPlainPointer(const Value *V) {
  return V->getType()->isPointerTy() && V->getType()->getPointerAddressSpace() == 0;
}

bool passesPointerOn(const Value *V) {
  return isa<GetElementPtrInst, PHINode, SelectInst, FreezeInst>(V);
}

SetVector<Value *> pointersToStack(Function &F) {
  SetVector<Value *> Result;
  for (Instruction &I : instructions(F))
    if (isa<AllocaInst>(I))
      Result.insert(&I);
  for (size_t Next = 0; Next < Result.size(); ++Next)
    for (User *U : Result[Next]->users())
      if (passesPointerOn(U))
        Result.insert(U);
  return Result;
}

/// The operands that hold the addresses of accessesOf(I), in the same order.
SmallVector<Use *, 2> addressOperands(Instruction &I) {
  if (auto *Copy = dyn_cast<MemTransferInst>(&I))
    return {&Copy->getRawSourceUse(), &Copy->getRawDestUse()};
  if (isa<LoadInst, MemSetInst>(I))
    return {&I.getOperandUse(0)};
  if (isa<StoreInst>(I))
    return {&I.getOperandUse(StoreInst::getPointerOperandIndex())};
  return {};
}

Obstacle screenPointers(Instruction &I, const SetVector<Value *> &OnStack) {
  const SmallVector<Use *, 2> Addresses = addressOperands(I);
  bool HasOwn = false;
  bool HasOther = false;
  for (Use &Operand : isa<CallBase>(I) ? cast<CallBase>(I).args() : I.operands())
    if (isPlainPointer(Operand) && !is_contained(Addresses, &Operand) && !isa<UndefValue>(Operand))
      (OnStack.contains(Operand) ? HasOwn : HasOther) = true;
  if (HasOwn && (HasOther || !(passesPointerOn(&I) || isa<ICmpInst>(I))))
    return Refusal{"LocalAddress", "the address of a local variable" + describeLine(I) +
                                       " is kept or mixed with other pointers"};
  const bool IsKnown =
      passesPointerOn(&I) ||
      isa<AllocaInst, LoadInst, StoreInst, ICmpInst, IntToPtrInst, PtrToIntInst, PtrToAddrInst>(I);
  // The kernel's own results are put in a struct, which is taken apart again.
  if (IsKnown || isa<InsertValueInst>(I) || !(HasOther || isPlainPointer(&I)))
    return std::nullopt;
  if (const auto *Call = dyn_cast<CallBase>(&I))
    return checkedFunction(*Call)
               ? Obstacle()
               : Refusal{"DeviceCall", "a device cannot call " + describeCall(*Call)};
  return Refusal{"UnsupportedType", "a pointer" + describeLine(I) + " is part of a larger value"};
}

class Translator {
public:
  Translator(Function &F, const Windows &Memory)
      : F(F), Memory(Memory), OnStack(pointersToStack(F)), Builder(F.getContext()),
        Word(Builder.getInt64Ty()) {}

  void run() {
    for (Instruction *I : to_vector(make_pointer_range(instructions(F))))
      if (isErrnoStore(*I))
        reportError(*I);
      else
        translateAccess(*I);
    for (Instruction *I : to_vector(make_pointer_range(instructions(F))))
      computeOnNumbers(*I);
    // Every host pointer is now made from a number, and used only to get that number back.
    for (Instruction &I : instructions(F))
      if (isa<PtrToIntInst, PtrToAddrInst>(I)) {
        Builder.SetInsertPoint(&I);
        const auto *Made = dyn_cast<IntToPtrInst>(I.getOperand(0));
        Value *Number = Made ? Made->getOperand(0) : Builder.getInt64(0);
        I.replaceAllUsesWith(Builder.CreateZExtOrTrunc(Number, I.getType()));
      }
  }

private:
  [[nodiscard]] bool isHostPointer(Value *V) const {
    return isPlainPointer(V) && !OnStack.contains(V);
  }
  Value *numberOf(Value *Pointer) { return Builder.CreatePtrToInt(Pointer, Word); }

  Value *control(size_t Offset, Value *Index = nullptr, size_t Stride = 0) {
    Value *At = Builder.getInt64(Offset);
    if (Index)
      At = Builder.CreateAdd(At, Builder.CreateMul(Index, Builder.getInt64(Stride)));
    return Builder.CreatePtrAdd(Memory.Control, At);
  }

  void reportError(Instruction &Store) {
    Builder.SetInsertPoint(&Store);
    Value *IsDomain = Builder.CreateICmpEQ(Store.getOperand(0), Builder.getInt32(EDOM));
    Value *Offset =
        Builder.CreateSelect(IsDomain, Builder.getInt64(offsetof(abi::Control, DomainError)),
                             Builder.getInt64(offsetof(abi::Control, RangeError)));
    Builder.CreateStore(Builder.getInt8(1), Builder.CreatePtrAdd(Memory.Control, Offset));
    Store.eraseFromParent();
  }

  Value *segmentField(Value *Segment, size_t Field) {
    return Builder.CreateLoad(Word, control(offsetof(abi::Control, Segments) + Field, Segment,
                                            sizeof(abi::Control::Segment)));
  }

  /// The last segment that starts at or below `Address`, or the first. Every search takes as many
  /// steps, so that work-items stay together.
  Value *findSegment(Value *Address) {
    BasicBlock *Before = Builder.GetInsertBlock();
    Value *Count = Builder.CreateLoad(Word, control(offsetof(abi::Control, SegmentCount)));
    BasicBlock *Search = BasicBlock::Create(F.getContext(), "search", &F);
    Builder.CreateBr(Search);
    Builder.SetInsertPoint(Search);
    PHINode *First = Builder.CreatePHI(Word, 2);
    PHINode *Left = Builder.CreatePHI(Word, 2);
    First->addIncoming(Builder.getInt64(0), Before);
    Left->addIncoming(Count, Before);
    leaveIf(Builder, Builder.CreateICmpUGT(Left, Builder.getInt64(1)), [&] {
      Value *Half = Builder.CreateLShr(Left, 1);
      Value *Middle = Builder.CreateAdd(First, Half);
      Value *Starts = segmentField(Middle, offsetof(abi::Control::Segment, Low));
      First->addIncoming(
          Builder.CreateSelect(Builder.CreateICmpULE(Starts, Address), Middle, First),
          Builder.GetInsertBlock());
      Left->addIncoming(Builder.CreateSub(Left, Half), Builder.GetInsertBlock());
      Builder.CreateBr(Search);
    });
    return First;
  }

  void reportMiss(Value *Address) {
    constexpr unsigned PageBits = 12;
    Value *Slot =
        Builder.CreateAnd(Builder.CreateLShr(Address, PageBits), abi::Control::MissSlots - 1);
    Builder.CreateStore(Address, control(offsetof(abi::Control, Misses), Slot, sizeof(uint64_t)));
  }

  /// A work-item whose bytes are in no segment says so and stops.
  Value *lookUp(Instruction &Access, Value *Address, Value *Size) {
    BasicBlock *Before = Access.getParent();
    BasicBlock *Rest = SplitBlock(Before, &Access);
    Before->getTerminator()->eraseFromParent();
    Builder.SetInsertPoint(Before);
    Size = Builder.CreateZExt(Size, Word);
    Value *Segment = findSegment(Address);
    Value *Low = segmentField(Segment, offsetof(abi::Control::Segment, Low));
    Value *High = segmentField(Segment, offsetof(abi::Control::Segment, High));
    Value *End = Builder.CreateAdd(Address, Size);
    Value *IsOutside =
        Builder.CreateOr({Builder.CreateICmpULT(Address, Low), Builder.CreateICmpUGE(Address, High),
                          Builder.CreateICmpUGT(End, High)});
    leaveIf(Builder, Builder.CreateLogicalAnd(Builder.CreateIsNotNull(Size), IsOutside), [&] {
      reportMiss(Address);
      reportMiss(Builder.CreateSub(End, Builder.getInt64(1)));
      Builder.CreateStore(Builder.getInt64(1), control(offsetof(abi::Control, Missed)));
      Builder.CreateRetVoid();
    });
    Value *Bias = segmentField(Segment, offsetof(abi::Control::Segment, Bias));
    Builder.CreateBr(Rest);
    Builder.SetInsertPoint(&Access);
    return Bias;
  }

  void translateAccess(Instruction &I) {
    const SmallVector<Use *, 2> Operands = addressOperands(I);
    if (none_of(Operands, [&](const Use *U) { return isHostPointer(*U); }))
      return;
    const SmallVector<Access, 2> Accesses = accessesOf(I);
    for (auto [Which, Operand] : enumerate(Operands)) {
      if (!isHostPointer(*Operand))
        continue;
      Builder.SetInsertPoint(&I);
      Value *Address = numberOf(*Operand);
      const std::optional<unsigned> Known = extentOf(I, Which);
      const auto [Buffer, Bias] =
          Known ? Memory.Buffers[*Known]
                : std::pair(Memory.Heap, lookUp(I, Address, Accesses[Which].Size));
      Operand->set(Builder.CreatePtrAdd(Buffer, Builder.CreateAdd(Address, Bias)));
    }
    if (auto *Block = dyn_cast<MemIntrinsic>(&I)) {
      SmallVector<Type *> Types;
      for (const Use *Operand : reverse(Operands))
        Types.push_back(Operand->get()->getType());
      Types.push_back(Block->getLength()->getType());
      Block->setCalledFunction(
          Intrinsic::getOrInsertDeclaration(F.getParent(), Block->getIntrinsicID(), Types));
    }
  }

  /// The number that `I`, a host pointer, stands for; null if it is made from a number already.
  Value *computeNumber(Instruction &I) {
    if (auto *Offset = dyn_cast<GetElementPtrInst>(&I))
      return Builder.CreateAdd(numberOf(Offset->getPointerOperand()),
                               emitGEPOffset(&Builder, F.getDataLayout(), Offset, true));
    if (auto *Select = dyn_cast<SelectInst>(&I))
      return Builder.CreateSelect(Select->getCondition(), numberOf(Select->getTrueValue()),
                                  numberOf(Select->getFalseValue()));
    if (auto *Load = dyn_cast<LoadInst>(&I))
      return Builder.CreateAlignedLoad(Word, Load->getPointerOperand(), Load->getAlign());
    if (isa<FreezeInst>(I))
      return Builder.CreateFreeze(numberOf(I.getOperand(0)));
    auto *Phi = dyn_cast<PHINode>(&I);
    if (!Phi)
      return nullptr;
    PHINode *Number = Builder.CreatePHI(Word, Phi->getNumIncomingValues());
    SmallDenseMap<BasicBlock *, Value *> Incoming;
    for (auto [Pointer, From] : zip(Phi->incoming_values(), Phi->blocks())) {
      Builder.SetInsertPoint(From->getTerminator());
      Number->addIncoming(Incoming.try_emplace(From, numberOf(Pointer)).first->second, From);
    }
    Builder.SetInsertPoint(Phi->getParent()->getFirstInsertionPt());
    return Number;
  }

  void computeOnNumbers(Instruction &I) {
    Builder.SetInsertPoint(&I);
    if (isa<ICmpInst, StoreInst>(I) && isHostPointer(I.getOperand(0))) {
      for (Use &Operand : I.operands())
        if (isHostPointer(Operand))
          Operand = numberOf(Operand);
    } else if (Value *Number = isHostPointer(&I) ? computeNumber(I) : nullptr) {
      I.replaceAllUsesWith(Builder.Insert(new IntToPtrInst(Number, I.getType())));
      I.eraseFromParent();
    }
  }

  Function &F;
  const Windows &Memory;
  const SetVector<Value *> OnStack;
  IRBuilder<> Builder;
  Type *Word;
};

} // namespace

Obstacle screenAccesses(Function &F, uint32_t &Flags) {
  const SetVector<Value *> OnStack = pointersToStack(F);
  for (Instruction &I : instructions(F)) {
    if (Obstacle Why = screenPointers(I, OnStack))
      return Why;
    if (isErrnoStore(I)) {
      Flags |= abi::SetsErrno;
      continue;
    }
    const SmallVector<Access, 2> Accesses = accessesOf(I);
    for (auto [Which, Operand] : enumerate(addressOperands(I)))
      if (!OnStack.contains(*Operand) && !extentOf(I, Which))
        Flags |= abi::LooksUp | (Accesses[Which].Writes ? abi::WritesLookedUp : 0U);
  }
  return std::nullopt;
}

void translateAddresses(Function &F, const Windows &Memory) { Translator(F, Memory).run(); }

} // namespace weft
