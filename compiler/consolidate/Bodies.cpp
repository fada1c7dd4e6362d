#include "consolidate/Bodies.h"

#include "consolidate/Copy.h"
#include "consolidate/Kernels.h"
#include "support/Symbols.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/Support/NVPTXAddrSpace.h"

namespace weft::consolidate {
namespace {

bool containsAny(StringRef Name, std::initializer_list<StringRef> Parts) {
  return any_of(Parts, [&](StringRef Part) { return Name.contains(Part); });
}

// Each list has the names in NVIDIA's headers and those in Weft's.

bool makesStream(const Value &V) {
  return startsWithAny(calleeOf(V), {"__cudaCDP2StreamCreate", "weft_cuda_create_stream"});
}

bool destroysStream(const Value &V) {
  return startsWithAny(calleeOf(V), {"__cudaCDP2StreamDestroy", "weft_cuda_destroy_stream"});
}

bool onlyAsksRuntime(StringRef Name) {
  return startsWithAny(Name,
                       {"__cudaCDP2GetLastError", "__cudaCDP2PeekAtLastError", "__cudaCDP2GetError",
                        "__cudaCDP2GetDevice", "__cudaCDP2DeviceGet", "__weft_last_error",
                        "weft_cuda_error_", "weft_cuda_attribute", "weft_cuda_limit",
                        "weft_cuda_clock", "__assertfail", "weft_cuda_assert"});
}

bool isOutsideStreams(StringRef Name) {
  return is_contained({"vprintf", "malloc", "free", "__cudaCDP2Malloc", "__cudaCDP2Free",
                       "weft_cuda_allocate", "weft_cuda_free"},
                      Name);
}

bool isCollective(const Instruction &I) {
  const StringRef Name = calleeOf(I);
  return startsWithAny(Name, {"__weft_shuffle", "__weft_ballot", "__weft_sync_warp"}) ||
         (isa<IntrinsicInst>(I) && cast<IntrinsicInst>(I).getCalledFunction()->isConvergent());
}

bool isSharedVariable(const Value &V) {
  return isa<GlobalVariable>(V) &&
         cast<GlobalVariable>(V).getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED;
}

bool staysInBlock(const Value *Pointer) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Pointer, Objects, nullptr, /*MaxLookup=*/0);
  return all_of(Objects, [](const Value *Each) {
    return isa<AllocaInst>(Each) || isSharedVariable(*Each) ||
           calleeOf(*Each) == "__weft_last_error" ||
           (isa<Instruction>(Each) && asksForBuffer(*cast<Instruction>(Each)));
  });
}

bool holdsPrivateStream(const Value &Variable) {
  return isa<AllocaInst>(Variable) && all_of(Variable.users(), [](const User *Access) {
           if (!isa<LoadInst>(Access))
             return makesStream(*Access) || isa<LifetimeIntrinsic>(Access);
           return all_of(Access->users(), [](const User *Taker) {
             return destroysStream(*Taker) || isLaunch(*cast<Instruction>(Taker));
           });
         });
}

Stream streamOf(Value *Handle) {
  using namespace PatternMatch;
  if (const auto *Load = dyn_cast<LoadInst>(Handle))
    return holdsPrivateStream(*Load->getPointerOperand()) ? Stream::Private : Stream::Unknown;
  if (isa<ConstantPointerNull>(Handle))
    return Stream::Null;
  // The second is cudaStreamPerThread.
  constexpr std::array Named = {Stream::Unknown, Stream::Unknown, Stream::Null, Stream::Tail,
                                Stream::FireAndForget};
  uint64_t Number = 0;
  return match(Handle, m_IntToPtr(m_ConstantInt(Number))) && Number < Named.size()
             ? Named[Number]
             : Stream::Unknown;
}

/// A way that ends in a failed assertion does not count.
bool forks(const BasicBlock &Block) {
  return count_if(successors(&Block), [](const BasicBlock *Next) {
           return !isa<UnreachableInst>(Next->getTerminator());
         }) > 1;
}

/// Whether all threads of a block certainly have the same value.
bool isUniform(const Value &V, const DominatorTree &Dominators, const LoopInfo &Loops,
               SmallPtrSetImpl<const Value *> &Seen) {
  const auto *I = dyn_cast<Instruction>(&V);
  if (!I || !Seen.insert(I).second)
    return true;
  if (const std::optional<unsigned> Index = indexReadBy(*I))
    return *Index >= cuda::BlockIndex;
  auto IsUniform = [&](const Value *Other) { return isUniform(*Other, Dominators, Loops, Seen); };
  if (const auto *Phi = dyn_cast<PHINode>(I)) {
    if (Phi->getNumIncomingValues() != 2 || !Loops.isLoopHeader(Phi->getParent()))
      return false;
    // Threads that leave the loop in different rounds take different values with them.
    const Loop &Around = *Loops.getLoopFor(Phi->getParent());
    if (any_of(Around.blocks(), [&](const BasicBlock *Block) {
          return Around.isLoopExiting(Block) && forks(*Block) &&
                 !(Dominators.dominates(Block, Around.getLoopLatch()) &&
                   IsUniform(Block->getTerminator()));
        }))
      return false;
  } else if (isa<CallBase, AllocaInst>(I) || I->mayWriteToMemory()) {
    return false;
  }
  return all_of(I->operands(), IsUniform);
}

/// Whether some threads may return while others go on to a collective. A GPU lets that pass only
/// if they exit at once.
bool returnsBeforeCollective(Function &Code) {
  const DominatorTree Dominators(Code);
  const LoopInfo Loops(Dominators);
  const PostDominatorTree After(Code);
  auto OnlyReturns = [](const BasicBlock *Block) {
    return !Block || all_of(*Block, IsaPred<ReturnInst, LifetimeIntrinsic>);
  };
  return any_of(Code, [&](BasicBlock &Block) {
    SmallPtrSet<const Value *, 16> Seen;
    return forks(Block) && OnlyReturns(After[&Block]->getIDom()->getBlock()) &&
           !isUniform(*Block.getTerminator(), Dominators, Loops, Seen) &&
           any_of(successors(&Block), [](BasicBlock *Next) {
             return any_of(depth_first(Next),
                           [](const BasicBlock *Later) { return any_of(*Later, isCollective); });
           });
  });
}

class Student {
public:
  explicit Student(Body &Found) : Found(Found) {}

  void study() {
    for (Instruction &I : instructions(*Found.Code)) {
      for (const Value *Operand : I.operands())
        countShared(*Operand);
      if (auto *Call = dyn_cast<CallBase>(&I))
        visitCall(*Call);
      else
        visitAccess(I);
    }
  }

private:
  static void blame(std::string &Reason, const Twine &What) {
    if (Reason.empty())
      Reason = What.str();
  }

  void countShared(const Value &V) {
    if (isa<ConstantExpr>(V))
      for (const Value *Operand : cast<ConstantExpr>(V).operands())
        countShared(*Operand);
    if (!isSharedVariable(V) || !Counted.insert(&V).second)
      return;
    const auto &Variable = cast<GlobalVariable>(V);
    Found.StaticSharedBytes += Variable.getDataLayout().getTypeAllocSize(Variable.getValueType()) +
                               Variable.getAlign().valueOrOne().value();
  }

  void assumeAnyEffect() {
    Found.Listens = true;
    Found.OnlyAccumulates = false;
  }

  void visitAccess(const Instruction &I) {
    if (isa<AtomicRMWInst>(I) && I.use_empty())
      return;
    if (I.isAtomic() || I.isVolatile())
      assumeAnyEffect();
    else if (const auto *Store = dyn_cast<StoreInst>(&I))
      Found.OnlyAccumulates &= staysInBlock(Store->getPointerOperand());
  }

  void visitCall(CallBase &Call) {
    Function *Callee = Call.getCalledFunction();
    if (const auto *Assembly = dyn_cast<InlineAsm>(Call.getCalledOperand())) {
      if (Assembly->hasSideEffects() || Assembly->getAsmString().contains('%') ||
          !Call.onlyReadsMemory())
        blame(Found.WhyNotMerged, "has inline PTX");
    } else if (!Callee) {
      blame(Found.WhyNotMerged, "calls a function through a pointer");
    } else if (isLaunch(Call)) {
      visitLaunch(Call);
    } else if (Callee->isIntrinsic() || isCollective(Call)) {
      visitIntrinsic(Call, Callee->getName());
    } else if (!asksForBuffer(Call)) {
      visitCallee(Call, *Callee);
    }
  }

  void visitLaunch(CallBase &Call) {
    Found.CallsRuntime = true;
    Found.Launches.push_back(
        {&Call, dyn_cast<Function>(Call.getArgOperand(ChildOperand)->stripPointerCasts()),
         streamOf(Call.getArgOperand(StreamOperand))});
    if (Found.Launches.back().In == Stream::Unknown)
      blame(Found.WhyNotGathering, "launches into a stream that other threads may share");
    const auto *Room = dyn_cast<CallBase>(Call.getArgOperand(Buffer));
    if (!Room || !asksForBuffer(*Room) || !isa<ConstantInt>(Room->getArgOperand(1)) ||
        count_if(Room->users(), [](const User *U) { return isLaunch(*cast<Instruction>(U)); }) > 1)
      blame(Found.WhyNotGathering, "handles a launch's parameter buffer by itself");
  }

  void visitIntrinsic(const CallBase &Call, StringRef Name) {
    if (StringRef Register = Name;
        containsAny(Name, {"cluster", "nvvm.exit", "griddepcontrol"}) ||
        (Register.consume_front(cuda::RegisterPrefix) && !indexReadBy(Call) &&
         !startsWithAny(Register, {"lane", "warpsize", "clock", "globaltimer", "smid", "nsmid"}))) {
      blame(Found.WhyNotMerged, "uses `" + Name + "`");
    } else if (isCollective(Call)) {
      Found.HasCollectives = Found.Listens = true;
    } else if (const auto *Fill = dyn_cast<MemIntrinsic>(&Call)) {
      Found.OnlyAccumulates &= staysInBlock(Fill->getDest());
    } else if (!Call.onlyReadsMemory() && !isAssumeLikeIntrinsic(&Call) && !Call.doesNotReturn()) {
      assumeAnyEffect();
    }
  }

  void visitCallee(const CallBase &Call, Function &Callee) {
    const StringRef Name = Callee.getName();
    LibFunc Which{};
    if (isOutsideStreams(Name)) {
      Found.CallsRuntime = true;
      Found.OnlyAccumulates = false;
    } else if (onlyAsksRuntime(Name) || makesStream(Call) || destroysStream(Call)) {
      Found.CallsRuntime = true;
    } else if (isLibdevice(Callee) || Name == "__nvvm_reflect" ||
               (Callee.isDeclaration() && Library.getLibFunc(Name, Which))) {
      Found.OnlyAccumulates &= all_of(Call.args(), [](const Value *Each) {
        return !Each->getType()->isPointerTy() || staysInBlock(Each);
      });
    } else if (!Callee.isDeclaration() && !Callee.isInterposable()) {
      // It could read the merged grid's indices, or need more registers than a large block has.
      blame(Found.WhyNotMerged,
            "calls `" + cuda::sourceNameOf(Callee) + "`, which cannot be inlined");
    } else if (startsWithAny(Name, {"__cudaCDP2", "weft_cuda_"})) {
      Found.CallsRuntime = true;
      assumeAnyEffect();
      blame(Found.WhyNotGathering, "has events, copies or other work in its streams");
    } else {
      blame(Found.WhyNotMerged,
            "calls `" + cuda::sourceNameOf(Callee) + "`, which another file may define");
    }
  }

  Body &Found;
  SmallPtrSet<const Value *, 16> Counted;
  const TargetLibraryInfoImpl Library{Found.Kernel->getParent()->getTargetTriple()};
};

} // namespace

std::optional<unsigned> indexReadBy(const Instruction &I) {
  const std::optional<unsigned> Index = cuda::indexNamed(calleeOf(I));
  return Index == cuda::LaneIndex ? std::nullopt : Index;
}

Body studyKernel(Function &Kernel) {
  Body Found;
  Found.Kernel = &Kernel;
  Found.Code = &flatCopyOf(Kernel);
  for (const cuda::abi::Parameter &Each : cuda::parametersOf(Kernel))
    Found.ArgumentBytes = Each.Offset + Each.Bytes;
  Student(Found).study();
  if (Found.WhyNotGathering.empty() && Found.HasCollectives && returnsBeforeCollective(*Found.Code))
    Found.WhyNotGathering = "may have threads that return before a barrier or a warp operation";
  return Found;
}

} // namespace weft::consolidate
