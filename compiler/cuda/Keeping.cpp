// A region runs for all threads before the next one starts, so no register outlasts a stop. Each
// value that is needed after one is kept in the cheapest of three ways:
//
//  - computed again, if a few integer operations or constant loads give it from what is there
//  anyway;
//  - in one common slot, if all threads have the same;
//  - in an array of slots, an element for each thread, which lanes load and store as vectors.
//
// Values that are never saved at the same stop may share a slot. A common slot is read as it was at
// the last stop and written as it will be at the next, since some threads have yet to start a
// region when others have finished it.

#include "cuda/Keeping.h"

#include "cuda/Thread.h"
#include "support/Variables.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Transforms/Utils/Local.h"

namespace weft::cuda {
namespace {

constexpr StringLiteral SlotTag = "weft.slot";

bool isCheap(const Instruction &I) {
  if (isa<LoadInst>(I))
    return I.hasMetadata(LLVMContext::MD_invariant_load);
  if (I.isIntDivRem())
    return isa<Constant>(I.getOperand(1));
  return I.getType()->isIntOrPtrTy() &&
         isa<BinaryOperator, GetElementPtrInst, CastInst, ICmpInst, SelectInst, MinMaxIntrinsic>(I);
}

class ValueKeeper {
public:
  ValueKeeper(Function &F, const Barriers &Found, Storage &Memory)
      : F(F), Found(Found), Stops(Found.Stops), Memory(Memory), Builder(F.getContext()) {
    for (auto [Number, Each] : enumerate(Stops))
      StopBefore[Each.Resume] = Number;
  }

  void run() {
    for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
      for (Instruction &I : *Block)
        if (!isa<AllocaInst>(I) && !I.use_empty())
          findLife(I);
    while (choose())
      ;
    for (auto &[V, Own] : Lives)
      if (Own.Saved.any())
        assignSlot(*V, Own);
    for (unsigned Number = 0; Number < Stops.size(); ++Number)
      saveAndRestore(Number);
    for (auto &[V, Own] : Lives)
      if (!Own.Restored.empty()) {
        AllocaInst *Variable = DemoteRegToStack(*V);
        for (auto [New, Before] : Own.Restored)
          IRBuilder<>(Before).CreateStore(New, Variable);
      }
  }

private:
  struct Life {
    /// The stops across which it is needed, and those of them before which it is stored.
    BitVector Needed, Saved;
    std::optional<unsigned> Slot = std::nullopt;
    /// Its value after each, and an instruction before which that is known.
    SmallVector<std::pair<Value *, Instruction *>, 1> Restored = {};
  };
  struct Slot {
    Type *Stored;
    bool IsCommon;
    uint64_t Offset;
    BitVector Taken;
  };

  /// Marks the stops between the definition and the start of `Block`.
  void extend(Instruction &I, const BasicBlock *Block) {
    df_iterator_default_set<const BasicBlock *> Seen;
    Seen.insert(I.getParent());
    for (const BasicBlock *Before : inverse_depth_first_ext(Block, Seen))
      if (const auto Entry = StopBefore.find(Before); Entry != StopBefore.end())
        Lives[&I].Needed.set(Entry->second);
  }

  void findLife(Instruction &I) {
    Lives[&I] = {BitVector(Stops.size()), BitVector(Stops.size())};
    for (const Use &U : I.uses()) {
      const auto *Phi = dyn_cast<PHINode>(U.getUser());
      extend(I, Phi ? Phi->getIncomingBlock(U) : cast<Instruction>(U.getUser())->getParent());
    }
  }

  /// Whether `I` can be computed again after a stop, from what is restored there and from common
  /// values, which are added to `Wanted`.
  bool canRepeat(Instruction &I, unsigned Stop, unsigned &Budget,
                 SmallVectorImpl<Instruction *> &Wanted) {
    if (!isCheap(I) || Budget == 0)
      return false;
    --Budget;
    return all_of(I.operands(), [&](Value *Operand) {
      auto *Source = dyn_cast<Instruction>(Operand);
      if (!Source || isa<AllocaInst>(Source) || Lives[Source].Needed.test(Stop))
        return true;
      if (!Found.isCommon(Source))
        return canRepeat(*Source, Stop, Budget, Wanted);
      Wanted.push_back(Source);
      return true;
    });
  }

  /// Returns whether more values have turned out to be needed.
  bool choose() {
    constexpr unsigned MostRepeated = 16;
    SmallVector<std::pair<Instruction *, unsigned>> More;
    for (auto &[V, Own] : Lives)
      for (const unsigned Stop : Own.Needed.set_bits()) {
        unsigned Budget = MostRepeated;
        SmallVector<Instruction *> Wanted;
        const bool Repeats = canRepeat(*V, Stop, Budget, Wanted);
        Own.Saved[Stop] = !Repeats;
        if (Repeats)
          for (Instruction *Each : Wanted)
            More.emplace_back(Each, Stop);
      }
    for (auto [V, Stop] : More)
      if (!Lives[V].Needed.test(Stop))
        extend(*V, Stops[Stop].Resume);
    return !More.empty();
  }

  /// A variable keeps its slot from one assignment to the next, so that it need not be copied.
  void assignSlot(Instruction &V, Life &Own) {
    Type *Stored = storedType(V.getType());
    const bool IsCommon = Found.isCommon(&V);
    auto Fits = [&](unsigned Number) {
      return Slots[Number].Stored == Stored && Slots[Number].IsCommon == IsCommon &&
             !Slots[Number].Taken.anyCommon(Own.Saved);
    };
    SmallVector<unsigned> Candidates;
    auto Suggest = [&](Value *Other) {
      if (const auto Entry = Lives.find(dyn_cast<Instruction>(Other));
          Entry != Lives.end() && Entry->second.Slot)
        Candidates.push_back(*Entry->second.Slot);
    };
    for (User *U : V.users())
      if (isa<PHINode>(U))
        Suggest(U);
    if (isa<PHINode>(V))
      for_each(V.operands(), Suggest);
    append_range(Candidates, seq<unsigned>(Slots.size()));
    const auto *Free = find_if(Candidates, Fits);
    Own.Slot = Free != Candidates.end() ? *Free : Slots.size();
    if (Free == Candidates.end()) {
      const uint64_t Bytes = F.getDataLayout().getTypeAllocSize(Stored);
      Slots.push_back({Stored, IsCommon,
                       IsCommon ? Memory.addCommon(Bytes) : Memory.addSlots(Bytes),
                       BitVector(Stops.size())});
    }
    Slots[*Own.Slot].Taken |= Own.Saved;
  }

  Value *addressOf(const Slot &S, ThreadParameter IfCommon) {
    return S.IsCommon
               ? Builder.CreatePtrAdd(F.getArg(IfCommon), Builder.getInt64(S.Offset))
               : slotAddress(Builder, S.Offset, F.getDataLayout().getTypeAllocSize(S.Stored));
  }

  template <typename Access> Access *tagged(Access *I, unsigned Slot) {
    I->setMetadata(SlotTag,
                   MDNode::get(F.getContext(), ConstantAsMetadata::get(Builder.getInt32(Slot))));
    return I;
  }

  Value *restore(Value *V, unsigned Stop, DenseMap<Value *, Value *> &Known) {
    auto *I = dyn_cast<Instruction>(V);
    if (!I || isa<AllocaInst>(I))
      return V;
    if (Value *Done = Known.lookup(V))
      return Done;
    if (const Life &Own = Lives[I]; Own.Saved.test(Stop)) {
      const Slot &S = Slots[*Own.Slot];
      Value *Loaded = tagged(Builder.CreateLoad(S.Stored, addressOf(S, CommonBefore)), *Own.Slot);
      return Known[V] = Builder.CreateTrunc(Loaded, V->getType());
    }
    Instruction *Copy = I->clone();
    for (Use &Operand : Copy->operands())
      Operand = restore(Operand, Stop, Known);
    return Known[V] = Builder.Insert(Copy);
  }

  void saveAndRestore(unsigned Stop) {
    Instruction *Start = &*Stops[Stop].Resume->getFirstNonPHIIt();
    // What the variables get has to come before the loads that will be put in front of `Start`.
    Instruction *End = IRBuilder<>(Start).CreateAssumption(Builder.getTrue());
    DenseMap<Value *, Value *> Known;
    for (auto &[V, Own] : Lives) {
      if (Own.Saved.test(Stop)) {
        const Slot &S = Slots[*Own.Slot];
        Builder.SetInsertPoint(Stops[Stop].Block->getTerminator());
        tagged(Builder.CreateStore(Builder.CreateZExt(V, S.Stored), addressOf(S, CommonAfter)),
               *Own.Slot);
      }
      Builder.SetInsertPoint(End);
      if (Own.Needed.test(Stop) && !V->use_empty())
        Own.Restored.emplace_back(restore(V, Stop, Known), End);
    }
  }

  Function &F;
  const Barriers &Found;
  ArrayRef<Stop> Stops;
  Storage &Memory;
  IRBuilder<> Builder;
  DenseMap<const BasicBlock *, unsigned> StopBefore;
  MapVector<Instruction *, Life> Lives;
  std::vector<Slot> Slots;
};

bool isUsedAcrossAStop(const AllocaInst &Array, ArrayRef<Stop> Stops) {
  SmallSetVector<const Value *, 16> Addresses;
  Addresses.insert(&Array);
  BlockSet Using;
  for (size_t Next = 0; Next < Addresses.size(); ++Next)
    for (const Use &U : Addresses[Next]->uses()) {
      const auto *I = cast<Instruction>(U.getUser());
      if (isa<GetElementPtrInst, PHINode, SelectInst>(I))
        Addresses.insert(I);
      else if (!isa<LoadInst, MemIntrinsic, ICmpInst>(I) &&
               !(isa<StoreInst>(I) && U.getOperandNo() == 1))
        return true;
      // An address that is not computed anew after a stop has to stay valid.
      if (!isa<GetElementPtrInst>(I) || !cast<GetElementPtrInst>(I)->hasAllConstantIndices())
        Using.insert(I->getParent());
    }
  auto Uses = [&](const BasicBlock *Block) { return Using.contains(Block); };
  return any_of(Stops, [&](const Stop &Each) {
    return any_of(inverse_depth_first(Each.Block), Uses) && any_of(depth_first(Each.Resume), Uses);
  });
}

/// Puts element k of all threads side by side. The array's own pointers become offsets.
void interleave(AllocaInst &Array, const Shapes &Values, Storage &Memory) {
  Function &F = *Array.getFunction();
  std::optional<uint64_t> Offset;
  for (Instruction &I : instructions(F)) {
    if (isa<GetElementPtrInst>(I) && I.getOperand(0)->getType()->isPointerTy()) {
      SmallVector<const Value *> Objects;
      getUnderlyingObjects(&I, Objects, nullptr, /*MaxLookup=*/0);
      if (is_contained(Objects, &Array))
        I.dropPoisonGeneratingFlags();
    }
    if (Values.interleavedArrayOf(I) != &Array)
      continue;
    const uint64_t Bytes = F.getDataLayout().getTypeStoreSize(getLoadStoreType(&I));
    if (!Offset)
      Offset = Memory.addSlots(laneStrideOf(Array));
    IRBuilder<> Builder(&I);
    Use &Pointer = I.getOperandUse(isa<StoreInst>(I) ? 1 : 0);
    Value *Row = Builder.CreateMul(Builder.CreatePtrToInt(Pointer, Builder.getInt64Ty()),
                                   Builder.getInt64(Memory.Capacity));
    Pointer = Builder.CreatePtrAdd(slotAddress(Builder, *Offset, Bytes), Row);
    setLoadStoreAlignment(&I, commonAlignment(getLoadStoreAlignment(&I), Bytes));
  }
  Array.replaceAllUsesWith(ConstantPointerNull::get(Array.getType()));
}

void moveArrays(Function &F, const Barriers &Found, Storage &Memory) {
  for (Instruction &I : make_early_inc_range(F.getEntryBlock())) {
    auto *Array = dyn_cast<AllocaInst>(&I);
    if (!Array || !Array->isStaticAlloca() || !isUsedAcrossAStop(*Array, Found.Stops))
      continue;
    IRBuilder<> Builder(Array->getParent(), Array->getParent()->getFirstNonPHIOrDbgOrAlloca());
    const uint64_t Bytes = laneStrideOf(*Array);
    if (Found.Values->isInterleaved(*Array))
      interleave(*Array, *Found.Values, Memory);
    else
      Array->replaceAllUsesWith(
          slotAddress(Builder, Memory.addSlots(Bytes, Array->getAlign()), Bytes));
  }
}

/// Lanes cannot store a structure, such as the two results of a compare-and-swap.
void takeStructuresApart(Function &F) {
  for (Instruction *I : SmallVector<Instruction *>(make_pointer_range(instructions(F))))
    if (auto *Whole = isa<ExtractValueInst>(I) ? dyn_cast<Instruction>(I->getOperand(0)) : nullptr)
      I->moveBefore(*Whole->getInsertionPointAfterDef());
}

} // namespace

Storage::Storage(unsigned Threads) : Capacity(alignTo(Threads, abi::WarpSize) + abi::WarpSize) {}

uint64_t Storage::addSlots(uint64_t ElementBytes, Align Alignment) {
  const uint64_t Offset = alignTo(SlotBytes, std::max(Alignment, Align(abi::Alignment)));
  SlotBytes = Offset + (ElementBytes * Capacity);
  return Offset;
}

uint64_t Storage::addCommon(uint64_t Bytes) {
  const uint64_t Offset =
      alignTo(CommonBytes, std::min<uint64_t>(PowerOf2Ceil(Bytes), abi::Alignment));
  CommonBytes = Offset + Bytes;
  return Offset;
}

Value *slotAddress(IRBuilder<> &Builder, uint64_t Offset, uint64_t ElementBytes) {
  Function &F = *Builder.GetInsertBlock()->getParent();
  Value *Address = Builder.CreatePtrAdd(F.getArg(Slots), Builder.getInt64(Offset));
  for (const ThreadParameter Part : {RowStart, Column})
    Address = Builder.CreateGEP(ArrayType::get(Builder.getInt8Ty(), ElementBytes), Address,
                                Builder.CreateZExt(F.getArg(Part), Builder.getInt64Ty()));
  return Address;
}

void keepAcrossStops(Function &Thread, const Barriers &Found, Storage &Memory) {
  takeStructuresApart(Thread);
  moveArrays(Thread, Found, Memory);
  ValueKeeper(Thread, Found, Memory).run();
}

const AllocaInst *unkeptArrayIn(const Function &Thread, const Barriers &Found) {
  for (const Instruction &I : instructions(Thread))
    if (const auto *Array = dyn_cast<AllocaInst>(&I);
        Array && !Array->isStaticAlloca() && isUsedAcrossAStop(*Array, Found.Stops))
      return Array;
  return nullptr;
}

void dropRedundantSaves(Function &Region) {
  using namespace PatternMatch;
  for (Instruction &I : make_early_inc_range(instructions(Region)))
    if (const MDNode *Slot = I.getMetadata(SlotTag); Slot && isa<StoreInst>(I)) {
      Instruction *Source = nullptr;
      if ((match(I.getOperand(0), m_ZExt(m_Trunc(m_Instruction(Source)))) ||
           match(I.getOperand(0), m_Instruction(Source))) &&
          Source->getMetadata(SlotTag) == Slot)
        I.eraseFromParent();
    }
}

} // namespace weft::cuda
