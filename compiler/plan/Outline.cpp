// Each stage starts as a copy of the whole loop body, from which all that is not a member is then
// removed. It so keeps the original's control flow, and a branch that none of its members needs is
// simply decided.
//
// A value that a later stage needs goes through a strip buffer. In the draft that is one `alloca`,
// for which a back end passes an array with an element for each slot.

#include "plan/Outline.h"

#include "support/Variables.h"

#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

namespace weft {
namespace {

constexpr StringLiteral BufferTag = "weft.buffer";

using Buffers = MapVector<Instruction *, AllocaInst *>;

/// Whether `V`, though computed in the guard, depends on the address of a private variable.
bool derivesFromPrivate(const Value *V, DenseMap<const Value *, bool> &Known) {
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || isa<LoadInst>(I))
    return false;
  if (const auto Entry = Known.find(V); Entry != Known.end())
    return Entry->second;
  const bool Derives = isa<AllocaInst>(I) || any_of(I->operands(), [&](const Value *Operand) {
                         return derivesFromPrivate(Operand, Known);
                       });
  return Known[V] = Derives;
}

/// What a stage needs from the guard.
struct Needs {
  void add(Value *V, const Loop &L) {
    auto *I = dyn_cast<Instruction>(V);
    if (I ? L.contains(I) : !isa<Argument>(V))
      return;
    if (!derivesFromPrivate(V, Known)) {
      Inputs.insert(V);
    } else if (!Private.contains(I)) {
      for (Value *Operand : I->operands())
        add(Operand, L);
      Private.insert(I);
    }
  }

  SetVector<Value *> Inputs;
  /// Private variables and what is computed from their addresses, in an order fit for copying.
  InstructionSet Private;
  DenseMap<const Value *, bool> Known;
};

/// The part of the loop that makes up one stage.
struct Part {
  InstructionSet Members;
  /// The members that come from a strip buffer, and those that go into one.
  Buffers Imports, Exports;
  /// The same for those that pass through an array of the program.
  Vacancies Fetched, Parked;
  [[nodiscard]] bool isGiven(Instruction *I) const {
    return Imports.contains(I) || Fetched.contains(I);
  }
  SmallVector<Instruction *> Results;
  Needs Outside;
};

class Outliner {
public:
  Outliner(const Draft &D, Part &P, const InstructionSet &Shared)
      : D(D), L(D.loop()), P(P), Shared(Shared), Builder(D.function().getContext()) {}

  void fill(Stage &S) {
    declare(S);
    Function &F = S.function();
    SmallVector<BasicBlock *> Blocks{BasicBlock::Create(F.getContext(), "entry", &F)};
    for (BasicBlock *Block : L.blocks()) {
      Blocks.push_back(CloneBasicBlock(Block, Copies, "", &F));
      Copies[Block] = Blocks.back();
    }
    for (auto [Input, Parameter] : zip(S.Inputs, drop_begin(F.args(), firstInput(S))))
      Copies[Input] = &Parameter;
    Builder.SetInsertPoint(Blocks.front());
    Slot = F.getArg(Stage::SlotParameter);
    for (Instruction *I : P.Outside.Private)
      Copies[I] = Shared.contains(I) ? slotOf(*cast<AllocaInst>(I)) : Builder.Insert(I->clone());
    DenseMap<Instruction *, Value *> Imported;
    for (auto [I, Buffer] : P.Imports)
      Imported[I] = load(*Buffer, I->getType());
    for (const auto &[I, Place] : P.Fetched)
      Imported[I] = Builder.CreateBitCast(fetch(Place), I->getType());
    Builder.CreateBr(L.getHeader());
    for (BasicBlock *Block : Blocks)
      for (Instruction &I : *Block)
        RemapInstruction(&I, Copies, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);

    for (auto [I, Buffer] : P.Exports)
      store(*copyOf(I), *Buffer);
    for (const auto &[I, Place] : P.Parked)
      park(*copyOf(I), Place);
    addReturn(S);
    Imported[D.Index] = F.getArg(Stage::IndexParameter);
    for (auto [Position, Phi] : enumerate(S.Carried))
      Imported[Phi] = F.getArg(Stage::FirstCarried + Position);
    prune(Imported);
    S.Code->tidy();
    SmallVector<AllocaInst *> Scalars;
    for (Instruction &I : F.getEntryBlock())
      if (auto *Variable = dyn_cast<AllocaInst>(&I); Variable && isAllocaPromotable(Variable))
        Scalars.push_back(Variable);
    PromoteMemToReg(Scalars, S.Code->dominators());
    S.Code->tidy();
    for (BasicBlock &Block : make_early_inc_range(F))
      MergeBlockIntoPredecessor(&Block);
    S.Code->changed();
  }

private:
  static unsigned firstInput(const Stage &S) { return Stage::FirstCarried + S.Carried.size(); }
  Instruction *copyOf(const Instruction *I) { return cast<Instruction>(Copies.lookup(I)); }

  void declare(Stage &S) {
    for (PHINode &Phi : L.getHeader()->phis())
      if (P.Members.contains(&Phi) && !P.isGiven(&Phi))
        S.Carried.push_back(&Phi);
    S.Inputs.assign(P.Outside.Inputs.begin(), P.Outside.Inputs.end());
    copy_if(P.Outside.Private, std::back_inserter(S.Inputs),
            [&](Instruction *I) { return Shared.contains(I); });
    append_range(S.Inputs, P.Imports.values());
    append_range(S.Inputs, P.Exports.values());

    SmallVector<Type *> Parameters(Stage::FirstCarried, Builder.getInt64Ty());
    SmallVector<Type *> Returned;
    for (const PHINode *Phi : S.Carried)
      Returned.push_back(Phi->getType());
    append_range(Parameters, Returned);
    for (const Value *Input : S.Inputs)
      Parameters.push_back(Input->getType());
    for (const Instruction *Result : P.Results)
      Returned.push_back(Result->getType());
    Type *Result =
        Returned.empty() ? Builder.getVoidTy() : StructType::get(Builder.getContext(), Returned);
    S.Code = std::make_unique<Scratch>(FunctionType::get(Result, Parameters, false), "weft.stage",
                                       D.function(), D.analyses());
    S.function().addParamAttr(Stage::IndexParameter,
                              Attribute::get(Builder.getContext(), Stage::IndexAttribute));
  }

  Value *slotOf(AllocaInst &Buffer) {
    const uint64_t Bytes = alignTo(Buffer.getAllocationSize(Buffer.getDataLayout())
                                       .value_or(TypeSize::getFixed(0))
                                       .getFixedValue(),
                                   Buffer.getAlign());
    return Builder.CreatePtrAdd(Copies.lookup(&Buffer),
                                Builder.CreateMul(Slot, Builder.getInt64(Bytes)));
  }

  static void tag(Instruction &I) { I.setMetadata(BufferTag, MDNode::get(I.getContext(), {})); }

  Value *load(AllocaInst &Buffer, Type *Ty) {
    LoadInst *Load = Builder.CreateLoad(Buffer.getAllocatedType(), slotOf(Buffer));
    tag(*Load);
    return Builder.CreateTrunc(Load, Ty);
  }

  void store(Instruction &I, AllocaInst &Buffer) {
    Builder.SetInsertPoint(isa<PHINode>(I) ? I.getParent()->getFirstInsertionPt()
                                           : std::next(I.getIterator()));
    tag(*Builder.CreateStore(Builder.CreateZExt(&I, Buffer.getAllocatedType()), slotOf(Buffer)));
  }

  Value *elementOf(const Vacancy &Place) {
    Value *Index = Builder.GetInsertBlock()->getParent()->getArg(Stage::IndexParameter);
    return Builder.CreatePtrAdd(MapValue(Place.Start, Copies, RF_NoModuleLevelChanges),
                                Builder.CreateMul(Index, Builder.getInt64(Place.Step)));
  }

  Value *fetch(const Vacancy &Place) {
    return Builder.CreateAlignedLoad(getLoadStoreType(Place.Store), elementOf(Place),
                                     Place.Store->getAlign());
  }

  /// At the end of the iteration, when the element's old value has been read.
  void park(Instruction &I, const Vacancy &Place) {
    Builder.SetInsertPoint(copyOf(L.getLoopLatch()->getTerminator()));
    Builder
        .CreateAlignedStore(Builder.CreateBitCast(&I, getLoadStoreType(Place.Store)),
                            elementOf(Place), Place.Store->getAlign())
        ->copyMetadata(*Place.Store);
  }

  void addReturn(const Stage &S) {
    BasicBlock *Latch = L.getLoopLatch();
    SmallVector<Value *> Returned;
    for (const PHINode *Phi : S.Carried)
      Returned.push_back(copyOf(Phi)->getOperand(Phi->getBasicBlockIndex(Latch)));
    for (const Instruction *Result : P.Results)
      Returned.push_back(copyOf(Result));
    Builder.SetInsertPoint(copyOf(Latch->getTerminator()));
    if (Returned.empty())
      Builder.CreateRetVoid();
    else
      Builder.CreateAggregateRet(Returned.data(), Returned.size());
  }

  /// How many branches lie between each block and the end of the iteration.
  [[nodiscard]] DenseMap<const BasicBlock *, unsigned> distancesToLatch() const {
    DenseMap<const BasicBlock *, unsigned> Distances{{L.getLoopLatch(), 0}};
    SmallVector<const BasicBlock *> Queue{L.getLoopLatch()};
    for (unsigned Next = 0; Next < Queue.size(); ++Next)
      for (const BasicBlock *From : predecessors(Queue[Next]))
        if (L.contains(From) && Distances.try_emplace(From, Distances[Queue[Next]] + 1).second)
          Queue.push_back(From);
    return Distances;
  }

  /// Removes what is not a member. A branch that no member depends on takes its shortest way out.
  void prune(const DenseMap<Instruction *, Value *> &Given) {
    SmallVector<std::pair<Instruction *, Value *>> Doomed;
    SmallVector<std::pair<Instruction *, unsigned>> Decided;
    const DenseMap<const BasicBlock *, unsigned> Distances = distancesToLatch();
    for (BasicBlock *Block : L.blocks())
      for (Instruction &I : *Block) {
        if (P.Members.contains(&I) && !Given.contains(&I))
          continue;
        if (!I.isTerminator() || Block == L.getLoopLatch())
          Doomed.emplace_back(copyOf(&I), Given.lookup(&I));
        else if (I.getNumSuccessors() == 2)
          Decided.emplace_back(copyOf(&I), Distances.lookup(I.getSuccessor(1)) <
                                               Distances.lookup(I.getSuccessor(0)));
      }
    for (auto [Copy, Replacement] : Doomed)
      if (!Copy->use_empty())
        Copy->replaceAllUsesWith(Replacement ? Replacement : PoisonValue::get(Copy->getType()));
    for (auto [Copy, Replacement] : Doomed)
      Copy->eraseFromParent();
    for (auto [Branch, Side] : Decided) {
      Branch->getSuccessor(1 - Side)->removePredecessor(Branch->getParent(), true);
      IRBuilder<>(Branch).CreateBr(Branch->getSuccessor(Side));
      Branch->eraseFromParent();
    }
  }

  const Draft &D;
  const Loop &L;
  Part &P;
  const InstructionSet &Shared;
  IRBuilder<> Builder;
  ValueToValueMapTy Copies;
  Value *Slot = nullptr;
};

AllocaInst *newBuffer(const Draft &D, Type *Ty) {
  IRBuilder<> Builder(&*D.function().getEntryBlock().begin());
  return Builder.CreateAlloca(storedType(Ty));
}

void findNeeds(Part &P, const Loop &L) {
  for (const auto &[I, Place] : concat<const Vacancies::value_type>(P.Fetched, P.Parked))
    P.Outside.add(Place.Start, L);
  for (Instruction *I : P.Members) {
    if (P.isGiven(I))
      continue;
    if (auto *Phi = dyn_cast<PHINode>(I); Phi && I->getParent() == L.getHeader())
      P.Outside.add(Phi->getIncomingValueForBlock(L.getLoopLatch()), L);
    else
      for (Value *Operand : I->operands())
        P.Outside.add(Operand, L);
  }
}

} // namespace

bool isStripBufferAccess(const Instruction &I) { return I.hasMetadata(BufferTag); }
void forgetStripBuffer(Instruction &I) { I.setMetadata(BufferTag, nullptr); }

Plan outline(const Draft &D, const Flow &Order, const Fission &Stages, const Carried &Variables,
             const Inspection &Checks, const Vacancies &Coalesced) {
  std::array<Part, 3> Parts;
  auto PartOf = [&](Phase Which) -> Part & { return Parts.at(static_cast<unsigned>(Which)); };
  if (Checks.Hit)
    PartOf(Phase::After).Results.push_back(Checks.Hit);
  SmallVector<Instruction *> Watching = Checks.Watching;
  append_range(Watching, PartOf(Phase::After).Results);
  for (auto [P, Members] : zip(Parts, Stages.contents(Watching)))
    P.Members = Members;
  PartOf(Phase::Parallel).Parked = PartOf(Phase::After).Fetched = Coalesced;
  for (const Phase Which : {Phase::Parallel, Phase::After})
    for (Instruction *I : PartOf(Which).Members)
      if (Stages.imports(Which, *I) && !Coalesced.contains(I)) {
        AllocaInst *&Buffer = PartOf(Stages.phaseOf(*I).value_or(Which)).Exports[I];
        if (!Buffer)
          Buffer = newBuffer(D, I->getType());
        PartOf(Which).Imports[I] = Buffer;
      }

  // A private variable whose contents or address cross stages needs a copy for each slot.
  const bool IsSplit = Stages.hasWork(Phase::Before) || Stages.hasWork(Phase::After);
  InstructionSet Seen;
  InstructionSet Shared;
  const bool PassesPointers = any_of(Parts, [](const Part &P) {
    return any_of(P.Exports.keys(), [](const Value *V) { return V->getType()->isPointerTy(); });
  });
  for (Part &P : Parts) {
    findNeeds(P, D.loop());
    for (Instruction *I : P.Outside.Private)
      if (isa<AllocaInst>(I) &&
          (!Seen.insert(I) || PassesPointers || (IsSplit && PointerMayBeCaptured(I, true))))
        Shared.insert(I);
  }

  Plan Result;
  Result.Checks = Checks;
  if (Checks.Conflict) {
    Part Inspecting;
    Inspecting.Results = Checks.results();
    Inspecting.Members =
        Order.slice(to_vector(concat<Instruction *const>(Inspecting.Results, Checks.Gathering)));
    findNeeds(Inspecting, D.loop());
    Outliner(D, Inspecting, Shared).fill(Result.Inspector.emplace());
  }
  if (!PartOf(Phase::Before).Members.empty())
    Outliner(D, PartOf(Phase::Before), Shared).fill(Result.Before.emplace());
  Outliner(D, PartOf(Phase::Parallel), Shared).fill(Result.Parallel);
  if (!PartOf(Phase::After).Members.empty())
    Outliner(D, PartOf(Phase::After), Shared).fill(Result.After.emplace());

  Kernel &K = Result.Parallel;
  copy_if(Variables.Folds, std::back_inserter(K.Folds),
          [&](const Fold &F) { return is_contained(K.Carried, F.Phi); });
  copy_if(Variables.Choices, std::back_inserter(K.Choices),
          [&](const Choice &C) { return is_contained(K.Carried, C.Stamp); });
  copy_if(Variables.Relays, std::back_inserter(K.Relays),
          [&](const PHINode *Phi) { return is_contained(K.Carried, Phi); });
  return Result;
}

} // namespace weft
