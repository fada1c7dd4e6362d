#include "cuda/Widths.h"

#include "analysis/ScalarCost.h"
#include "cuda/GridLoops.h"
#include "cuda/Strides.h"
#include "lanes/LaneCost.h"
#include "prepare/Screen.h"
#include "support/LoopHints.h"
#include "support/Variables.h"

#include "llvm/Transforms/Utils/LoopUtils.h"

namespace weft::cuda {
namespace {

Obstacle screen(const Scratch &Region, bool Lockstep) {
  constexpr unsigned MostInstructions = 8000;
  constexpr uint64_t MostPrivateBytes = 8192;
  Function &F = Region.function();
  uint64_t PrivateBytes = 0;
  for (const Instruction &I : instructions(F)) {
    if (const auto *Array = dyn_cast<AllocaInst>(&I); Array && !Array->isStaticAlloca())
      return Refusal{"DynamicStack", "it has a variable-length array" + describeLine(I)};
    if (const auto *Array = dyn_cast<AllocaInst>(&I))
      PrivateBytes += laneStrideOf(*Array);
    if (Obstacle Problem = screenTypes(I))
      return Problem;
    if (I.isTerminator() && !isa<BranchInst, ReturnInst, UnreachableInst>(I))
      return Refusal{"UnusualControl", "it has a computed `goto`"};
  }
  if (any_of(Region.loops().getLoopsInPreorder(), [](Loop *L) { return L->hasNoExitBlocks(); }))
    return Refusal{"UnusualControl", "it has a loop that never ends"};
  if (Lockstep)
    return std::nullopt;
  if (Machine(F, Region.analyses()).RegisterBits == 0)
    return Refusal{"NoVectorRegisters", "the processor has no vector registers"};
  if (F.getInstructionCount() > MostInstructions)
    return Refusal{"TooLarge", "it is too large"};
  if (PrivateBytes > MostPrivateBytes)
    return Refusal{"TooLarge", "each thread's arrays take over 8 KiB"};
  return std::nullopt;
}

void estimateLoops(const Scratch &Region) {
  for (const Loop *L : Region.loops().getLoopsInPreorder())
    setProfile(*L, {estimateTrips(*L, Region.evolution(),
                                  takesLeftovers(*L) ? 1 : LoopProfile::UnknownTrips)});
}

/// Where neighbouring threads walk through memory side by side, one thread alone uses a single
/// element of each cache line that it fetches.
double missesOfOneThread(const Spmd &Lanes) {
  constexpr double Miss = 3;
  double Total = 0;
  for (const auto &[Place, Group] : Lanes.Groups) {
    const Loop *L = Lanes.Loops.getLoopFor(Place->getParent());
    if (!L || Group.How != AccessGroup::Kind::Records)
      continue;
    double Times = 1;
    for (; L; L = L->getParentLoop())
      Times *= profileOf(*L).Trips;
    Total += Miss * Times;
  }
  return Total;
}

/// A loop whose length differs from thread to thread is mostly short and hard to predict. Unrolled,
/// it would have two such ends.
void keepRaggedLoopsShort(const Spmd &Lanes) {
  for (const Loop *L : Lanes.Loops.getLoopsInPreorder())
    if (Lanes.Order.bodyOf(L).Diverges && hasUnrollTransformation(L) == TM_Unspecified)
      markFinished(*L->getLoopLatch()->getTerminator(), /*MayUnroll=*/true);
}

} // namespace

Pace choosePace(const Scratch &Region, const Variant &For, const PaceOptions &Choices) {
  constexpr unsigned Narrowest = 8;
  Pace Chosen;
  if (!Choices.Lockstep && !For.WantsLanes)
    return Chosen;
  Chosen.WhyNot = screen(Region, Choices.Lockstep);
  if (Chosen.WhyNot)
    return Chosen;
  Function &F = Region.function();
  estimateLoops(Region);
  double Scalar = 1 + scalarCost(F, Region.loops(), nullptr, InnerLoops::Scalar);
  const StrideTerms Terms =
      findStrides(Region, Choices.Lockstep ? abi::WarpSize : Narrowest, For.IsLastResort);
  Chosen.LargestAllocation = Terms.LargestAllocation;
  std::unique_ptr<Spmd> Lanes = Spmd::of(Region, shapesInRow(F));
  Scalar += missesOfOneThread(*Lanes);

  const unsigned Row = For.rowLength() != 0 ? For.rowLength() : Choices.UsualRow;
  const unsigned Natural = std::min(lanesPerRegister(*Lanes), Terms.MaxWidth);
  auto MaskedWidthFor = [&](unsigned Width) { return Choices.HasGaps ? Width : Natural; };
  auto CostOf = [&](unsigned Width) {
    const unsigned Masked = MaskedWidthFor(Width);
    const unsigned Whole = Row / Width, Partial = divideCeil(Row % Width, Masked);
    return (Whole * (1 + laneCost(*Lanes, Width, false))) +
           (Partial == 0 ? 0 : Partial * (2 + laneCost(*Lanes, Masked, true)));
  };
  if (Choices.Lockstep || Choices.Width != 0) {
    Chosen.Width = Chosen.MaskedWidth =
        Choices.Lockstep ? abi::WarpSize : std::min(Choices.Width, Terms.MaxWidth);
  } else {
    constexpr double Gain = 1.15, Margin = 0.95;
    constexpr unsigned MaxRegisters = 4;
    double Least = Choices.Force ? std::numeric_limits<double>::infinity() : Row * Scalar / Gain;
    for (unsigned Width = Natural; Width <= std::min(Terms.MaxWidth, MaxRegisters * Natural);
         Width *= 2)
      if (const double Cost = CostOf(Width); Cost < Least) {
        Least = Margin * Cost;
        Chosen.Width = Width;
        Chosen.MaskedWidth = MaskedWidthFor(Width);
      }
  }
  if (Chosen.Width == 1) {
    Chosen.WhyNot = Refusal{"NotProfitable", "lanes are not expected to be faster"};
    keepRaggedLoopsShort(*Lanes);
    if (!Choices.HasGaps)
      Chosen.Picker = sieveOf(Region, Terms.MaxWidth);
    if (Chosen.Picker)
      Chosen.LargestAllocation =
          std::min(Chosen.LargestAllocation, Chosen.Picker->LargestAllocation);
    return Chosen;
  }
  Chosen.Lanes = std::move(Lanes);
  return Chosen;
}

} // namespace weft::cuda
