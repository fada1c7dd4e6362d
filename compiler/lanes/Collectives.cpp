#include "lanes/Collectives.h"

#include "support/Repeat.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

#include <cmath>

namespace weft {
namespace {

using namespace PatternMatch;

enum PrefixOperand : uint8_t { Carry, Fresh, Offset, Resets, Operation };

RecurKind operationOf(const CallBase &Prefix) {
  return static_cast<RecurKind>(cast<ConstantInt>(Prefix.getArgOperand(Operation))->getZExtValue());
}

/// The inclusive scan of `X`, in Sklansky's order: each round, the upper half of every group takes
/// in the last lane of the lower half. The first rounds then stay within 128 bits.
/// Nothing passes a lane that is on in `Stops`, which may be null, and becomes its own scan.
Value *scan(IRBuilder<> &Builder, RecurKind Kind, Value *X, Value *&Stops) {
  const unsigned Width = widthOf(X);
  const bool MayRepeat = Kind != RecurKind::Add && Kind != RecurKind::Xor;
  for (unsigned Half = 1; Half < Width; Half *= 2) {
    SmallVector<int> Picks;
    for (unsigned Lane = 0; Lane < Width; ++Lane)
      Picks.push_back(static_cast<int>((Lane & Half) != 0 ? (Lane & ~(Half - 1)) - 1
                                       : MayRepeat        ? Lane
                                                          : Width + Lane));
    auto Earlier = [&](Value *V) {
      return Builder.CreateShuffleVector(V, Constant::getNullValue(V->getType()), Picks);
    };
    Value *Joined = Kind == RecurKind::None ? Earlier(X) : combine(Builder, Kind, X, Earlier(X));
    X = Stops ? Builder.CreateSelect(Stops, X, Joined) : Joined;
    if (Stops)
      Stops = Builder.CreateOr(Stops, Earlier(Stops));
  }
  return X;
}

/// With the drift that the offsets add up to taken out, a plain scan does.
Value *emitPrefix(Emitter &E, CallBase &Call) {
  IRBuilder<> &Builder = E.Builder;
  auto Lanes = [&](PrefixOperand Which) { return E.vector(Call.getArgOperand(Which)); };
  const RecurKind Kind = operationOf(Call);
  Value *Drift = nullptr;
  if (Value *Each = Call.getArgOperand(Offset); !E.shapeOf(Each).isUniform()) {
    Drift = runningSums(Builder, Lanes(Offset));
  } else if (!match(Each, m_Zero())) {
    Drift = Builder.CreateMul(Lanes(Offset),
                              ramp(Builder, ConstantInt::get(Each->getType(), 1), 1, E.Width));
  }
  Value *Stops = match(Call.getArgOperand(Resets), m_Zero()) ? nullptr : Lanes(Resets);
  Value *Own =
      scan(Builder, Kind, Drift ? Builder.CreateSub(Lanes(Fresh), Drift) : Lanes(Fresh), Stops);
  Value *Before = Builder.CreateShuffleVector(
      Lanes(Carry), SmallVector<int>(E.Width, static_cast<int>(E.Width - 1)));
  Value *All = Kind == RecurKind::None ? Before : combine(Builder, Kind, Own, Before);
  if (Stops)
    All = Builder.CreateSelect(Stops, Own, All);
  return Drift ? Builder.CreateAdd(All, Drift) : All;
}

void leaveIfAny(Emitter &E, Value *Lanes) {
  IRBuilder<> &Builder = E.Builder;
  // A lane that ran ahead may hold poison, but then an earlier one leaves anyway.
  Value *Leaving = Builder.CreateFreeze(Lanes);
  createCollective(Builder, Collective::Leave,
                   anyOn(Builder, isAllOn(E.Mask) ? Leaving : Builder.CreateAnd(E.Mask, Leaving)));
}

void emitSamePage(Emitter &E, CallBase &Call) {
  IRBuilder<> &Builder = E.Builder;
  // The lanes' addresses are less than a page apart, so their low halves tell.
  Value *First =
      Builder.CreatePtrToInt(E.vector(Call.getArgOperand(0)), widen(Builder.getInt32Ty(), E.Width));
  BasicBlock *Compare = newBlock(Builder);
  BasicBlock *Rest = newBlock(Builder);
  Builder.CreateCondBr(Builder.CreateFreeze(E.held(Call.getArgOperand(2))), Rest, Compare,
                       MDBuilder(Builder.getContext()).createLikelyBranchWeights());
  Builder.SetInsertPoint(Compare);
  const uint64_t Bytes = cast<ConstantInt>(Call.getArgOperand(1))->getZExtValue();
  Value *Last = Builder.CreateAdd(First, ConstantInt::get(First->getType(), Bytes - 1));
  Value *Lane = Builder.CreateAnd(firstOn(Builder, E.Mask), E.Width - 1);
  Value *Real = splat(Builder, Builder.CreateExtractElement(First, Lane), E.Width);
  Value *Differing =
      Builder.CreateOr(Builder.CreateXor(First, Real), Builder.CreateXor(Last, Real));
  leaveIfAny(E, Builder.CreateIsNotNull(Builder.CreateAnd(Differing, PageBytes)));
  Builder.CreateBr(Rest);
  Builder.SetInsertPoint(Rest);
}

Value *emitShuffle(Emitter &E, CallBase &Call) {
  IRBuilder<> &Builder = E.Builder;
  Value *Source = Builder.CreateFreeze(E.vector(Call.getArgOperand(0)));
  Value *Lane = Call.getArgOperand(1);
  const bool IsUniform = E.shapeOf(Lane).isUniform();
  Value *Wanted = Builder.CreateAnd(Builder.CreateFreeze(IsUniform ? E.held(Lane) : E.vector(Lane)),
                                    E.Width - 1);
  return IsUniform ? splat(Builder, Builder.CreateExtractElement(Source, Wanted), E.Width)
                   : permuteLanes(E, Source, Wanted);
}

/// A bit for each active lane in which the call's argument holds.
Value *ballotOf(Emitter &E, CallBase &Call) {
  IRBuilder<> &Builder = E.Builder;
  return maskBits(Builder,
                  Builder.CreateAnd(Builder.CreateFreeze(E.vector(Call.getArgOperand(0))), E.Mask));
}

} // namespace

Value *runningSums(IRBuilder<> &Builder, Value *X) {
  Value *Never = nullptr;
  return scan(Builder, RecurKind::Add, X, Never);
}

Value *emitCollective(Emitter &E, CallBase &Call) {
  const std::optional<Collective> Which = collectiveOf(Call);
  if (Which == Collective::Shuffle)
    return emitShuffle(E, Call);
  if (Which == Collective::Ballot)
    return splat(E.Builder, E.Builder.CreateZExt(ballotOf(E, Call), Call.getType()), E.Width);
  if (Which == Collective::Votes)
    return E.Builder.CreateZExtOrTrunc(
        E.Builder.CreateUnaryIntrinsic(Intrinsic::ctpop, ballotOf(E, Call)), Call.getType());
  if (Which == Collective::Previous)
    return E.Builder.CreateShuffleVector(E.vector(Call.getArgOperand(0)),
                                         E.vector(Call.getArgOperand(1)),
                                         createSequentialMask(E.Width - 1, E.Width, 0));
  if (Which == Collective::Prefix)
    return emitPrefix(E, Call);
  if (Which == Collective::SamePage)
    emitSamePage(E, Call);
  else
    leaveIfAny(E, E.vector(Call.getArgOperand(0)));
  return nullptr;
}

double collectiveCost(const Spmd &Lanes, const CallBase &Call, unsigned Width) {
  constexpr double Shuffle = 0.6, Arithmetic = 0.3, Branch = 1;
  const std::optional<Collective> Which = collectiveOf(Call);
  if (abandons(Call))
    return Which == Collective::SamePage ? Branch : Branch + (Arithmetic * Width / 8);
  const unsigned Bits = Call.getDataLayout().getTypeSizeInBits(Call.getType());
  const double Units =
      std::max(1.0, 1.0 * std::max(Bits, 8U) * Width / std::min(Lanes.Target.RegisterBits, 256U));
  if (Which != Collective::Prefix)
    return 2 * Shuffle * Units;
  const double Scan =
      (1 + std::log2(Width / Units) + (std::log2(Units) / 2)) * (Shuffle + Arithmetic);
  const bool Drifts = !Lanes.Values.of(Call.getArgOperand(Offset)).isUniform();
  const bool Stops = !match(Call.getArgOperand(Resets), m_Zero());
  return Units * ((Scan * (1 + (Drifts ? 1 : 0) + (Stops ? 1.5 : 0))) + (2 * Arithmetic));
}

void branchWhereAbandoned(Function &F, BasicBlock &Abandoned) {
  SmallVector<Instruction *> Chances;
  for (Instruction &I : instructions(F))
    if (abandons(I))
      Chances.push_back(&I);
  for (Instruction *Chance : Chances) {
    // An ordered stage reads only what its own iteration does.
    if (collectiveOf(*Chance) != Collective::SamePage) {
      BasicBlock *Block = Chance->getParent();
      BasicBlock *Rest = SplitBlock(Block, Chance);
      IRBuilder<> Builder(Block->getTerminator());
      Builder.CreateCondBr(Chance->getOperand(0), &Abandoned, Rest,
                           MDBuilder(F.getContext()).createUnlikelyBranchWeights());
      Block->getTerminator()->eraseFromParent();
    }
    Chance->eraseFromParent();
  }
}

} // namespace weft
