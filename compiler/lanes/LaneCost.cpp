// The estimate follows the linearization step by step. A block counts as often as any lane enters
// it, and a divergent loop as long as its slowest lane stays. Costs that overlap, such as the
// divider's and the other units', or throughput and latency, are joined by `hypot`: a soft maximum.

#include "lanes/LaneCost.h"

#include "analysis/ScalarCost.h"
#include "lanes/Atomics.h"
#include "lanes/Compaction.h"
#include "lanes/MathCalls.h"

#include "lanes/Collectives.h"
#include "lanes/SimdCalls.h"
#include "plan/Plan.h"

#include <cmath>

namespace weft {
namespace {

class Estimator {
public:
  Estimator(const Spmd &Lanes, unsigned Width, bool Masked)
      : Lanes(Lanes), Target(Lanes.Target), Layout(Lanes.function().getDataLayout()), Width(Width),
        Masked(Masked), PerIteration(estimateFrequencies(Lanes.function(), Lanes.Loops)),
        Often(estimateFrequencies(Lanes.function(), Lanes.Loops,
                                  [&](const BranchInst &Branch, double Chance) {
                                    return anyLaneTakes(Branch, Chance);
                                  })) {}

  double body(const Loop *L) {
    constexpr double AnyLaneTest = 1.5, LoopEntry = 3;
    double Total = 0;
    double Divider = 0;
    for (const Step &S : Lanes.Order.bodyOf(L).Steps) {
      if (S.Inner) {
        const double Waiting = S.Diverges ? waiting(*S.Inner) : 1;
        Total += Often.lookup(S.Inner->getLoopPreheader()) *
                 (LoopEntry + (profileOf(*S.Inner).Trips * Waiting * body(S.Inner)));
        continue;
      }
      double Own = (S.Skip ? AnyLaneTest + maskCost() : 0) + (S.Diverges ? 2 * maskCost() : 0);
      for (const Instruction &I : *S.Block)
        if (usesDivider(I))
          Divider += Often.lookup(S.Block) * instruction(I, S);
        else
          Own += instruction(I, S);
      Own = std::max(Own - savedByCompaction(Lanes, S, Width), Own / 2);
      Total += Often.lookup(S.Block) * Own * (Target.IsCramped ? 1.35 : 1);
    }
    Total = std::hypot(Total, Divider);
    if (!L)
      return Total;
    if (Lanes.Order.bodyOf(L).Diverges)
      Total += AnyLaneTest + maskCost();
    // Independent registers hide each other's latency, but never perfectly.
    return std::hypot(Total + spills(*L), recurrenceLatency(*L, Lanes.Loops, Often));
  }

private:
  /// A divergent loop runs as long as its slowest lane. Walks through memory and searches for
  /// divisors tend to differ more in length than iterations that converge or escape.
  [[nodiscard]] double waiting(const Loop &L) const {
    const bool IsErratic = any_of(L.blocks(), [](const BasicBlock *Block) {
      return any_of(*Block,
                    [](const Instruction &I) { return I.isIntDivRem() || isa<LoadInst>(I); });
    });
    return 1 + ((IsErratic ? 0.55 : 0.15) * std::log2(Width));
  }

  [[nodiscard]] double anyLaneTakes(const BranchInst &Branch, double Chance) const {
    const bool Diverges =
        Branch.isConditional() && !Lanes.Values.of(Branch.getCondition()).isUniform();
    return Diverges ? 1 - std::pow(1 - Chance, Width) : Chance;
  }

  [[nodiscard]] unsigned bitsOf(Type *Ty) const {
    return Ty->isSized() ? Layout.getTypeSizeInBits(Ty).getFixedValue() : 0;
  }

  /// Vector pipes are taken to be at most 256 bits wide.
  [[nodiscard]] double units(unsigned ElementBits) const {
    return std::max(1.0,
                    static_cast<double>(ElementBits * Width) / std::min(Target.RegisterBits, 256U));
  }

  [[nodiscard]] double registers(unsigned ElementBits) const {
    return std::max(1.0, static_cast<double>(ElementBits * Width) / Target.RegisterBits);
  }

  [[nodiscard]] double maskCost() const { return Target.HasMaskRegisters ? 0.5 : 0.3 * units(32); }

  /// The loads and stores that a loop needs once its live vectors outnumber the registers.
  [[nodiscard]] double spills(const Loop &L) const {
    SmallPtrSet<const Value *, 16> Invariant;
    double Carried = 0;
    double Largest = 1;
    double Computed = 0;
    for (const BasicBlock *Block : L.blocks())
      for (const Instruction &I : *Block) {
        if (!Lanes.Values.of(&I).isVarying() || Lanes.Loops.getLoopFor(Block) != &L)
          continue;
        Computed += isa<PHINode, GetElementPtrInst>(I) ? 0 : 1;
        if (!I.getType()->isPointerTy())
          Largest = std::max(Largest, registers(bitsOf(I.getType())));
        if (isa<PHINode>(I) && Block == L.getHeader())
          Carried += registers(bitsOf(I.getType()));
        else if (!isa<GetElementPtrInst>(I))
          for (const Value *Operand : I.operands())
            if (L.isLoopInvariant(Operand) && Lanes.Values.of(Operand).isVarying())
              Invariant.insert(Operand);
      }
    // A divergent loop also holds its mask, and the results of the lanes that have left.
    const double Leaving = !Lanes.Order.bodyOf(&L).Diverges ? 0 : Target.HasMaskRegisters ? 1 : 2;
    double Live = Carried + ((std::min(2.0, Computed / 3) + Leaving) * Largest);
    // What does not change can be an operand in memory, at little cost.
    for (const Value *V : Invariant)
      Live += 0.5 * registers(bitsOf(V->getType()));
    return std::max(0.0, Live - Target.Registers) * 1.5 * units(64) / registers(64);
  }

  [[nodiscard]] double records(const AccessGroup &G, bool IsMasked) const {
    const auto Fields = static_cast<double>(std::abs(G.Fields));
    const auto Used = static_cast<double>(G.Members.size());
    const double Size = units(G.ElementBytes * 8);
    double Cost = Fields * Size * (G.isStore() ? 1 : 0.5);
    if (G.InHalves && !IsMasked && !(G.isStore() && G.hasGaps()))
      return Cost + (Size * 0.4 * (Fields + (Used * std::log2(Fields))));
    if (G.Fields != 1 && !(G.isPacked() && !G.isStore()))
      Cost += Used * Fields * Size * (Target.HasMaskRegisters ? 0.3 : 0.45);
    if (!IsMasked && !(G.isStore() && G.hasGaps()))
      return Cost;
    if (!Target.masksMemory(IntegerType::get(G.Place->getContext(), 8 * G.movedBytes())))
      return rows(G, true, Used);
    return Cost + (Fields * Size * (Target.HasMaskRegisters ? 0.2 : G.isStore() ? 5 : 0.7));
  }

  /// Each lane that walks along rows of its own is a stream for the cache and its prefetcher, which
  /// follow only so many.
  [[nodiscard]] double crowding() const {
    constexpr double Followed = 24, Worst = 3;
    const auto Walks = count_if(Lanes.Groups, [&](const auto &Entry) {
      const Loop *Around = Lanes.Loops.getLoopFor(Entry.first->getParent());
      return Entry.second.How == AccessGroup::Kind::Rows && Around && profileOf(*Around).Trips > 4;
    });
    return std::clamp(std::sqrt(static_cast<double>(Walks * Width) / Followed), 1.0, Worst);
  }

  [[nodiscard]] double rows(const AccessGroup &G, bool IsMasked, double Moves = 1) const {
    const bool IsComputed = Lanes.Values.of(getLoadStorePointerOperand(G.Place)).isVarying();
    const auto Used = static_cast<double>(G.Members.size());
    const double Crowding = Lanes.Loops.getLoopFor(G.Place->getParent()) ? crowding() : 1;
    const double PerLane =
        (G.isStore() ? 1.1 : 0.7) + (IsComputed ? 0.5 : 0) + (IsMasked ? 0.5 : 0);
    return (Width * PerLane * Moves * Crowding) +
           (Used * std::log2(Used) * units(G.ElementBytes * 8) * 0.4);
  }

  [[nodiscard]] double memory(const AccessGroup &G, const Step &S) const {
    const bool IsMasked =
        (Masked || !(S.HasAllLanes || G.IsSafeForAll)) && !isStripBufferAccess(*G.Place);
    switch (G.How) {
    case AccessGroup::Kind::Uniform:
      return G.isStore() && !Lanes.Values.of(G.Place->getOperand(0)).isUniform() ? 5 : 0.6;
    case AccessGroup::Kind::Private:
      if (!Lanes.Values.of(getLoadStorePointerOperand(G.Place)).isUniform())
        return rows(G, IsMasked);
      return units(G.ElementBytes * 8) * (!G.isStore() ? 0.5 : IsMasked ? 2 : 1);
    case AccessGroup::Kind::Records:
      return records(G, IsMasked);
    case AccessGroup::Kind::Rows:
      // Such records are small more often than not.
      if (!IsMasked && G.Members.size() == 1 && readsSpacedRecords(*G.Place, Lanes) &&
          Target.RegisterBits >= 256)
        return rows(G, false) / 2;
      return rows(G, IsMasked);
    case AccessGroup::Kind::Table:
      return lookupCost(*G.InTable, G.ElementBytes, Width); // NOLINT(*-optional-access)
    }
    llvm_unreachable("unknown kind of access");
  }

  /// How many are expected to be on when the step runs.
  [[nodiscard]] double activeLanes(const Step &S) const {
    return Width *
           std::min(PerIteration.lookup(S.Block) / std::max(Often.lookup(S.Block), 1e-9), 1.0);
  }

  [[nodiscard]] double call(const CallBase &Call, const Step &S) const {
    if (const Spmd *Clone = Lanes.cloneFor(Call))
      return 5 + laneCost(*Clone, Width, true);
    if (const auto Routine = Target.vectorRoutineFor(Call, Width))
      return scalarCost(Call) * Width / Routine->Width;
    if (const std::optional<double> Math = vectorMathCost(Lanes, Call, Width))
      return *Math;
    if (const unsigned Calls = countSimdCalls(Call, Lanes, Width, Masked || !S.HasAllLanes))
      return 1.5 * Calls * scalarCost(Call);
    // All vector registers are saved around the calls, and the loop over lanes is hard to predict.
    const double Interruption = 20 + (10 * units(64));
    return Interruption + (activeLanes(S) * (scalarCost(Call) + 8));
  }

  [[nodiscard]] double division(const Instruction &I) const {
    const unsigned Bits = bitsOf(I.getType());
    if (isa<Constant>(I.getOperand(1)))
      return Bits > 32 ? 2.5 * Width : 3 * units(Bits);
    return Bits > 32 ? 8.0 * Width : 8 * units(64);
  }

  [[nodiscard]] double instruction(const Instruction &I, const Step &S) const {
    if (isa<LoadInst, StoreInst>(I)) {
      const auto Group = Lanes.Groups.find(&I);
      return Group == Lanes.Groups.end() ? 0 : memory(Group->second, S);
    }
    if (collectiveOf(I))
      return collectiveCost(Lanes, cast<CallBase>(I), Width);
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I))
      return atomicCost(Lanes, I, Width, activeLanes(S), Masked || !S.HasAllLanes);
    // Addresses are computed lane by lane, as part of the accesses that use them.
    if (I.isTerminator() || !Lanes.Values.of(&I).isVarying() || isa<GetElementPtrInst>(I))
      return scalarCost(I);
    unsigned Bits =
        isa<SelectInst>(I) || I.getNumOperands() == 0 ? 0 : bitsOf(I.getOperand(0)->getType());
    Bits = std::max(Bits, bitsOf(I.getType()));
    if (Bits == 1)
      return maskCost();
    if (const auto *Phi = dyn_cast<PHINode>(&I))
      return Lanes.Order.isJoin(*S.Block) ? 0.4 * units(Bits) * (Phi->getNumIncomingValues() - 0.5)
                                          : 0;
    if (const auto *Call = dyn_cast<CallBase>(&I); Call && !Machine::computesInline(*Call))
      return call(*Call, S);
    if (I.isIntDivRem())
      return division(I);
    if (isa<FreezeInst, BitCastInst, PtrToIntInst, IntToPtrInst, ExtractValueInst, InsertValueInst>(
            I) ||
        I.getOpcode() == Instruction::FNeg)
      return 0;
    const bool IsWideConversion =
        isa<FPToSIInst, FPToUIInst>(I)
            ? bitsOf(I.getType()) > 32
            : isa<SIToFPInst, UIToFPInst>(I) && bitsOf(I.getOperand(0)->getType()) > 32;
    if (Bits > 64 || I.getOpcode() == Instruction::FRem ||
        (IsWideConversion && !Target.HasMaskRegisters))
      return Width * (scalarCost(I) + 1);
    if (I.getOpcode() == Instruction::Mul && Bits == 64 && !Target.HasMaskRegisters)
      return 2.5 * units(Bits);
    return units(Bits) * std::max(scalarCost(I), 0.35) * (isa<FCmpInst, CastInst>(I) ? 0.7 : 1);
  }

  const Spmd &Lanes;
  const Machine &Target;
  const DataLayout &Layout;
  const unsigned Width;
  const bool Masked;
  const Frequencies PerIteration, Often;
};

} // namespace

double laneCost(const Spmd &Lanes, unsigned Width, bool Masked) {
  return Estimator(Lanes, Width, Masked).body(nullptr);
}

unsigned lanesPerRegister(const Spmd &Lanes) {
  constexpr unsigned NestedWeight = 16;
  SmallMapVector<unsigned, unsigned, 4> Votes;
  for (const Instruction &I : instructions(Lanes.function())) {
    Type *Ty = isa<StoreInst>(I) ? getLoadStoreType(&I) : I.getType();
    const unsigned Bits = Ty->getScalarSizeInBits();
    if (Lanes.Values.of(&I).isVarying() && Bits >= 8 && Bits <= 64 && !isa<SExtInst, ZExtInst>(I))
      Votes[bit_ceil(Bits)] += (Lanes.Loops.getLoopFor(I.getParent()) ? NestedWeight : 1) * Bits;
  }
  const unsigned Bits = Votes.empty() ? 32 : max_element(Votes, less_second())->first;
  return std::max(2U, Lanes.Target.RegisterBits / Bits);
}

} // namespace weft
