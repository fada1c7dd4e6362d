#include "prepare/Scouting.h"

#include "prepare/Scout.h"
#include "support/Expand.h"

#include "llvm/Transforms/Utils/LoopSimplify.h"

namespace weft {
namespace {

/// Replaces each branch that may leave the loop or lead to a `Troubled` block by the expectation
/// that it does not. Returns false if no way through the loop is left.
bool prune(Draft &D, ArrayRef<BasicBlock *> Troubled) {
  const Loop &L = D.loop();
  BasicBlock *Latch = L.getLoopLatch();
  if (!Latch || is_contained(Troubled, Latch))
    return false;
  SmallSetVector<BasicBlock *, 32> Kept;
  Kept.insert(Latch);
  for (size_t Next = 0; Next < Kept.size(); ++Next)
    for (BasicBlock *From : predecessors(Kept[Next]))
      if (Kept[Next] != L.getHeader() && !is_contained(Troubled, From))
        Kept.insert(From);
  if (!Kept.contains(L.getHeader()))
    return false;
  for (BasicBlock *Block : drop_begin(Kept)) {
    auto *Branch = cast<BranchInst>(Block->getTerminator());
    const unsigned Side = Kept.contains(Branch->getSuccessor(0)) ? 0 : 1;
    if (Branch->isUnconditional() || Kept.contains(Branch->getSuccessor(1 - Side)))
      continue;
    IRBuilder<> Builder(Branch);
    Value *Condition = Branch->getCondition();
    Itinerary::expect(Builder, Side == 0 ? Condition : Builder.CreateNot(Condition));
    Builder.CreateBr(Branch->getSuccessor(Side));
    Branch->getSuccessor(1 - Side)->removePredecessor(Block);
    Branch->eraseFromParent();
  }
  D.tidy();
  D.run(LoopSimplifyPass());
  return D.isStillLoop() && D.loop().isLoopSimplifyForm() &&
         D.loop().getExitingBlock() == D.loop().getLoopLatch();
}

/// Copies into the guard the steps and the bound that the loop loads anew in each iteration.
class LateHoister {
public:
  explicit LateHoister(Draft &D) : D(D), L(D.loop()) {}

  SmallVector<WeakVH> run() {
    SmallVector<Instruction *> Users{L.getLatchCmpInst()};
    for (PHINode &Phi : L.getHeader()->phis())
      if (auto *Next = dyn_cast<Instruction>(Phi.getIncomingValueForBlock(L.getLoopLatch()));
          Next && Phi.getType()->isIntOrPtrTy() && is_contained(Next->operands(), &Phi) &&
          !isa<PHINode>(Next))
        Users.push_back(Next);
    for (Instruction *User : Users)
      if (User && !D.isNested(*User))
        for (Use &Operand : User->operands())
          if (isSteady(Operand, 0))
            Operand = hoisted(Operand);
    D.changed();
    return Copies;
  }

private:
  bool isSteady(Value *V, unsigned Depth) {
    constexpr unsigned MaxDepth = 6;
    if (L.isLoopInvariant(V))
      return true;
    auto *I = cast<Instruction>(V);
    return Depth < MaxDepth && D.isCertain(*I) && I->getType()->isIntOrPtrTy() &&
           (isa<LoadInst>(I) || (!I->mayReadFromMemory() && isSafeToSpeculativelyExecute(I))) &&
           all_of(
               I->operands(),
               [&](Value *Part) {
                 return !isa<AllocaInst>(getUnderlyingObject(Part, 0)) && isSteady(Part, Depth + 1);
               });
  }

  Value *hoisted(Value *V) {
    if (L.isLoopInvariant(V))
      return V;
    Instruction *Copy = cast<Instruction>(V)->clone();
    for (Use &Operand : Copy->operands())
      Operand = hoisted(Operand);
    Copy->insertBefore(D.guardEnd()->getIterator());
    if (auto *Load = dyn_cast<LoadInst>(Copy))
      Draft::markUnchanging(*Load);
    Copies.emplace_back(Copy);
    return Copy;
  }

  Draft &D;
  const Loop &L;
  SmallVector<WeakVH> Copies;
};

/// Leaves lanes one uniform pointer to advance in inner loops, in place of a vector of pointers.
void rebuildAddresses(const Itinerary &Route) {
  ScalarEvolution &SE = Route.D.evolution();
  const Loop &L = Route.D.loop();
  Type *Wide = Type::getInt64Ty(SE.getContext());
  const SCEV *Iteration =
      SE.getAddRecExpr(SE.getZero(Wide), SE.getOne(Wide), &L, SCEV::FlagAnyWrap);
  for (const auto &[Access, Address] : Route.Addresses)
    if (!Address.StepForm->isZero()) {
      Value *Number = emitAffine(SE, Iteration, L, Access);
      IRBuilder<> Builder(Access);
      Access->setOperand(
          isa<StoreInst>(Access) ? 1 : 0,
          Builder.CreatePtrAdd(Address.Start, Builder.CreateMul(Number, Address.Step)));
    }
}

bool finishScouting(Draft &D, const Itinerary &Route, ArrayRef<WeakVH> Hoisted) {
  ScalarEvolution &SE = D.evolution();
  const SCEV *BackEdges = SE.getBackedgeTakenCount(&D.loop());
  constexpr size_t TrackBudget = 64;
  if (!canExpand(SE, BackEdges) || SE.getTypeSizeInBits(BackEdges->getType()) > 64 ||
      D.loop().isInnermost() || Route.Tracks.size() > TrackBudget || !Route.isOfUse())
    return false;
  IRBuilder<> Builder(D.guardEnd());
  Value *Last = expandAt(SE, SE.getNoopOrZeroExtend(BackEdges, Builder.getInt64Ty()), D.guardEnd());
  SmallVector<Instruction *> Late;
  for (Value *V : Hoisted)
    if (isa_and_nonnull<LoadInst>(V))
      Late.push_back(cast<Instruction>(V));
  Instruction *Passes = sendScout(Route, Last, Late);
  if (!Passes)
    return false;
  for (const Itinerary::Track &T : reverse(Route.Tracks))
    if (T.Writes && !isa<Constant>(T.Step))
      D.RecordSize = T.Step;
  rebuildAddresses(Route);
  for (Instruction *I : D.body())
    if (Itinerary::isExpectation(*I))
      I->eraseFromParent();
  D.require(Passes, Passes->getNextNode());
  D.tidy();
  // The scout has also shown that no store changes what the guard has loaded.
  D.RestsOnDoubt = D.PathIsDoubtful = false;
  return true;
}

} // namespace

bool mayRepayScout(const Loop &L, ScalarEvolution &SE) {
  return any_of(L.getLoopsInPreorder(), [&](const Loop *Inner) {
    return Inner != &L && any_of(Inner->getHeader()->phis(), [&](PHINode &Phi) {
             return Phi.getType()->isFloatingPointTy() ||
                    (Phi.getType()->isIntegerTy() && !isa<SCEVAddRecExpr>(SE.getSCEV(&Phi)));
           });
  });
}

Obstacle scoutAhead(Draft &D) {
  constexpr unsigned RoundBudget = 16;
  SmallVector<BasicBlock *> Troubled;
  SmallVector<WeakVH> Hoisted;
  for (unsigned Round = 0; Round < RoundBudget && prune(D, Troubled); ++Round) {
    if (Round == 0)
      Hoisted = LateHoister(D).run();
    const Itinerary Route(D);
    if (Route.LosesStore)
      break;

    Troubled.assign(Route.Troubled.begin(), Route.Troubled.end());
    if (!Troubled.empty())
      continue;
    if (finishScouting(D, Route, Hoisted))
      return std::nullopt;
    break;
  }
  return Refusal{"Dependence", "its iterations differ too much for one to speak for all"};
}

bool storesToFixedAddress(const Draft &D) {
  Aliasing Aliases(D);
  return any_of(D.body(), [&](Instruction *I) {
    return any_of(accessesOf(*I), [&](const Access &A) {
      return A.Writes && !Aliases.isPrivate(A) && D.loop().isLoopInvariant(A.Pointer);
    });
  });
}

} // namespace weft
