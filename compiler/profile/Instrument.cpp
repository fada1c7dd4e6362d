#include "profile/Instrument.h"

#include "plan/CallSite.h"
#include "profile/Frames.h"
#include "support/Fields.h"
#include "support/Inferences.h"
#include "support/Repeat.h"

namespace weft::profile {
namespace {

/// The outermost of the loops that Clang has made to fetch chunks of `L`; null if there is none.
const Loop *dealerOf(const Loop &L) {
  const Loop *Dealer = nullptr;
  for (const Loop *Outer = L.getParentLoop();
       Outer && directivesOf(*Outer).Synthetic && Outer->getLoopPreheader();
       Outer = Outer->getParentLoop())
    Dealer = Outer;
  return Dealer;
}

/// A place before `Dealer` that a thread passes even if it gets no chunk.
Instruction &startOf(const Loop &Dealer) {
  for (BasicBlock *Block = Dealer.getLoopPreheader(); Block; Block = Block->getSinglePredecessor())
    for (Instruction &I : reverse(*Block))
      if (const auto *Call = dyn_cast<CallInst>(&I))
        if (const StringRef Name = Call->getCalledOperand()->getName();
            Name.starts_with("__kmpc_dispatch_init") || Name.starts_with("__kmpc_for_static_init"))
          return I;
  return *Dealer.getLoopPreheader()->getTerminator();
}

} // namespace

void Instrumenter::number(Function &F, const Verdicts &Present) {
  const auto Possible = tryChanges(F, Present, Analyses);
  const unsigned Own = Entries[&F.getEntryBlock()] = Contents.addFunction(F);
  for (Loop *L : Analyses.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    if (const DebugLoc Start = sourceLocationOf(*L);
        Start && Start.getLine() != 0 && !directivesOf(*L).Synthetic && canProbe(*L)) {
      const unsigned Site = Contents.addLoop(
          *L, siteAround(L->getParentLoop(), Loops, Own), Present.lookup(L->getHeader()),
          Possible.lookup(L->getHeader()), Analyses.getResult<ScalarEvolutionAnalysis>(F));
      Loops[L->getHeader()] = Site;
    }
}

/// A function of the probe's inputs that counts down, and tells the library when it gets to zero.
Function *Instrumenter::visitor(const Loop &L, const Probe *Own, abi::Occasion When, double Gain) {
  Function &Home = *L.getHeader()->getParent();
  Module &M = *Home.getParent();
  IRBuilder<> Builder(M.getContext());
  Type *Word = Builder.getInt32Ty();
  auto *Signature = FunctionType::get(Builder.getVoidTy(),
                                      Own ? Own->Layout->elements() : ArrayRef<Type *>(), false);
  auto Start = [&](Attribute::AttrKind Inlining) {
    Function &F = Scratch(Signature, "weft.profile.visit", Home, Analyses).release();
    F.addFnAttr(Inlining);
    Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", &F));
    return std::pair(&F, SmallVector<Value *>(make_pointer_range(F.args())));
  };
  GlobalVariable *Countdown = threadVariable(M, Word, "weft.profile.countdown");

  const auto [Tell, Inputs] = Start(Attribute::NoInline);
  Tell->addFnAttr(Attribute::Cold);
  Value *Visit = Builder.CreateAlloca(
      ArrayType::get(Builder.getInt64Ty(), sizeof(abi::Visit) / sizeof(uint64_t)));
  Value *Packed = Own ? Builder.CreateAlloca(Own->Layout) : Visit;
  Builder.CreateStore(Builder.getInt32(INT32_MAX), Builder.CreateThreadLocalAddress(Countdown));
  leaveIf(Builder, Builder.CreateNot(Link.isAttached(Builder)), [&] { Builder.CreateRetVoid(); });
  for (auto [Field, Each] : enumerate(Inputs))
    Builder.CreateStore(Each, Builder.CreateStructGEP(Own->Layout, Packed, Field));
  auto Set = [&](size_t Offset, Value *V) { storeField(Builder, V, Visit, Offset); };
  Set(offsetof(abi::Visit, Home), Link.record());
  Set(offsetof(abi::Visit, Site), Builder.getInt32(Loops.at(L.getHeader())));
  Set(offsetof(abi::Visit, When), Builder.getInt32(static_cast<uint32_t>(When)));
  Set(offsetof(abi::Visit, Trips), Own && Own->Counter && When == abi::Occasion::Run
                                       ? cast<Value>(Builder.CreateCall(Own->Counter, Inputs))
                                       : Builder.getInt64(0));
  Set(offsetof(abi::Visit, Code), Own ? Own->Code : Constant::getNullValue(Builder.getPtrTy()));
  Set(offsetof(abi::Visit, Inputs), Packed);
  Set(offsetof(abi::Visit, Gain), ConstantFP::get(Builder.getDoubleTy(), Gain));
  Value *Next = Link.call(Builder, offsetof(abi::Hooks, VisitLoop), Word, Visit);
  Builder.CreateStore(Next, Builder.CreateThreadLocalAddress(Countdown));
  Builder.CreateRetVoid();

  const auto [Test, Given] = Start(Attribute::AlwaysInline);
  Value *Address = Builder.CreateThreadLocalAddress(Countdown);
  Value *Left = Builder.CreateSub(Builder.CreateLoad(Word, Address), Builder.getInt32(1));
  Builder.CreateStore(Left, Address);
  branchOn(Builder, Builder.CreateIsNeg(Left), [&] { Builder.CreateCall(Tell, Given); });
  Builder.CreateRetVoid();
  return Test;
}

void Instrumenter::callIn(Loop &L, const Probe &Own, double Gain) {
  IRBuilder<> Builder(L.getHeader()->getContext());
  auto Visit = [&](Instruction &Before, abi::Occasion When) {
    SmallVector<Value *> Arguments;
    if (When != abi::Occasion::Team) {
      for (PHINode &Phi : L.getHeader()->phis())
        Arguments.push_back(
            When == abi::Occasion::Run ? Phi.getIncomingValueForBlock(L.getLoopPreheader()) : &Phi);
      append_range(Arguments, Own.Inputs);
    }
    placeAt(Builder, Before, sourceLocationOf(L));
    Builder.CreateCall(visitor(L, When == abi::Occasion::Team ? nullptr : &Own, When, Gain),
                       Arguments);
  };
  Visit(*L.getLoopPreheader()->getTerminator(), abi::Occasion::Run);
  // In an innermost loop this would cost much, and keep Clang's vectorizer away.
  const bool Calls = any_of(L.blocks(), [](const BasicBlock *Block) {
    return any_of(*Block, [](const Instruction &I) {
      const auto *Call = dyn_cast<CallBase>(&I);
      return Call && !isa<IntrinsicInst>(I) && !Call->doesNotAccessMemory();
    });
  });
  if (!L.isInnermost() || Calls || (isShared(L) && !Own.Counter))
    Visit(*L.getHeader()->getFirstInsertionPt(), abi::Occasion::Iteration);
  if (const Loop *Dealer = dealerOf(L))
    Visit(startOf(*Dealer), abi::Occasion::Team);
}

void Instrumenter::begin(ArrayRef<Function *> Functions, const Verdicts &Present) {
  for (Function *F : Functions)
    number(*F, Present);
  ProbeMaker Maker(Link, Contents, Loops, Analyses);
  MapVector<Loop *, Probe> Probes;
  for (Function *F : Functions) {
    Maker.offer(*F);
    for (Loop *L : Analyses.getResult<LoopAnalysis>(*F).getLoopsInPreorder())
      if (Loops.contains(L->getHeader()))
        Probes[L] = Maker.probeOf(*L);
  }
  Maker.finish();

  SmallPtrSet<const Loop *, 16> Timed;
  for (auto &[L, Own] : Probes) {
    const Verdict Found = Present.lookup(L->getHeader());
    callIn(*L, Own, Found.isTaken() ? Found.Gain : 0);
    if (Found.isTaken())
      Timed.insert(L);
  }
  FrameKeeper Frames(Link, Loops, Timed);
  for (Function *F : Functions)
    Frames.instrument(*F, Entries.at(&F->getEntryBlock()), Analyses.getResult<LoopAnalysis>(*F));
  forgetInferences(Functions, /*KeepsPointers=*/false);
}

Function *Instrumenter::runnerOnTrial(const LoopPlans &Plans, Function &Run) {
  const auto Site = Loops.find(Plans.Source->getHeader());
  if (Site == Loops.end())
    return &Run;
  Function &F = Scratch(Run.getFunctionType(), "weft.profile.trial", Run, Analyses).release();
  F.addFnAttr(Attribute::AlwaysInline);
  IRBuilder<> Builder(BasicBlock::Create(F.getContext(), "", &F));
  SmallVector<Value *> Arguments(make_pointer_range(F.args()));
  Value *Timed =
      loadField(Builder, Builder.getInt32Ty(), Link.thread(Builder), offsetof(abi::Thread, Timed));
  leaveIf(Builder, Builder.CreateIsNull(Timed),
          [&] { Builder.CreateRet(Builder.CreateCall(&Run, Arguments)); });

  // A loop that may leave early has no count to divide.
  const Candidate &Plan = *Plans.Lanes;
  const uint64_t Least = Plan.Copy->Path ? UINT64_MAX : Plan.OnLanes.MinCount;
  Value *Number = Builder.getInt32(Site->second);
  Arguments[0] = Link.call(Builder, offsetof(abi::Hooks, Divide), Builder.getInt64Ty(),
                           {Link.record(), Number, Arguments[0], Builder.getInt64(Least)});
  leaveIf(Builder, Builder.CreateIsNull(Arguments[0]), [&] {
    Builder.CreateAggregateRet(Arguments.data(), F.getReturnType()->getStructNumElements());
  });
  Value *Ran = Builder.CreateCall(&Run, Arguments);
  Link.call(Builder, offsetof(abi::Hooks, Resume), Builder.getVoidTy(),
            {Link.record(), Number, Builder.CreateExtractValue(Ran, 0)});
  Builder.CreateRet(Ran);
  return &F;
}

void Instrumenter::finish() {
  Link.finish(Contents);
  keepTailCalls(*Link.record()->getParent());
  for (Function &Helper : *Link.record()->getParent())
    if (Helper.getName().starts_with("weft.profile.") &&
        Helper.hasFnAttribute(Attribute::AlwaysInline))
      for (User *Call : SmallVector<User *>(Helper.users()))
        inlineCall(*cast<CallBase>(Call));
}

} // namespace weft::profile
