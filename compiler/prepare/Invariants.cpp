// Clang reloads a shared variable or a loop bound after each store that might alias it, which
// hides trip counts and addresses from analysis. Here such loads move into the guard.
//
// The guard may touch only memory that the original certainly touches. A load qualifies if its
// address is known to be valid, or if the first iteration runs it. "The first iteration runs it,
// with this address" stops being certain once it rests on a value that was hoisted past a store
// which might change it; such values are called doubtful below.

#include "prepare/Invariants.h"

#include "analysis/Aliasing.h"
#include "analysis/OpenMP.h"
#include "analysis/Readable.h"

#include "llvm/Transforms/Utils/LoopSimplify.h"

namespace weft {
namespace {

class Hoister {
public:
  Hoister(Draft &D, bool Speculate) : D(D), Speculate(Speculate) {}

  void run() {
    while (D.isStillLoop()) {
      hoistValues();
      D.tidy();
      D.run(LoopSimplifyPass());
      if (!D.isStillLoop())
        return;
      D.RestsOnDoubt = PathIsDoubtful || !Doubtful.empty();
      D.PathIsDoubtful = PathIsDoubtful;
      if (!foldBranch() && !foldReloadedPhi())
        return;
      D.tidy();
      D.run(LoopSimplifyPass());
    }
  }

private:
  enum class Threat : uint8_t { None, Later, Earlier, Certain };

  void hoistValues() {
    const SmallVector<Instruction *> Body = D.body();
    Writes.clear();
    Synchronizes = synchronizes(Body);
    for (Instruction *I : Body)
      copy_if(accessesOf(*I), std::back_inserter(Writes), [](const Access &A) { return A.Writes; });
    Aliasing Aliases(D);
    for (Instruction *I : Body) {
      if (isa<PHINode>(I) || I->isTerminator() || !D.loop().hasLoopInvariantOperands(I))
        continue;
      if (auto *Load = dyn_cast<LoadInst>(I))
        hoistLoad(*Load, Aliases);
      else if (isSafeToSpeculativelyExecute(I) ||
               (isa<CallInst>(I) && isTeamQuery(*cast<CallInst>(I))) ||
               (I->isIntDivRem() && runsCertainly(*I)))
        hoist(*I);
    }
  }

  void hoist(Instruction &I) {
    if (usesDoubtful(I))
      Doubtful.insert(&I);
    // Equal values must become one, or the analysis could not see that they are equal.
    for (WeakVH &Handle : Hoisted)
      if (auto *Earlier = cast_or_null<Instruction>(Handle);
          Earlier && Earlier->isIdenticalTo(&I) && !isa<FreezeInst>(I)) {
        I.replaceAllUsesWith(Earlier);
        return;
      }
    I.dropUBImplyingAttrsAndUnknownMetadata(
        {LLVMContext::MD_tbaa, LLVMContext::MD_alias_scope, LLVMContext::MD_noalias});
    I.moveBefore(D.guardEnd()->getIterator());
    Hoisted.emplace_back(&I);
  }

  void hoistLoad(LoadInst &Load, Aliasing &Aliases) {
    if (!Load.isSimple() || Load.use_empty())
      return;
    const Access Read = accessesOf(Load).front();
    const Threat Worst = threatTo(Read, Aliases);
    if (Worst == Threat::Certain || Aliases.mayBePrivate(Read) ||
        (Worst != Threat::None && !(Speculate && Load.getType()->isIntOrPtrTy())))
      return;
    LoadInst *Twin = hoistedTwin(Load);
    if (!Twin && !runsCertainly(Load) &&
        !isAlwaysReadable(D, *Read.Pointer, cast<ConstantInt>(Read.Size)->getZExtValue()))
      return;
    if (Twin) {
      // Each of the two had its own reasons not to alias a store; keep what they share.
      Twin->setAAMetadata(Twin->getAAMetadata().merge(Load.getAAMetadata()));
      Load.replaceAllUsesWith(Twin);
    } else {
      hoist(Load);
    }
    LoadInst &Result = Twin ? *Twin : Load;
    if (Worst != Threat::None)
      Draft::markUnchanging(Result);
    if (Worst == Threat::Earlier)
      Doubtful.insert(&Result);
  }

  LoadInst *hoistedTwin(const LoadInst &Load) {
    for (WeakVH &Handle : Hoisted)
      if (auto *Earlier = dyn_cast_or_null<LoadInst>(Handle);
          Earlier && Earlier->getPointerOperand() == Load.getPointerOperand() &&
          Earlier->getType() == Load.getType())
        return Earlier;
    return nullptr;
  }

  Threat threatTo(const Access &Read, Aliasing &Aliases) {
    ScalarEvolution &SE = D.evolution();
    // Another thread may change any shared variable between two critical sections.
    if (Synchronizes && !isOwnOrReadOnly(Read, Aliases))
      return Threat::Certain;
    Threat Worst = Threat::None;
    for (const Access &Write : Writes) {
      if (!Aliases.mayOverlap(Read, Write))
        continue;
      if (!Write.Size)
        return Threat::Certain;
      const auto *Size = dyn_cast<ConstantInt>(Write.Size);
      const std::optional<APInt> Offset =
          SE.computeConstantDifference(SE.getSCEV(Write.Pointer), SE.getSCEV(Read.Pointer));
      if (Offset && Size) {
        if (Offset->slt(cast<ConstantInt>(Read.Size)->getSExtValue()) &&
            Offset->sgt(-Size->getSExtValue()))
          return Threat::Certain;
        continue;
      }
      Worst = std::max(Worst, mayPrecede(*Write.I, *Read.I) ? Threat::Earlier : Threat::Later);
    }
    return Worst;
  }

  static bool isOwnOrReadOnly(const Access &Read, Aliasing &Aliases) {
    return all_of(Aliases.objectsOf(Read.Pointer), [](const Value *Object) {
      const auto *Capture = dyn_cast<Argument>(Object);
      const bool IsShared =
          Capture ? !Capture->onlyReadsMemory() : any_of(Object->users(), [](const User *U) {
            const auto *Call = dyn_cast<CallBase>(U);
            return Call && Call->getFunctionType()->isVarArg();
          });
      return isKnownOnlyToOpenMP(*Object) && !IsShared;
    });
  }

  /// Whether the first iteration may run `Write` before some run of `Read`.
  bool mayPrecede(const Instruction &Write, const Instruction &Read) {
    const Loop *Around = D.loops().getLoopFor(Read.getParent());
    while (Around->getLoopDepth() > 2)
      Around = Around->getParentLoop();
    return !D.dominators().dominates(&Read, &Write) ||
           (Around != &D.loop() && Around->contains(&Write));
  }

  [[nodiscard]] bool usesDoubtful(const Instruction &I) const {
    return any_of(I.operands(), [&](Value *V) { return Doubtful.contains(V); });
  }

  bool runsCertainly(const Instruction &I) {
    return !PathIsDoubtful && !usesDoubtful(I) && isReachedInFirstIteration(D, I);
  }

  static Value *withoutAdjustments(Value *V) {
    while (isa<CastInst, FreezeInst>(V) ||
           (isa<BinaryOperator>(V) && isa<Constant>(cast<User>(V)->getOperand(1))))
      V = cast<User>(V)->getOperand(0);
    return V;
  }

  /// Whether `Test` compares a value that also bounds the loop that `Block` leads into.
  bool guardsInnerLoop(const ICmpInst &Test, BasicBlock *Block) {
    while (Block && !D.loops().isLoopHeader(Block))
      Block = Block->getSingleSuccessor();
    if (!Block || Block == D.loop().getHeader())
      return false;
    SmallVector<BasicBlock *> Exiting;
    D.loops().getLoopFor(Block)->getExitingBlocks(Exiting);
    SmallSetVector<Value *, 16> Bounds;
    for (BasicBlock *End : Exiting)
      if (auto *Branch = dyn_cast<BranchInst>(End->getTerminator()))
        Bounds.insert(Branch->getCondition());
    constexpr unsigned Budget = 24;
    for (unsigned Next = 0; Next < Bounds.size() && Next < Budget; ++Next) {
      for (Value *Operand : Test.operands())
        if (!isa<Constant>(Operand) && isSameVariable(withoutAdjustments(Operand), Bounds[Next]))
          return true;
      if (auto *I = dyn_cast<Instruction>(Bounds[Next]); I && !isa<LoadInst>(I))
        Bounds.insert(I->value_op_begin(), I->value_op_end());
    }
    return false;
  }

  static bool isSameVariable(const Value *A, const Value *B) {
    return A == B || (isa<LoadInst>(A) && isa<LoadInst>(B) &&
                      getLoadStorePointerOperand(A) == getLoadStorePointerOperand(B));
  }

  /// Assumes of one unchanging test that it stays in the loop, or that it enters an inner loop.
  bool foldBranch() {
    const Loop &L = D.loop();
    for (Instruction *I : D.body()) {
      auto *Branch = dyn_cast<BranchInst>(I);
      if (!Branch || !Branch->isConditional() || !L.isLoopInvariant(Branch->getCondition()))
        continue;
      Value *Condition = Branch->getCondition();
      auto IsExpected = [&](unsigned Side) {
        const auto *Test = dyn_cast<ICmpInst>(Condition);
        return L.contains(Branch->getSuccessor(Side)) &&
               (!L.contains(Branch->getSuccessor(1 - Side)) ||
                (Test && guardsInnerLoop(*Test, Branch->getSuccessor(Side))));
      };
      if (IsExpected(0) == IsExpected(1))
        continue;
      const bool Taken = IsExpected(0);
      PathIsDoubtful |= Doubtful.contains(Condition);
      IRBuilder<> Builder(D.guardEnd());
      Condition->replaceUsesWithIf(Builder.getInt1(Taken), [&](const Use &U) {
        return U.getUser() == Branch ||
               (!isa<PHINode>(U.getUser()) && L.contains(cast<Instruction>(U.getUser())));
      });
      D.require(Taken ? Condition : Builder.CreateNot(Condition));
      return true;
    }
    return false;
  }

  /// A variable that is read before the loop and again after each store shows as phis of the two
  /// reads. Once the second is hoisted, the guard can check that they agree.
  bool foldReloadedPhi() {
    const Loop &L = D.loop();
    for (Instruction *I : D.body()) {
      if (!isa<PHINode>(I) || !I->getType()->isIntOrPtrTy())
        continue;
      SmallSetVector<Value *, 8> Web;
      SmallVector<Value *, 2> Leaves;
      Web.insert(I);
      for (unsigned Next = 0; Next < Web.size(); ++Next)
        if (auto *Phi = dyn_cast<PHINode>(Web[Next]); Phi && L.contains(Phi))
          Web.insert(Phi->value_op_begin(), Phi->value_op_end());
        else
          Leaves.push_back(Web[Next]);
      auto IsReload = [&](Value *V) {
        return isa<LoadInst>(withoutAdjustments(V)) || EqualToReload.contains(V);
      };
      auto IsFromBefore = [](Value *V) { return isa<Argument>(withoutAdjustments(V)); };
      constexpr unsigned MaxLeaves = 4;
      if (Leaves.size() > MaxLeaves || none_of(Leaves, IsReload) || none_of(Leaves, IsFromBefore) ||
          !all_of(Leaves, [&](Value *V) {
            return L.isLoopInvariant(V) && (IsReload(V) || IsFromBefore(V));
          }))
        continue;
      // The value from before the loop is one that no store can have made doubtful.
      Value *First = *find_if(Leaves, IsFromBefore);
      EqualToReload.insert(First);
      bool OnlyAtHeader = true;
      for (Value *Member : Web)
        if (!is_contained(Leaves, Member)) {
          OnlyAtHeader &= cast<PHINode>(Member)->getParent() == L.getHeader();
          Member->replaceAllUsesWith(First);
        }
      IRBuilder<> Builder(D.guardEnd());
      Value *Agree = Builder.getTrue();
      for (Value *Leaf : Leaves) {
        Agree = Builder.CreateAnd(Builder.CreateICmpEQ(Leaf, First), Agree);
        PathIsDoubtful |= !OnlyAtHeader && Doubtful.contains(Leaf);
      }
      D.require(Agree);
      return true;
    }
    return false;
  }

  Draft &D;
  const bool Speculate;
  SmallVector<Access> Writes;
  bool Synchronizes = false;
  SmallVector<WeakVH> Hoisted;
  SmallPtrSet<const Value *, 8> Doubtful, EqualToReload;
  bool PathIsDoubtful = false;
};

} // namespace

void hoistInvariants(Draft &D, bool Speculate) { Hoister(D, Speculate).run(); }

} // namespace weft
