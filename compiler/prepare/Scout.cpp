// The scout is a copy of the uniform part of one iteration. It stores nothing, so it follows the
// original only until a store would have changed what it loads. It therefore tests each such load
// before making it, and each store against the loads that the guard has already made. That keeps
// it from touching any memory that the original does not.

#include "prepare/Scout.h"

#include "prepare/Calls.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Mem2Reg.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace weft {
namespace {

/// Within these, none of the scout's sums overflows. The first is also that of the count.
constexpr int64_t StepLimit = int64_t{1} << 30, AddressLimit = int64_t{1} << 61;

/// The instructions of the loop that the scout runs, and the values from the guard that they use.
struct Skeleton {
  Skeleton(const Itinerary &Route, Value *Last, ArrayRef<Instruction *> Deferred)
      : L(Route.D.loop()) {
    for (Instruction &I : *L.getLoopPreheader())
      if (is_contained(Deferred, &I) || any_of(I.operands(), [&](Value *V) { return isLate(V); }))
        Late.insert(&I);
    add(Route.Premise);
    for (const auto &[I, Number] : Route.TrackOf)
      if (const auto *Found = Route.Addresses.find(I); Found != Route.Addresses.end()) {
        add(Found->second.Start);
        if (!Route.Tracks[Number].Step)
          add(Found->second.Step);
      } else if (!isLate(I)) {
        add(getLoadStorePointerOperand(I));
      }
    for (Instruction *I : Route.D.body()) {
      const auto *Branch = dyn_cast<BranchInst>(I);
      if (Itinerary::isExpectation(*I) ||
          (Branch && Branch->isConditional() && Route.Values.isUniform(Branch) &&
           Branch->getParent() != L.getLoopLatch()))
        add(I->getOperand(0));
    }
    for (size_t Next = 0; Next < Inside.size(); ++Next)
      for (Value *Operand : Inside[Next]->operands())
        add(Operand);
    IsSound = all_of(Deferred, [&](Value *V) { return isLate(V); }) &&
              none_of(Inputs, [&](Value *V) { return isLate(V); }) &&
              all_of(Inside, [&](const Instruction *I) { return Route.Values.isUniform(I); });

    SmallVector<Value *> AtEnd{Last};
    for (const Itinerary::Track &T : Route.Tracks)
      if (T.Step)
        AtEnd.push_back(T.Step);
    for (Instruction *I : Late)
      append_range(AtEnd, I->operand_values());
    for (Value *V : AtEnd)
      if (!isLate(V))
        add(V);
  }

  [[nodiscard]] bool isLate(Value *V) const { return Late.contains(dyn_cast<Instruction>(V)); }

  void add(Value *V) {
    if (!L.isLoopInvariant(V))
      Inside.insert(cast<Instruction>(V));
    else if (isa<Instruction, Argument>(V))
      Inputs.insert(V);
  }

  const Loop &L;
  SetVector<Instruction *> Inside, Late;
  SetVector<Value *> Inputs;
  bool IsSound;
};

class Writer {
public:
  Writer(const Itinerary &Route, const Skeleton &Needed, Function &Into, Value *Last)
      : Route(Route), Needed(Needed), L(Needed.L), Into(Into), Builder(newBlock()),
        Failed(newBlock()), Last(Last) {
    for (auto [Input, Parameter] : zip(Needed.Inputs, Into.args()))
      Copies[Input] = &Parameter;
    IRBuilder<>(Failed).CreateRet(Builder.getFalse());
  }

  void write() {
    constexpr int64_t Far = int64_t{1} << 62;
    for (size_t Count = Route.Tracks.size(); Count > 0; --Count)
      Seen.push_back({variable(Far), variable(-Far), variable(0), variable(0)});
    require(copyOf(Route.Premise));
    for (const auto &[I, Number] : Route.TrackOf)
      if (!L.contains(I) && !Needed.isLate(I))
        noteAddress(*I, copyOf(getLoadStorePointerOperand(I)));
    for (BasicBlock *Block : L.blocks())
      Copies[Block] = newBlock();
    for (Instruction *I : Needed.Inside)
      Copies[I] = I->clone();
    Builder.CreateBr(copyOf(L.getHeader()));
    for (BasicBlock *Block : L.blocks())
      writeBlock(*Block);
    for (Instruction *I : Needed.Inside) {
      Instruction *Copy = copyOf(I);
      RemapInstruction(Copy, Copies, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
      Copy->setDebugLoc({});
      Copy->dropUnknownNonDebugMetadata();
      if (auto *Phi = dyn_cast<PHINode>(Copy))
        for (auto [Edge, From] : enumerate(cast<PHINode>(I)->blocks()))
          Phi->setIncomingBlock(Edge, Ends.at(From));
    }
  }

private:
  BasicBlock *newBlock() { return BasicBlock::Create(Into.getContext(), "", &Into); }

  template <typename Kind> Kind *copyOf(Kind *V) {
    return isa<Constant>(V) ? V : cast<Kind>(Copies[V]);
  }

  AllocaInst *variable(int64_t Initial) {
    AllocaInst *Variable = Builder.CreateAlloca(Builder.getInt64Ty());
    Builder.CreateStore(Builder.getInt64(Initial), Variable);
    return Variable;
  }

  void require(Value *Condition) {
    BasicBlock *Rest = newBlock();
    Builder.CreateCondBr(Builder.CreateFreeze(Condition), Rest, Failed);
    Builder.SetInsertPoint(Rest);
  }

  using Range = std::pair<Value *, Value *>;

  Value *valueOf(AllocaInst *Variable) {
    return Builder.CreateLoad(Builder.getInt64Ty(), Variable);
  }
  Range firstOf(unsigned Track) { return {valueOf(Seen[Track].Low), valueOf(Seen[Track].High)}; }

  void requireApart(Range A, Range B) {
    Value *IsBelow = Builder.CreateICmpSLE(A.second, B.first);
    require(Builder.CreateOr(IsBelow, Builder.CreateICmpSLE(B.second, A.first)));
  }

  void widen(AllocaInst *End, Intrinsic::ID Extreme, Value *To) {
    Builder.CreateStore(Builder.CreateBinaryIntrinsic(Extreme, valueOf(End), To), End);
  }

  void noteStep(unsigned Track, Value *Step) {
    Step = Builder.CreateFreeze(Step);
    widen(Seen[Track].Down, Intrinsic::smin, Step);
    widen(Seen[Track].Up, Intrinsic::smax, Step);
  }

  unsigned noteAddress(Instruction &Access, Value *Start) {
    const unsigned Track = Route.TrackOf.lookup(&Access);
    Value *Low = Builder.CreateFreeze(Builder.CreatePtrToInt(Start, Builder.getInt64Ty()));
    require(Builder.CreateICmpULT(Low, Builder.getInt64(AddressLimit)));
    widen(Seen[Track].Low, Intrinsic::smin, Low);
    widen(Seen[Track].High, Intrinsic::smax,
          Builder.CreateAdd(Low, accessesOf(Access).front().Size));
    return Track;
  }

  /// For a load that the scout is about to make.
  void requireUnwritten(unsigned Track) {
    for (const unsigned Rival : Route.Tracks[Track].Rivals) {
      const Range Own = firstOf(Track);
      requireApart(Own, firstOf(Rival));
    }
  }

  Instruction *insertCopy(const Instruction &I, function_ref<Value *(Value *)> OperandFor) {
    Instruction *Copy = I.clone();
    Copy->setDebugLoc({});
    Copy->dropUBImplyingAttrsAndMetadata();
    for (Use &Operand : Copy->operands())
      Operand = OperandFor(Operand);
    return Builder.Insert(Copy);
  }

  /// `V` as it would be in the blocks that are skipped.
  Value *ahead(Value *V, const Fork *Skipped) {
    auto *I = dyn_cast<Instruction>(V);
    if (!I || !Skipped || !Skipped->Between.contains(I->getParent()))
      return copyOf(V);
    if (Value *Known = Ahead.lookup({Skipped, I}))
      return Known;
    Value *Copy = insertCopy(*I, [&](Value *Operand) { return ahead(Operand, Skipped); });
    return Ahead[{Skipped, I}] = Copy;
  }

  void visit(Instruction &Access, const Fork *Skipped) {
    if (!Route.TrackOf.contains(&Access))
      return;
    const Ramp &Address = Route.Addresses.find(&Access)->second;
    const unsigned Track = noteAddress(Access, ahead(Address.Start, Skipped));
    if (!Route.Tracks[Track].Step)
      noteStep(Track, ahead(Address.Step, Skipped));
    if (!Skipped && Needed.Inside.contains(&Access))
      requireUnwritten(Track);
    for (const unsigned Rival : Route.Tracks[Track].Rivals)
      if (isa<StoreInst>(Access) && !L.contains(Route.Tracks[Rival].Members.front().I)) {
        const Range Own = firstOf(Track);
        requireApart(Own, firstOf(Rival));
      }
  }

  /// What all iterations touch. Each must write within a record of its own.
  Range wholeOf(unsigned Track, Value *Count) {
    const Itinerary::Track &T = Route.Tracks[Track];
    if (T.Step)
      noteStep(Track, copyOf(T.Step));
    Value *Down = valueOf(Seen[Track].Down), *Up = valueOf(Seen[Track].Up);
    require(Builder.CreateICmpSGT(Down, Builder.getInt64(-StepLimit)));
    require(Builder.CreateICmpSLT(Up, Builder.getInt64(StepLimit)));
    const auto [Low, High] = firstOf(Track);
    if (T.Writes && !L.isLoopInvariant(T.Members.front().Pointer))
      require(Builder.CreateICmpSLE(High, Builder.CreateAdd(Low, Builder.CreateSub(Up, Down))));
    return {Builder.CreateAdd(Low, Builder.CreateMul(Down, Count)),
            Builder.CreateAdd(High, Builder.CreateMul(Up, Count))};
  }

  void finish() {
    for (Instruction *I : Needed.Late) {
      if (Route.TrackOf.contains(I))
        requireUnwritten(noteAddress(*I, copyOf(getLoadStorePointerOperand(I))));
      Instruction *Copy = insertCopy(*I, [&](Value *Operand) { return copyOf(Operand); });
      Copies[I] = Copy;
    }
    require(Builder.CreateICmpULT(copyOf(Last), Builder.getInt64(StepLimit)));
    SmallVector<Range> Wholes;
    for (auto [Number, T] : enumerate(Route.Tracks)) {
      Wholes.push_back(wholeOf(Number, copyOf(Last)));
      for (const unsigned Rival : T.Rivals)
        if (Rival < Number)
          requireApart(Wholes[Number], Wholes[Rival]);
    }
    Builder.CreateRet(Builder.getTrue());
  }

  void writeBlock(BasicBlock &Block) {
    Builder.SetInsertPoint(copyOf(&Block));
    for (Instruction &I : Block) {
      visit(I, nullptr);
      if (Needed.Inside.contains(&I))
        Builder.Insert(copyOf(&I));
      else if (Itinerary::isExpectation(I))
        require(copyOf(I.getOperand(0)));
    }
    auto *Branch = cast<BranchInst>(Block.getTerminator());
    if (&Block == L.getLoopLatch()) {
      finish();
    } else if (const auto *Found = Route.Values.Forks.find(&Block);
               Found != Route.Values.Forks.end()) {
      for (BasicBlock *Skipped : Found->second.Between)
        for (Instruction &I : *Skipped)
          visit(I, &Found->second);
      Builder.CreateBr(copyOf(Found->second.Join));
    } else if (Branch->isUnconditional()) {
      Builder.CreateBr(copyOf(Branch->getSuccessor(0)));
    } else {
      Builder.CreateCondBr(copyOf(Branch->getCondition()), copyOf(Branch->getSuccessor(0)),
                           copyOf(Branch->getSuccessor(1)));
    }
    Ends[&Block] = Builder.GetInsertBlock();
  }

  const Itinerary &Route;
  const Skeleton &Needed;
  const Loop &L;
  Function &Into;
  IRBuilder<> Builder;
  BasicBlock *Failed;
  Value *Last;
  ValueToValueMapTy Copies;
  DenseMap<std::pair<const Fork *, const Value *>, Value *> Ahead;
  DenseMap<const BasicBlock *, BasicBlock *> Ends;
  /// For each track: the bytes that the first iteration has touched, and its steepest steps.
  struct Variables {
    AllocaInst *Low, *High, *Down, *Up;
  };
  SmallVector<Variables> Seen;
};

} // namespace

Instruction *sendScout(const Itinerary &Route, Value *Last, ArrayRef<Instruction *> Late) {
  const Draft &D = Route.D;
  const Skeleton Needed(Route, Last, Late);
  if (!Needed.IsSound)
    return nullptr;
  IRBuilder<> Builder(D.guardEnd());
  // What only a way that is not taken would use may be poison.
  const auto Arguments =
      map_to_vector(Needed.Inputs, [&](Value *V) { return Builder.CreateFreeze(V); });
  Scratch Scout(FunctionType::get(Builder.getInt1Ty(),
                                  map_to_vector(Arguments, [](Value *V) { return V->getType(); }),
                                  false),
                "weft.scout", D.function(), D.analyses());
  Function &Code = Scout.function();
  Writer(Route, Needed, Code, Last).write();
  Scout.tidy();
  Scout.run(PromotePass());
  Code.addFnAttr(Attribute::NoInline);
  Code.addFnAttr(Attribute::OptimizeForSize);
  Code.setOnlyReadsMemory();
  markMadeByWeft(Code);
  CallInst *Call = Builder.CreateCall(&Scout.release(), Arguments);
  for (Instruction *I : Needed.Late)
    I->moveBefore(D.guardEnd()->getIterator());
  return Call;
}

} // namespace weft
