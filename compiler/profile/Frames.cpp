#include "profile/Frames.h"

#include "plan/CallSite.h"
#include "support/Fields.h"
#include "support/Repeat.h"
#include "support/Symbols.h"

namespace weft::profile {
namespace {

constexpr StringLiteral DropperName = "weft.profile.return";

abi::Marker markerFor(const Instruction &I) {
  const StringRef Name = calleeOf(I);
  if (Name.starts_with("__kmpc_fork_"))
    return abi::Forking;
  const bool Waits =
      is_contained({"__kmpc_barrier", "__kmpc_cancel_barrier", "__kmpc_reduce", "__kmpc_end_reduce",
                    "__kmpc_omp_taskwait", "__kmpc_end_taskgroup", "pthread_join", "thrd_join",
                    "pthread_cond_wait", "pthread_cond_timedwait", "pthread_cond_clockwait",
                    "cnd_wait", "pthread_barrier_wait", "sem_wait"},
                   Name) ||
      Name.ends_with("6thread4joinEv") || Name.contains("18condition_variable4waitER") ||
      Name.contains("19_M_futex_wait_untilE");
  return Waits ? abi::Waiting : abi::NoSite;
}

/// The tail call just before `End`, if `Result` is what that gives or is null.
CallInst *tailCallBefore(Instruction &End, const Value *Result) {
  auto *Call = dyn_cast_or_null<CallInst>(End.getPrevNode());
  return Call && Call->isTailCall() && !isa<IntrinsicInst>(Call) && (!Result || Result == Call)
             ? Call
             : nullptr;
}

void dropEarly(Instruction &Drop, ReturnInst &Return) {
  BasicBlock *Last = Return.getParent();
  if (CallInst *Call = tailCallBefore(Drop, Return.getReturnValue()))
    return Drop.moveBefore(Call->getIterator());
  if (Last->getFirstNonPHIIt() != Drop.getIterator())
    return;
  for (BasicBlock *From : SmallSetVector<BasicBlock *, 4>(from_range, predecessors(Last))) {
    Instruction *Jump = From->getTerminator();
    Value *Result = Return.getReturnValue();
    Result = Result ? Result->DoPHITranslation(Last, From) : nullptr;
    CallInst *Call = tailCallBefore(*Jump, Result);
    if (!Call || !isa<BranchInst>(Jump) || Jump->getNumSuccessors() != 1)
      continue;
    Drop.clone()->insertBefore(Call->getIterator());
    IRBuilder<>(Jump).Insert(ReturnInst::Create(Last->getContext(), Result));
    Last->removePredecessor(From);
    Jump->eraseFromParent();
  }
}

void setDepth(IRBuilder<> &Builder, Value *Thread, Value *Depth) {
  Builder.CreateStore(
      Depth, Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Thread, offsetof(abi::Thread, Depth)),
      /*isVolatile=*/true);
}

/// One call's entry among its thread's frames.
class Frame {
public:
  Frame(IRBuilder<> &Builder, Library &Link)
      : Builder(Builder), Thread(Link.thread(Builder)), Base(Link.siteNumber(Builder, 0)),
        Below(loadField(Builder, Builder.getInt32Ty(), Thread, offsetof(abi::Thread, Depth))),
        Own(slot(0)) {}

  Value *number(unsigned Site) { return Builder.CreateAdd(Base, Builder.getInt32(Site)); }
  void moveTo(unsigned Site) { Builder.CreateStore(number(Site), Own, /*isVolatile=*/true); }
  void markNext(abi::Marker Which) { Builder.CreateStore(Builder.getInt32(Which), slot(1), true); }

  /// Sets the depth to that of the caller plus `Frames`.
  void hold(unsigned Frames) {
    setDepth(Builder, Thread, Builder.CreateAdd(Below, Builder.getInt32(Frames)));
  }

  [[nodiscard]] Value *thread() const { return Thread; }
  [[nodiscard]] Value *below() const { return Below; }

private:
  Value *slot(unsigned Above) {
    Value *Index = Builder.CreateBinaryIntrinsic(Intrinsic::umin,
                                                 Builder.CreateAdd(Below, Builder.getInt32(Above)),
                                                 Builder.getInt32(abi::Thread::MostFrames - 1));
    return Builder.CreateGEP(
        Builder.getInt32Ty(),
        Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Thread, offsetof(abi::Thread, Frames)),
        Index);
  }

  IRBuilder<> &Builder;
  Value *Thread, *Base, *Below, *Own;
};

} // namespace

unsigned siteAround(const Loop *L, const SiteNumbers &Sites, unsigned OfFunction) {
  while (L && !Sites.contains(L->getHeader()))
    L = L->getParentLoop();
  return L ? Sites.at(L->getHeader()) : OfFunction;
}

/// Takes a thread and a site, and tells the library if that is the one being timed.
Function *FrameKeeper::trialEnder() {
  if (Ender)
    return Ender;
  Module &M = *Link.record()->getParent();
  IRBuilder<> Builder(M.getContext());
  Ender = helperFunction(M, Builder.getVoidTy(), {Builder.getPtrTy(), Builder.getInt32Ty()},
                         "weft.profile.leave");
  Ender->addFnAttr(Attribute::AlwaysInline);
  Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Ender));
  Value *Own =
      loadField(Builder, Builder.getInt32Ty(), Ender->getArg(0), offsetof(abi::Thread, Timed));
  branchOn(Builder, Builder.CreateICmpEQ(Own, Ender->getArg(1)), [&] {
    Link.call(Builder, offsetof(abi::Hooks, Leave), Builder.getVoidTy(), {})
        ->addFnAttr(Attribute::Cold);
  });
  Builder.CreateRetVoid();
  return Ender;
}

/// Takes a thread, and the depth to go back to.
Function *FrameKeeper::frameDropper() {
  if (Dropper)
    return Dropper;
  Module &M = *Link.record()->getParent();
  IRBuilder<> Builder(M.getContext());
  Dropper = helperFunction(M, Builder.getVoidTy(), {Builder.getPtrTy(), Builder.getInt32Ty()},
                           DropperName);
  Dropper->addFnAttr(Attribute::AlwaysInline);
  Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Dropper));
  setDepth(Builder, Dropper->getArg(0), Dropper->getArg(1));
  Builder.CreateRetVoid();
  return Dropper;
}

void keepTailCalls(Module &M) {
  if (Function *Dropper = M.getFunction(DropperName))
    for (User *Drop : SmallVector<User *>(Dropper->users()))
      if (auto *Return = dyn_cast<ReturnInst>(cast<Instruction>(Drop)->getNextNode()))
        dropEarly(*cast<Instruction>(Drop), *Return);
}

void FrameKeeper::instrument(Function &F, unsigned Site, const LoopInfo &Loops) {
  const SmallVector<Instruction *> Original(make_pointer_range(instructions(F)));
  IRBuilder<> Builder(F.getContext());
  // Inlining will split the entry block here.
  for (Instruction &I : make_early_inc_range(F.getEntryBlock()))
    if (auto *Variable = dyn_cast<AllocaInst>(&I); Variable && Variable->isStaticAlloca())
      Variable->moveBefore(F.getEntryBlock().begin());
  placeAt(Builder, *F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca(), {});
  Frame Own(Builder, Link);
  Own.moveTo(Site);
  Own.hold(1);

  for (Instruction *I : Original) {
    const auto *Call = dyn_cast<CallInst>(I);
    if (isa<ReturnInst, ResumeInst>(I)) {
      CallInst *Last = I->getParent()->getTerminatingMustTailCall();
      placeAt(Builder, Last ? *Last : *I, I->getDebugLoc());
      Builder.CreateCall(frameDropper(), {Own.thread(), Own.below()});
    } else if (const abi::Marker Which = markerFor(*I);
               !(Call && Call->isMustTailCall()) &&
               (Which != abi::NoSite || isa<LandingPadInst>(I) ||
                (Call && Call->canReturnTwice()))) {
      if (Which != abi::NoSite) {
        placeAt(Builder, *I, I->getDebugLoc());
        Own.markNext(Which);
        Own.hold(2);
      }
      auto *Invoke = dyn_cast<InvokeInst>(I);
      placeAt(Builder, Invoke ? *Invoke->getNormalDest()->getFirstInsertionPt() : *I->getNextNode(),
              I->getDebugLoc());
      Own.hold(1);
    }
  }
  for (const Loop *L : Loops.getLoopsInPreorder()) {
    if (!Sites.contains(L->getHeader()))
      continue;
    placeAt(Builder, *L->getLoopPreheader()->getTerminator(), L->getStartLoc());
    Own.moveTo(Sites.at(L->getHeader()));
    SmallVector<BasicBlock *> Exits;
    L->getUniqueExitBlocks(Exits);
    for (BasicBlock *Exit : Exits) {
      placeAt(Builder, *Exit->getFirstInsertionPt(), L->getStartLoc());
      if (Timed.contains(L))
        Builder.CreateCall(trialEnder(), {Own.thread(), Own.number(Sites.at(L->getHeader()))});
      Own.moveTo(siteAround(Loops.getLoopFor(Exit), Sites, Site));
    }
  }
}

} // namespace weft::profile
