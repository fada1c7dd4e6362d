#include "sites/Sites.h"

#include "plan/CallSite.h"
#include "select/Install.h"
#include "select/Reentry.h"
#include "sites/Launcher.h"
#include "support/Expand.h"
#include "support/Variables.h"

#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/StructuralHash.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace weft {
namespace {

/// Stands for the visit in a draft, until that is inlined into the function that has the visit.
constexpr StringLiteral VisitFunction = "weft.visit";

Value *visitIn(Draft &D) {
  IRBuilder<> Builder(D.function().getEntryBlock().getTerminator());
  return Builder.CreateCall(
      D.function().getParent()->getOrInsertFunction(VisitFunction, Builder.getPtrTy()));
}

void resolveVisit(Function &F, Value *Visit) {
  for (User *U : make_early_inc_range(F.getParent()->getFunction(VisitFunction)->users()))
    if (auto *Call = cast<Instruction>(U); Call->getFunction() == &F) {
      Call->replaceAllUsesWith(Visit);
      Call->eraseFromParent();
    }
}

Value *isChosen(IRBuilder<> &Builder, Value *Visit, abi::Place Where) {
  static_assert(offsetof(abi::Visit, Chosen) == 0);
  return Builder.CreateICmpEQ(Builder.CreateLoad(Builder.getInt32Ty(), Visit),
                              Builder.getInt32(static_cast<uint32_t>(Where)));
}

/// The iterations of the draft's loop, times those of the loops along its deepest branch.
/// `Cycles`, for one iteration, becomes that for one unit of the result.
Value *emitSize(const Draft &D, double &Cycles) {
  ScalarEvolution &SE = D.evolution();
  Bounds Ranges(SE, D.loop());
  IRBuilder<> Builder(D.guardEnd());
  Value *Size = D.Count;
  const auto Nest = D.loop().getLoopsInPreorder();
  const Loop *Deepest = *max_element(
      Nest, [](const Loop *A, const Loop *B) { return A->getLoopDepth() < B->getLoopDepth(); });
  for (const Loop *L = Deepest; L != &D.loop(); L = L->getParentLoop()) {
    const SCEV *Last = SE.getBackedgeTakenCount(L);
    if (isa<SCEVCouldNotCompute, SCEVConstant>(Last) || SE.getTypeSizeInBits(Last->getType()) > 64)
      continue;
    const std::optional<Interval> Range = Ranges.of(SE.getNoopOrZeroExtend(Last, Size->getType()));
    if (!Range)
      continue;
    // For a loop that is not entered, the count has wrapped around.
    Value *Most = Builder.CreateBinaryIntrinsic(
        Intrinsic::smax,
        Builder.CreateTrunc(expandAt(SE, Range->High, D.guardEnd()), Builder.getInt32Ty()),
        Builder.getInt32(0));
    Size = Builder.CreateMul(
        Size, Builder.CreateAdd(Builder.CreateZExt(Most, Size->getType()), Builder.getInt64(1)));
    Cycles /= profileOf(*L).Trips;
  }
  return Size;
}

std::string locationOf(const LoopPlans &P) {
  const DebugLoc Start =
      P.Device && !P.Device->Points.Positions.empty() && P.Device->Points.Positions.back()
          ? P.Device->Points.Positions.back()
          : sourceLocationOf(*P.Source);
  if (!Start)
    return P.Source->getHeader()->getParent()->getName().str();
  return formatv("{0}:{1}", sys::path::filename(Start->getFilename()), Start.getLine());
}

class SiteInstaller {
public:
  SiteInstaller(LoopPlans &P, uint64_t Identity, bool IsInStay, RuntimeLink &Link)
      : P(P), F(*P.Source->getHeader()->getParent()), Header(P.Source->getHeader()),
        Latch(P.Source->getLoopLatch()), Location(sourceLocationOf(*P.Source)), Identity(Identity),
        IsInStay(IsInStay), Link(Link), Builder(F.getContext()) {
    P.Source->getUniqueExitBlocks(Exits);
  }

  /// Makes the runners, which changes nothing in the function yet.
  bool emitRunners(uint32_t Tag) {
    if (P.Lanes)
      OnLanes = emitRunner(*P.Lanes);
    if (P.Lanes && !OnLanes)
      return false;
    Asking = P.Device ? P.Device->Copy.get() : P.Lanes->Copy.get();
    if (P.Device && P.Device->onlyStores() && !IsInStay) {
      SmallVector<Touch> InGuard;
      collectTouches(*P.Device->Copy, Result.InKernel, InGuard);
      Result.Tag = Tag;
    }
    DraftVisit = visitIn(*Asking);
    return !P.Device || (OnDevice = emitLauncher(*P.Device, DraftVisit, Result.Tag, Link));
  }

  void install() {
    askRuntime();
    Reentry Turns(P);
    BasicBlock *Dispatch = blockBefore(*Header, *Latch);
    at(Dispatch->getTerminator());
    Visit = variable(ArrayType::get(Builder.getInt64Ty(), sizeof(abi::Visit) / 8));
    Builder.CreateStore(Builder.getInt32(static_cast<uint32_t>(abi::Place::Unset)), Visit);
    for (PHINode &Phi : Header->phis())
      Initial.push_back(Phi.getIncomingValueForBlock(Dispatch));
    BasicBlock *Lanes = SplitBlock(Dispatch, Dispatch->getTerminator());
    Result.Location = Location;
    Result.Header = Header;
    Result.CpuPath = Lanes;
    Result.OnLanes = OnLanes ? OnLanes->Code : nullptr;
    if (CallInst *Ran = OnLanes ? installCallSite(*P.Lanes->Copy, *OnLanes, *Lanes).Run : nullptr) {
      at(Ran->getNextNode());
      Builder.CreateStore(
          Builder.CreateExtractValue(Ran, 0),
          Builder.CreatePtrAdd(Visit, Builder.getInt64(offsetof(abi::Visit, OnLanes))));
    }
    if (OnDevice)
      installDevice(*Dispatch, *Lanes);
    resolveVisit(F, Visit);
    Turns.close();
    if (Turns.Return)
      Exits.push_back(Turns.Return);
    if (Turns.Bypass) {
      at(Turns.Bypass->getTerminator());
      Builder.CreateStore(Builder.getInt32(static_cast<uint32_t>(abi::Place::Unset)), Visit);
    }
  }

  /// Comes after all sites are installed, since it splits blocks that they know by name.
  void endVisits() {
    for (BasicBlock *Exit : Exits) {
      if (isa<UnreachableInst>(Exit->front()))
        continue;
      Instruction *Rest = &*Exit->getFirstInsertionPt();
      at(Rest);
      if (HostWorks)
        rarely(Builder.CreateLoad(Builder.getInt1Ty(), HostWorks), Rest,
               offsetof(abi::Calls, EndHostWork));
      at(Rest);
      rarely(Builder.CreateNot(isChosen(Builder, Visit, abi::Place::Unset)), Rest,
             offsetof(abi::Calls, Leave));
    }
  }

  InstalledSite Result;

private:
  AllocaInst *variable(Type *Ty) {
    AllocaInst *New = stackVariable(Builder, Ty);
    markBookkeeping(*New);
    return New;
  }

  void at(Instruction *Before) { placeAt(Builder, *Before, Location); }

  MDNode *unlikely() { return MDBuilder(F.getContext()).createUnlikelyBranchWeights(); }

  void rarely(Value *Condition, Instruction *Before, size_t Call) {
    at(SplitBlockAndInsertIfThen(Condition, Before->getIterator(), false, unlikely()));
    CallInst *Made = Link.call(Builder, Call, Builder.getVoidTy(), {Visit});
    if (Call != offsetof(abi::Calls, BeginHostWork))
      Made->setOnlyAccessesInaccessibleMemOrArgMem();
  }

  [[nodiscard]] uint32_t flags() const {
    uint32_t Flags = P.Lanes ? abi::HasLanes : 0U;
    Flags |= P.HasSitesInside ? abi::HasSitesInside : 0U;
    Flags |= P.HasKernelsInside ? abi::HasKernelsInside : 0U;
    Flags |= IsInStay ? abi::MayKeepData : 0U;
    return Flags | (P.Device && P.Device->Stages.Before ? abi::CommitsEarly : 0U);
  }

  /// Adds to the guard of the first draft that the runtime must agree.
  void askRuntime() {
    Draft &D = *Asking;
    double Cycles = P.Device ? P.Device->Cycles : P.Lanes->Cycles;
    Value *Size = emitSize(D, Cycles);
    const std::string Where = locationOf(P);
    Value *Site = Result.Record = Link.addSite(
        {Where, xxh3_64bits(formatv("{0} {1}", Where, Identity).str()), Cycles / P.ClangGain,
         P.Lanes ? P.Lanes->Gain : 1, flags(), P.Device ? &P.Device->Code : nullptr,
         P.Device ? static_cast<unsigned>(P.Device->Stages.Parallel.Carried.size()) : 0});

    IRBuilder<> Guard(D.guardEnd());
    Value *Points = D.Count;
    for (Value *Extent : P.Device ? P.Device->Points.Extents : ArrayRef<Value *>())
      Points = Guard.CreateMul(Points, Extent);
    Instruction *Rest = P.Device ? D.computeEarly({Size, Points}) : D.guardEnd();
    Guard.SetInsertPoint(Rest);
    Size = Guard.CreateFreeze(Size);
    Value *IsLarge = Guard.CreateICmpSGE(
        Size, loadShared(Guard, Size->getType(), Site, offsetof(abi::Site, MinSize)));
    if (P.Device) {
      D.require(IsLarge, Rest);
      // Only small visits would notice spills on their way.
      Rest->getParent()->getSinglePredecessor()->getTerminator()->setMetadata(LLVMContext::MD_prof,
                                                                              unlikely());
      Guard.SetInsertPoint(Rest);
    } else {
      D.changed();
      Guard.SetInsertPoint(
          SplitBlockAndInsertIfThen(IsLarge, Rest->getIterator(), false, unlikely()));
    }
    Link.call(Guard, offsetof(abi::Calls, Enter), Guard.getVoidTy(),
              {Site, DraftVisit, Guard.CreateFreeze(D.Count), Guard.CreateFreeze(Points), Size})
        ->setOnlyAccessesInaccessibleMemOrArgMem();
    Guard.SetInsertPoint(Rest);
    D.require(P.Device ? isChosen(Guard, DraftVisit, abi::Place::Device)
                       : Guard.CreateNot(isChosen(Guard, DraftVisit, abi::Place::Scalar)),
              Rest);
  }

  void enterLoopFrom(BasicBlock &From) {
    for (auto [Phi, Start] : zip(Header->phis(), Initial))
      Phi.addIncoming(Start, &From);
  }

  void installDevice(BasicBlock &Dispatch, BasicBlock &Lanes) {
    at(Dispatch.getTerminator());
    AllocaInst *Launched = variable(Builder.getInt1Ty());
    Builder.CreateStore(Builder.getFalse(), Launched);
    if (IsInStay)
      Builder.CreateStore(Builder.getFalse(), HostWorks = variable(Builder.getInt1Ty()));
    Dispatch.getTerminator()->setSuccessor(0, Header);
    enterLoopFrom(Dispatch);
    const InstalledCall Installed = installCallSite(*P.Device->Copy, *OnDevice, Dispatch);
    if (CallInst *Ran = Installed.Run) {
      at(Ran->getNextNode());
      Builder.CreateStore(Builder.CreateIsNotNull(Builder.CreateExtractValue(Ran, 0)), Launched);
    }

    BasicBlock *Resume = BasicBlock::Create(F.getContext(), "resume", &F);
    BasicBlock *Host = BasicBlock::Create(F.getContext(), "host", &F);
    Result.CpuPath = Host;
    Result.Launcher = OnDevice->Code;
    Result.OnlyLaunches = P.Device->Stages.stages().size() == 1;
    Installed.Resumes->getTerminator()->replaceSuccessorWith(Header, Resume);
    Header->replacePhiUsesWith(Installed.Resumes, Resume);
    Builder.SetInsertPoint(Resume);
    // Where a launch always finishes the loop, that keeps the start that Clang knows.
    const Draft &D = *P.Device->Copy;
    const bool MayLeaveSome = !D.RunsToEnd || D.LeavesLast || D.Path || P.Device->Stages.Checks.Hit;
    Value *HasRun = MayLeaveSome ? Builder.CreateLoad(Builder.getInt1Ty(), Launched)
                                 : static_cast<Value *>(Builder.getFalse());
    Builder.CreateCondBr(HasRun, Header, Host, unlikely());

    // A loop that was meant for a device may still find one in the loops inside it.
    Builder.SetInsertPoint(Host);
    Value *SkipsLanes = isChosen(Builder, Visit, abi::Place::Scalar);
    if (P.HasKernelsInside)
      SkipsLanes = Builder.CreateOr(SkipsLanes, isChosen(Builder, Visit, abi::Place::Device));
    Instruction *Branch =
        OnLanes ? Builder.CreateCondBr(SkipsLanes, Header, &Lanes) : Builder.CreateBr(&Lanes);
    if (OnLanes)
      enterLoopFrom(*Host);
    if (IsInStay) {
      at(Branch);
      Value *Stays = Link.mayStay(Builder);
      Builder.CreateStore(Stays, HostWorks);
      rarely(Stays, Branch, offsetof(abi::Calls, BeginHostWork));
    }
  }

  LoopPlans &P;
  Function &F;
  BasicBlock *Header, *Latch;
  const DebugLoc Location;
  const uint64_t Identity;
  const bool IsInStay;
  RuntimeLink &Link;
  IRBuilder<> Builder;
  SmallVector<BasicBlock *> Exits;
  std::optional<Runner> OnLanes, OnDevice;
  /// The draft whose guard asks the runtime, and its value for the visit.
  Draft *Asking = nullptr;
  Value *DraftVisit = nullptr;
  AllocaInst *Visit = nullptr, *HostWorks = nullptr;
  SmallVector<Value *> Initial;
};

} // namespace

void findInnerSites(ModulePlans &Plans) {
  for (auto &[F, InFunction] : Plans)
    for (LoopPlans &Outer : InFunction) {
      SetVector<Function *> Callees;
      auto AddCallees = [&](BasicBlock &Block) {
        for (Instruction &I : Block)
          if (auto *Call = dyn_cast<CallBase>(&I); Call && Call->getCalledFunction())
            Callees.insert(Call->getCalledFunction());
      };
      for_each(make_pointee_range(Outer.Source->blocks()), AddCallees);
      auto Note = [&](const LoopPlans &Inner) {
        Outer.HasSitesInside = true;
        Outer.HasKernelsInside |= Inner.Device != nullptr;
      };
      for (size_t Next = 0; Next < Callees.size(); ++Next) {
        for_each(*Callees[Next], AddCallees);
        if (const auto *Entry = Plans.find(Callees[Next]); Entry != Plans.end())
          for_each(Entry->second, Note);
      }
      for (const LoopPlans &Other : InFunction)
        if (&Other != &Outer && Outer.Source->contains(Other.Source))
          Note(Other);
    }
}

SmallVector<const Loop *> installSites(Function &F, MutableArrayRef<LoopPlans> Plans,
                                       const SmallPtrSetImpl<const BasicBlock *> &InStays,
                                       RuntimeLink &Link, std::vector<InstalledSite> &Installed) {
  uint64_t Identity =
      StructuralHash(F, /*DetailedHash=*/true) ^
      xxh3_64bits((F.getName() + F.getFnAttribute("target-features").getValueAsString()).str());
  SmallVector<const Loop *> Invalid;
  std::vector<std::unique_ptr<SiteInstaller>> Sites;
  for (LoopPlans &P : Plans) {
    auto Site = std::make_unique<SiteInstaller>(P, Identity++,
                                                InStays.contains(P.Source->getHeader()), Link);
    // Sites that share a tag only wait for each other.
    if (Site->emitRunners(1U << (Sites.size() % 32)))
      Sites.push_back(std::move(Site));
    else if (InStays.contains(P.Source->getHeader()))
      report_fatal_error("weft: internal error: a launcher is invalid; --weft-off avoids it");
    else
      Invalid.push_back(P.Source);
  }
  for (const auto &Site : Sites)
    Site->install();
  // Each goes in at the very start of an exit, so the visits of inner loops end first.
  for (const auto &Site : Sites) {
    Site->endVisits();
    Installed.push_back(std::move(Site->Result));
  }
  return Invalid;
}

} // namespace weft
