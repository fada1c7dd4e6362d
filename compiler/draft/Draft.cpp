#include "draft/Draft.h"

#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace weft {
namespace {

constexpr StringLiteral NeverRunsTag = "weft.never.runs", IncreasedTag = "weft.increased",
                        UsualExitTag = "weft.usual.exit";

/// What a loop takes from the code around it. Address arithmetic is copied rather than passed, so
/// that the draft still knows how its inputs are related.
struct Surroundings {
  Surroundings(const Loop &L, const std::optional<Trace> &Path) : L(L) {
    for (BasicBlock *Block : L.blocks()) {
      if (Path && Path->Cut.contains(Block))
        continue;
      for (Instruction &I : *Block)
        if (Path && !Path->IsScouted && isa<PHINode>(I) && Block == L.getHeader()) {
          Inputs.push_back(&I);
          add(cast<PHINode>(I).getIncomingValueForBlock(L.getLoopLatch()), 0);
        } else {
          for (Value *Operand : I.operands())
            add(Operand, 0);
        }
    }
  }

  void add(Value *V, unsigned Depth) {
    auto *I = dyn_cast<Instruction>(V);
    if ((I ? L.contains(I) : !isa<Argument>(V)) || !Seen.insert(V).second)
      return;
    constexpr unsigned MaxDepth = 8;
    const bool IsArithmetic = I && I->getType()->isIntOrPtrTy() &&
                              isa<GetElementPtrInst, BinaryOperator, SExtInst, ZExtInst, TruncInst,
                                  ICmpInst, MinMaxIntrinsic>(I) &&
                              !I->isIntDivRem();
    if (!IsArithmetic || Depth == MaxDepth) {
      Inputs.push_back(V);
      return;
    }
    for (Value *Operand : I->operands())
      add(Operand, Depth + 1);
    Copied.push_back(I);
  }

  const Loop &L;
  SmallPtrSet<Value *, 32> Seen;
  SmallVector<Value *> Inputs;
  SmallVector<Instruction *> Copied;
};

Site siteOf(const Loop &L) {
  BasicBlock *Latch = L.getLoopLatch();
  BasicBlock *Exit = nullptr;
  if (isa<BranchInst>(Latch->getTerminator()))
    for (BasicBlock *Successor : successors(Latch))
      if (!L.contains(Successor))
        Exit = Successor;
  return {L.getLoopPreheader(), L.getHeader(), Latch, Exit};
}

Value *initialState(IRBuilder<> &Builder, Type *Result, ArrayRef<Value *> Initial) {
  Value *Aggregate = Builder.CreateInsertValue(PoisonValue::get(Result), Builder.getFalse(), 0);
  for (auto [Position, Start] : enumerate(Initial))
    Aggregate = Builder.CreateInsertValue(Aggregate, Start, Position + 1);
  return Aggregate;
}

} // namespace

Draft::Draft(Loop &Source, FunctionType *Type, FunctionAnalysisManager &Analyses)
    : Scratch(Type, "weft.draft", *Source.getHeader()->getParent(), Analyses), Source(Source),
      Where(siteOf(Source)), Words(directivesOf(Source)) {}

std::unique_ptr<Draft> Draft::of(Loop &Source, FunctionAnalysisManager &Analyses,
                                 const std::optional<Trace> &Path) {
  LLVMContext &Context = Source.getHeader()->getContext();
  const Surroundings Around(Source, Path);
  SmallVector<Type *> Results{Type::getInt1Ty(Context)};
  for (const PHINode &Phi : Source.getHeader()->phis())
    Results.push_back(Phi.getType());
  const auto Parameters = map_to_vector(Around.Inputs, [](Value *V) { return V->getType(); });
  std::unique_ptr<Draft> D(new Draft(
      Source, FunctionType::get(StructType::get(Context, Results), Parameters, false), Analyses));
  D->Inputs = Around.Inputs;
  D->Path = Path;
  D->copy(Around.Copied);
  D->IsScouted = Path && Path->IsScouted;
  if (D->IsScouted)
    D->Path.reset();
  return D;
}

void Draft::copy(ArrayRef<Instruction *> Context) {
  Function &F = function();
  ValueToValueMapTy Copies;
  for (auto [Input, Parameter] : zip(Inputs, F.args()))
    Copies[Input] = &Parameter;

  IRBuilder<> Builder(BasicBlock::Create(F.getContext(), "guard", &F));
  SmallVector<BasicBlock *> Blocks{Builder.GetInsertBlock()};
  Copies[Where.Preheader] = Blocks.front();
  for (Instruction *I : Context)
    Copies[I] = Builder.Insert(I->clone());
  auto IsCut = [&](const BasicBlock *Block) { return Path && Path->Cut.contains(Block); };
  for (BasicBlock *Block : make_filter_range(Source.blocks(), std::not_fn(IsCut))) {
    Blocks.push_back(CloneBasicBlock(Block, Copies, "", &F));
    Copies[Block] = Blocks.back();
    for (PHINode &Phi : Blocks.back()->phis())
      Phi.removeIncomingValueIf([&](unsigned Edge) { return IsCut(Phi.getIncomingBlock(Edge)); });
  }
  for (const auto &Entry : Copies)
    Origins[Entry.second] = const_cast<Value *>(Entry.first); // NOLINT(*-const-cast)
  Header = cast<BasicBlock>(Copies[Where.Header]);
  Builder.CreateBr(Where.Header);

  BasicBlock *End = BasicBlock::Create(F.getContext(), "end", &F);
  SmallVector<BasicBlock *> Exits;
  Source.getExitBlocks(Exits);
  BasicBlock *Never = BasicBlock::Create(F.getContext(), "never", &F);
  IRBuilder<>(Never).CreateUnreachable();
  for (BasicBlock *Exit : Exits)
    Copies[Exit] = isa<UnreachableInst>(Exit->front()) ? Never : End;
  for (BasicBlock *Block : make_filter_range(Source.blocks(), IsCut))
    Copies[Block] = End;
  for (Instruction &I : instructions(F))
    I.dropDbgRecords();
  for (auto [Input, Parameter] : zip(Inputs, F.args()))
    if (auto *Phi = dyn_cast<PHINode>(Input); Phi && Phi->getParent() == Where.Header) {
      cast<PHINode>(Copies[Phi])->setIncomingValueForBlock(Where.Preheader, &Parameter);
      Origins[&Parameter] = Phi;
    }
  remapInstructionsInBlocks(Blocks, Copies);
  if (Instruction *BackEdge = cast<BasicBlock>(Copies[Where.Latch])->getTerminator();
      is_contained(successors(Where.Latch), Where.Exit)) {
    // The call keeps this way out from being merged with any other.
    Builder.SetInsertPoint(BasicBlock::Create(F.getContext(), "finished", &F));
    Builder.CreateIntrinsic(Intrinsic::sideeffect, {})
        ->setMetadata(UsualExitTag, MDNode::get(F.getContext(), {}));
    Builder.CreateBr(End);
    BackEdge->replaceSuccessorWith(End, Builder.GetInsertBlock());
  }

  SmallVector<Value *> Phis;
  SmallVector<Value *> Initial;
  for (PHINode &Phi : Header->phis()) {
    Phis.push_back(&Phi);
    Initial.push_back(Phi.getIncomingValueForBlock(Blocks.front()));
  }
  // Until a plan replaces the loop, every way out returns "nothing done".
  Builder.SetInsertPoint(End);
  Builder.CreateRet(initialState(Builder, F.getReturnType(), Initial));
  BasicBlock *Guard = Blocks.front();
  BasicBlock *Preheader = SplitBlock(Guard, Guard->getTerminator());
  BasicBlock *Declined = SplitBlock(End, End->begin());
  Guard->getTerminator()->eraseFromParent();
  // The branch keeps `Declined` apart from the loop's exit; require() adds more like it.
  Builder.SetInsertPoint(Guard);
  Builder.CreateCondBr(Builder.CreateFreeze(Builder.getTrue()), Preheader, Declined);

  Builder.SetInsertPoint(Header->getFirstInsertionPt());
  State = Builder.CreateCall(
      FunctionType::get(Builder.getVoidTy(), true),
      F.getParent()
          ->getOrInsertFunction("weft.state", FunctionType::get(Builder.getVoidTy(), true))
          .getCallee(),
      Phis);
  State->setDoesNotThrow();
  State->setOnlyAccessesInaccessibleMemory();
  State->addFnAttr(Attribute::WillReturn);
}

bool Draft::isStillLoop() const {
  return any_of(function(), [&](const BasicBlock &Block) { return &Block == Header; }) &&
         loops().isLoopHeader(Header);
}

void Draft::require(Value *Condition) { require(Condition, guardEnd()); }

Instruction *Draft::computeEarly(ArrayRef<Value *> Values) {
  BasicBlock &Entry = function().getEntryBlock();
  Instruction *At = &Entry.getTerminator()->getSuccessor(0)->front();
  SetVector<Instruction *> Movable;
  auto Collect = [&](auto &Self, Value *V) -> void {
    auto *I = dyn_cast<Instruction>(V);
    if (!I || I->getParent() == &Entry || Movable.contains(I))
      return;
    if (I->mayReadOrWriteMemory() || !isSafeToSpeculativelyExecute(I)) {
      if (!dominators().dominates(I, At))
        At = &**I->getInsertionPointAfterDef();
      return;
    }
    for (Value *Operand : I->operands())
      Self(Self, Operand);
    Movable.insert(I);
  };
  for (Value *V : Values)
    Collect(Collect, V);
  for (Instruction *I : Movable)
    if (I == At)
      At = At->getNextNode();
    else if (!dominators().dominates(I, At))
      I->moveBefore(At->getIterator());
  return At;
}

void Draft::require(Value *Condition, Instruction *At) {
  if (PatternMatch::match(Condition, PatternMatch::m_One()))
    return;
  AlwaysDeclines |= PatternMatch::match(Condition, PatternMatch::m_Zero());
  BasicBlock *Declined = function().getEntryBlock().getTerminator()->getSuccessor(1);
  BasicBlock *Guard = At->getParent();
  changed();
  BasicBlock *Rest = SplitBlock(Guard, At);
  Guard->getTerminator()->eraseFromParent();
  // The original might never have looked at these values, so they may be poison.
  IRBuilder<> Builder(Guard);
  Builder.CreateCondBr(Builder.CreateFreeze(Condition), Rest, Declined);
}

SmallVector<Instruction *> Draft::body() const {
  LoopBlocksRPO Order(&loop());
  Order.perform(&loops());
  SmallVector<Instruction *> Result;
  for (BasicBlock *Block : Order)
    for (Instruction &I : *Block)
      if (!isScaffolding(I))
        Result.push_back(&I);
  return Result;
}

bool Draft::isScaffolding(const Instruction &I) const {
  if (&I == State || &I == Index)
    return true;
  if (!Index)
    return false;
  const auto *Next = cast<Instruction>(Index->getIncomingValue(1));
  const Instruction *BackEdge = Next->getParent()->getTerminator();
  return &I == Next || &I == BackEdge || &I == BackEdge->getOperand(0);
}

bool Draft::isNested(const Instruction &I) const { return loops().getLoopDepth(I.getParent()) > 1; }

void Draft::markUnchanging(LoadInst &Load) {
  Load.setMetadata(UnchangingTag, MDNode::get(Load.getContext(), {}));
}

bool Draft::isCertain(const Instruction &I) const {
  return dominators().dominates(I.getParent(), loop().getLoopLatch());
}

bool Draft::marksUsualExit(const Instruction &I) { return I.hasMetadata(UsualExitTag); }

bool Draft::neverRuns(const Instruction &I) { return I.hasMetadata(NeverRunsTag); }

bool Draft::isBeyondDoubt(const Value &Pointer) const {
  SmallSetVector<const Value *, 16> Sources;
  Sources.insert(&Pointer);
  for (unsigned Next = 0; Next < Sources.size() && RestsOnDoubt; ++Next)
    if (const auto *I = dyn_cast<Instruction>(Sources[Next])) {
      if (isUnchanging(*I))
        return false;
      Sources.insert_range(I->operand_values());
    }
  return !PathIsDoubtful;
}

void Draft::holdInRegister(LoadInst &Initial, Value *Current, Value *IsSet) {
  if (IsSet)
    Initial.setMetadata(NeverRunsTag, MDNode::get(Initial.getContext(), {}));
  markUnchanging(Initial);
  Held.push_back(&Initial);
  SmallVector<Value *> Parts(State->args());
  Parts.append({Current, IsSet ? IsSet : PoisonValue::get(Current->getType())});
  CallInst *Longer =
      IRBuilder<>(State).CreateCall(State->getFunctionType(), State->getCalledOperand(), Parts);
  Longer->setAttributes(State->getAttributes());
  std::exchange(State, Longer)->eraseFromParent();
}

void Draft::holdIncrease(LoadInst &Initial, Value *Current) {
  Initial.setMetadata(IncreasedTag, MDNode::get(Initial.getContext(), {}));
  holdInRegister(Initial, Current, Current);
}

bool Draft::isIncreased(const Instruction &I) { return I.hasMetadata(IncreasedTag); }

bool Draft::isUnchanging(const Instruction &I) { return I.hasMetadata(UnchangingTag); }

} // namespace weft
