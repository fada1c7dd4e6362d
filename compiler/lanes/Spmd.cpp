#include "lanes/Spmd.h"

#include "analysis/Frequency.h"
#include "analysis/ScalarCost.h"
#include "lanes/Words.h"
#include "math/Libm.h"
#include "prepare/Calls.h"
#include "prepare/Scalars.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

namespace weft {
namespace {

/// How many iterations of `L` fill a short vector from a row that each lane walks along by itself.
unsigned rowChunkOf(const Loop &L, const Spmd &Lanes) {
  constexpr unsigned ChunkBytes = 16, MaxFactor = 4, MaxSize = 80;
  ScalarEvolution &SE = Lanes.Code.evolution();
  if (!L.isInnermost() || L.getNumBlocks() != 1 || L.getHeader()->size() > MaxSize ||
      Lanes.Order.bodyOf(&L).Diverges || isa<SCEVCouldNotCompute>(SE.getBackedgeTakenCount(&L)) ||
      profileOf(L).Trips < 2 * MaxFactor)
    return 1;
  unsigned Factor = 1;
  for (Instruction &I : *L.getHeader()) {
    const auto Group = Lanes.Groups.find(&I);
    if (Group == Lanes.Groups.end() || Group->second.How != AccessGroup::Kind::Rows ||
        Group->second.isStore())
      continue;
    const unsigned Bytes = Group->second.ElementBytes * Group->second.Members.size();
    const auto *Walk = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(getLoadStorePointerOperand(&I)));
    if (Walk && Walk->getLoop() == &L &&
        SE.getAbsExpr(Walk->getOperand(1), false) ==
            SE.getConstant(Walk->getOperand(1)->getType(), Bytes))
      Factor = std::max(Factor, std::min(ChunkBytes / Bytes, MaxFactor));
  }
  return Factor;
}

/// Unrolls such loops, so that their loads form rows which can be loaded whole and transposed.
bool unrollRowWalks(const Spmd &Lanes) {
  const Scratch &Code = Lanes.Code;
  SmallVector<std::pair<Loop *, unsigned>> Walks;
  for (Loop *L : Code.loops().getLoopsInPreorder())
    if (const unsigned Factor = rowChunkOf(*L, Lanes); Factor > 1)
      Walks.emplace_back(L, Factor);
  for (auto [L, Factor] : Walks) {
    const LoopProfile Before = profileOf(*L);
    UnrollLoopOptions Options{};
    Options.Count = Factor;
    Options.Runtime = Options.AllowExpensiveTripCount = true;
    Options.SCEVExpansionBudget = 16;
    Loop *Remainder = nullptr;
    if (UnrollLoop(L, Options, &Code.loops(), &Code.evolution(), &Code.dominators(),
                   &Code.get<AssumptionAnalysis>(), &Lanes.Target.Costs, nullptr,
                   /*PreserveLCSSA=*/true, &Remainder) != LoopUnrollResult::PartiallyUnrolled)
      continue;
    setProfile(*L, {Before.Trips / Factor});
    if (Remainder)
      setProfile(*Remainder, {Factor / 2.0});
  }
  return !Walks.empty();
}

/// Unrolls short inner loops of a constant length whole. Their neighbouring accesses then form
/// groups, and private arrays that they index become registers.
bool unrollShortLoops(const Scratch &Code) {
  constexpr unsigned MaxTrips = 16, MaxSize = 400, MaxTotal = 1200;
  for (Loop *L : Code.loops().getLoopsInPreorder()) {
    UnrollLoopOptions Options{};
    Options.Count = Code.evolution().getSmallConstantTripCount(L);
    const unsigned Size = Options.Count * instructionCount(*L);
    const bool Calls = any_of(L->blocks(), [](const BasicBlock *Block) {
      return any_of(*Block, [](const Instruction &I) {
        return isa<CallBase>(I) && !Machine::computesInline(cast<CallBase>(I));
      });
    });
    if (L->isInnermost() && Options.Count != 0 && Options.Count <= MaxTrips && Size <= MaxSize &&
        !Calls && hasUnrollTransformation(L) != TM_SuppressedByUser &&
        Code.function().getInstructionCount() + Size <= MaxTotal &&
        UnrollLoop(L, Options, &Code.loops(), &Code.evolution(), &Code.dominators(),
                   &Code.get<AssumptionAnalysis>(), &Code.get<TargetIRAnalysis>(), nullptr,
                   /*PreserveLCSSA=*/true) != LoopUnrollResult::Unmodified)
      return true;
  }
  return false;
}

void normalize(const Scratch &Code) {
  Code.tidy();
  // A lane never takes an edge to `unreachable`, and none may be left waiting there.
  for (BasicBlock &Block : Code.function())
    if (auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
        Branch && Branch->isConditional())
      for (unsigned Side = 0; Side < 2; ++Side)
        if (isa<UnreachableInst>(Branch->getSuccessor(Side)->getTerminator()) ||
            Branch->getSuccessor(0) == Branch->getSuccessor(1))
          Branch->setCondition(ConstantInt::getBool(Block.getContext(), Side == 1));
  Code.tidy();
  for (BasicBlock &Block : make_early_inc_range(Code.function()))
    MergeBlockIntoPredecessor(&Block);
  math::pairSinesWithCosines(Code.function());
  Code.canonicalizeLoops();
}

} // namespace

Spmd::Spmd(const Scratch &Code, ArrayRef<Shape> Parameters)
    : Code(Code), Parameters(Parameters), Target(Code.function(), Code.analyses()),
      Loops(Code.loops()), Values(Code.function(), Parameters, /*MayShare=*/true),
      Order(Code.function(), Loops, Values), Groups(groupAccesses(Code, Values, Order, Target)) {}

std::unique_ptr<Spmd> Spmd::of(const Scratch &Code, ArrayRef<Shape> Parameters) {
  normalize(Code);
  while (unrollShortLoops(Code))
    normalize(Code);
  splitIntoWords(Code.function());
  Code.changed();
  std::unique_ptr<Spmd> Lanes(new Spmd(Code, Parameters));
  if (unrollRowWalks(*Lanes)) {
    normalize(Code);
    Lanes.reset(new Spmd(Code, Parameters)); // NOLINT(*-make-unique): the constructor is private
  }
  for (const Instruction &I : instructions(Code.function()))
    if (const auto *Call = dyn_cast<CallBase>(&I); Call && !Lanes->Values.of(Call).isUniform())
      Lanes->analyseCallee(*Call);
  return Lanes;
}

void Spmd::analyseCallee(const CallBase &Call) {
  Function *Callee = Call.getCalledFunction();
  if (!Callee || !isClonable(*Callee, function(), Code.analyses()))
    return;
  const auto Arguments = map_to_vector(Call.args(), [&](const Value *V) {
    return Values.of(V).isUniform() ? Shape::uniform() : Shape::varying();
  });
  auto Known = find_if(Clones, [&](const Clone &C) {
    return C.Callee == Callee && equal(C.Lanes->Parameters, Arguments);
  });
  if (Known == Clones.end()) {
    auto Copy = std::make_unique<Scratch>(Callee->getFunctionType(), Callee->getName(), function(),
                                          Code.analyses());
    copyBody(*Callee, Copy->function());
    reduceToScalars(*Copy);
    std::unique_ptr<Spmd> Lanes = of(*Copy, Arguments);
    Known = Clones.insert(Clones.end(), {Callee, std::move(Copy), std::move(Lanes)});
  }
  CloneAt[&Call] = Known->Lanes.get();
}

} // namespace weft
