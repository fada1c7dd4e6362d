#include "select/Tiling.h"

#include "analysis/ScalarCost.h"
#include "lanes/Polish.h"
#include "plan/Guard.h"
#include "reshape/Flatten.h"
#include "reshape/Jam.h"
#include "select/Install.h"
#include "support/LoopHints.h"

#include "llvm/IR/Verifier.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Scalar/DeadStoreElimination.h"

namespace weft {
namespace {

/// Four iterations of a small nest, and two of a larger one, whose values would not fit in the
/// registers. One if the nest is no candidate at all.
unsigned factorFor(const Loop &L) {
  constexpr unsigned MaxDepth = 3, MaxSize = 200, SmallBody = 32, MaxBody = 64;
  unsigned Size = 0;
  unsigned Body = 0;
  for (const Loop *Each : L.getLoopsInPreorder()) {
    const unsigned Own = instructionCount(*Each);
    if (Each->getLoopDepth() > L.getLoopDepth() + MaxDepth || directivesOf(*Each).Disabled)
      return 1;
    Size = std::max(Size, Own);
    Body = std::max(Body, Each->isInnermost() ? Own : 0);
  }
  if (L.isInnermost() || Size > MaxSize || Body > MaxBody)
    return 1;
  return Body <= SmallBody ? 4 : 2;
}

/// Calls `Tile` for each whole group of iterations.
bool emitLoopOverTiles(const Draft &D, const Scratch &Tile, Tiling &T) {
  IRBuilder<> Builder(D.function().getContext());
  T.Code = std::make_unique<Scratch>(
      FunctionType::get(StructType::get(Builder.getInt64Ty()),
                        Tile.function().getFunctionType()->params(), false),
      D.Where.Header->getParent()->getName() + ".weft.tiles", D.function(), D.analyses());
  Function &F = T.Code->function();
  F.addFnAttr(Attribute::NoInline);
  BasicBlock *Entry = BasicBlock::Create(F.getContext(), "entry", &F);
  BasicBlock *Round = BasicBlock::Create(F.getContext(), "tile", &F);
  BasicBlock *Finish = BasicBlock::Create(F.getContext(), "finish", &F);
  Builder.SetInsertPoint(Entry);
  Builder.SetCurrentDebugLocation(giveDebugScope(F, D.Source));
  Value *End = Builder.CreateAnd(F.getArg(0), -uint64_t{T.Factor});
  Builder.CreateBr(Round);
  Builder.SetInsertPoint(Round);
  PHINode *First = Builder.CreatePHI(Builder.getInt64Ty(), 2);
  SmallVector<Value *> Arguments(make_pointer_range(F.args()));
  Arguments.front() = First;
  CallInst *Call = Builder.CreateCall(&Tile.function(), Arguments);
  Value *Next = Builder.CreateAdd(First, Builder.getInt64(T.Factor), "", true, true);
  First->addIncoming(Builder.getInt64(0), Entry);
  First->addIncoming(Next, Round);
  markFinished(*Builder.CreateCondBr(Builder.CreateICmpEQ(Next, End), Finish, Round));
  Builder.SetInsertPoint(Finish);
  Builder.CreateAggregateRet(&End, 1);
  for (BasicBlock &Block : Tile.function())
    withdrawVectorizeHints(*Block.getTerminator());
  return inlineCall(*Call) && !verifyFunction(F);
}

/// Plans the loops inside the tiles, and returns the cycles for one iteration of the draft's loop.
std::optional<double> planInside(Tiling &T, const Options &Choices) {
  const Scratch &Code = *T.Code;
  polish(Code);
  Code.run(DSEPass());
  Code.canonicalizeLoops();
  if (Code.loops().getTopLevelLoops().size() != 1)
    return std::nullopt;
  Loop &Tiles = **Code.loops().begin();
  Profiles Known;
  T.Inside = selectPlansInside(Tiles, Choices, Code.analyses(), Known);
  for (const Loop *L : Tiles.getLoopsInPreorder()) {
    LoopProfile Profile = Known.lookup(L->getHeader());
    Profile.Trips = estimateTrips(*L, Code.evolution(), LoopProfile::UnknownTrips);
    setProfile(*L, Profile);
  }
  return scalarCost(Code.function(), Code.loops(), &Tiles, InnerLoops::AtBest) / T.Factor;
}

std::string describe(const Tiling &T, const Evidence &Why) {
  std::string Text;
  if (!T.Inside.empty())
    Text = formatv(", each on {0} lanes", T.Inside.front().Lanes->OnLanes.Width);
  for (const std::string &Clause : Why.describe())
    Text += "; " + Clause;
  return Text;
}

std::unique_ptr<Candidate> planDraft(std::unique_ptr<Draft> Copy, unsigned Factor,
                                     const Options &Choices) {
  auto C = std::make_unique<Candidate>();
  Draft &D = *(C->Copy = std::move(Copy));
  C->Cycles = scalarCost(D.function(), D.loops(), &D.loop(), InnerLoops::ByClang);
  const double AtBest = scalarCost(D.function(), D.loops(), &D.loop(), InnerLoops::AtBest);
  flattenShortBranches(D);
  D.canonicalizeLoops();
  const Flow Order(D);
  const Dependences Memory(D, Order, Pace::AnyOrder);
  const std::optional<Jam> Jammed = Jam::of(D, Memory);
  if (!Jammed || !Jammed->savesAccesses())
    return nullptr;
  Evidence Why;
  Why.Guarded = Jammed->Guarded;
  std::vector<Condition> Tests = guardTests(D, Memory, Why);
  if (screenTests(Tests.size()))
    return nullptr;

  Tiling &T = *(C->Tiles = std::make_shared<Tiling>());
  C->OnLanes.MinCount = T.Factor = Factor;
  if (!emitLoopOverTiles(D, *Jammed->emit(Factor, T.Inputs), T))
    return nullptr;
  const std::optional<double> Cost = planInside(T, Choices);
  if (!Cost)
    return nullptr;
  C->OnLanes.Cost = C->OnLanes.CostIfShort = C->OnLanes.CostIfInner = *Cost;
  C->Gain = C->Cycles / *Cost;
  C->GainOverInner = AtBest / *Cost;
  C->IsDoubtful = true;
  C->Description = describe(T, Why);
  constexpr uint64_t ShortestRow = 4;
  if (!Choices.Force)
    if (const std::optional<Condition> Test = enoughWorkTest(D, Factor, ShortestRow))
      Tests.push_back(*Test);
  installGuard(D, Tests, Memory.Ranges.limits(), {Factor, INT64_MAX}, /*NeedsTeam=*/false);
  return D.AlwaysDeclines ? nullptr : std::move(C);
}

} // namespace

std::unique_ptr<Candidate> planTiles(Loop &L, const Profiles &Inner, const Options &Choices,
                                     FunctionAnalysisManager &Analyses) {
  std::unique_ptr<Candidate> Result;
  if (const unsigned Factor = factorFor(L); Factor > 1)
    tryDrafts(L, Inner, Pace::AnyOrder, Analyses, [&](std::unique_ptr<Draft> Copy) -> Obstacle {
      if (!Copy->Path)
        Result = planDraft(std::move(Copy), Factor, Choices);
      return std::nullopt;
    });
  return Result;
}

std::optional<Runner> emitTiles(Tiling &T) {
  if (!installOnLanes(T.Inside).empty())
    return std::nullopt;
  T.Inside.clear();
  if (verifyFunction(T.Code->function()))
    return std::nullopt;
  polish(*T.Code);
  return Runner{&T.Code->release(), {}, T.Inputs};
}

} // namespace weft
