#include "lanes/SimdCalls.h"

#include "prepare/SimdAdoption.h"
#include "support/Variables.h"

#include "llvm/Analysis/VectorUtils.h"

namespace weft {
namespace {

using Kind = Variant::Parameter::Kind;

bool fits(const Variant &V, const CallBase &Call, const Spmd &Lanes, bool NeedsMask) {
  // Without a mask, the lanes that are off repeat the work of one that is on.
  const bool Repeats = NeedsMask && !V.IsMasked;
  if (Repeats && !Call.onlyReadsMemory())
    return false;
  return all_of(Call.args(), [&](const Use &Operand) {
    const Variant::Parameter &P = V.Parameters[Operand.getOperandNo()];
    const Shape Form = Lanes.Values.of(Operand);
    return P.Passed == Kind::Vector ||
           (P.Passed == Kind::Uniform ? Form.isUniform()
                                      : !Repeats && Form == Shape::strided(P.Step));
  });
}

std::optional<Variant> bestVariant(const CallBase &Call, const Spmd &Lanes, unsigned Width,
                                   bool IsMasked) {
  SmallVector<Variant, 0> Variants = adoptedVariantsOf(Call);
  erase_if(Variants,
           [&](const Variant &V) { return !fits(V, Call, Lanes, IsMasked || Width < V.Lanes); });
  auto Rank = [&](const Variant &V) {
    return std::tuple(
        divideCeil(Width, V.Lanes), V.Lanes,
        count_if(V.Parameters,
                 [](const Variant::Parameter &P) { return P.Passed == Kind::Vector; }),
        V.IsMasked != (IsMasked || Width < V.Lanes));
  };
  if (Variants.empty())
    return std::nullopt;
  return *min_element(Variants,
                      [&](const Variant &A, const Variant &B) { return Rank(A) < Rank(B); });
}

/// `Count` lanes from `First` on; those past the end come from `Filling`.
Value *slice(IRBuilder<> &Builder, Value *Vector, Value *Filling, unsigned First, unsigned Count) {
  const auto Picks = map_to_vector(seq(First, First + Count), [&](unsigned Lane) {
    return static_cast<int>(std::min(Lane, widthOf(Vector)));
  });
  return Builder.CreateShuffleVector(Vector, Filling, Picks);
}

Value *callClone(IRBuilder<> &Builder, const Variant &V, SmallVector<Value *> Arguments) {
  Type *Result = V.Scalar->getReturnType();
  AllocaInst *Stored = nullptr;
  if (V.returnsInMemory()) {
    Stored = stackVariable(Builder, V.attributes().getParamStructRetType(0), Align(64));
    Arguments.insert(Arguments.begin(), Stored);
  }
  CallInst *Call = Builder.CreateCall(&declareClone(V), Arguments);
  Call->setAttributes(V.attributes());
  if (Result->isVoidTy())
    return nullptr;
  if (!Stored)
    return V.unpack(Builder, Call, Result);
  Value *Array = Builder.CreateLoad(Stored->getAllocatedType(), Stored);
  const auto Parts = map_to_vector(seq(V.partsOf(Result).Count), [&](unsigned Number) {
    return Builder.CreateExtractValue(Array, Number);
  });
  return V.unpack(Builder, Parts, Result);
}

} // namespace

unsigned countSimdCalls(const CallBase &Call, const Spmd &Lanes, unsigned Width, bool IsMasked) {
  const std::optional<Variant> V = bestVariant(Call, Lanes, Width, IsMasked);
  return V ? divideCeil(Width, V->Lanes) : 0;
}

Value *emitSimdCalls(Emitter &E, CallBase &Call) {
  IRBuilder<> &Builder = E.Builder;
  // NOLINTNEXTLINE(*-optional-access): countSimdCalls() has found one
  const Variant V = *bestVariant(Call, E.Lanes, E.Width, !isAllOn(E.Mask));
  SmallVector<Value *> Results;
  for (unsigned First = 0; First < E.Width; First += V.Lanes) {
    SmallVector<Value *> Arguments;
    for (auto [P, Operand] : zip(V.Parameters, Call.args())) {
      if (P.Passed != Kind::Vector) {
        Arguments.push_back(P.Passed == Kind::Uniform ? E.held(Operand) : E.inLane(Operand, First));
        continue;
      }
      Value *All = E.vector(Operand);
      Value *Filling =
          splat(Builder, Builder.CreateExtractElement(All, firstOn(Builder, E.Mask)), E.Width);
      Value *Valid = V.IsMasked ? Builder.CreateFreeze(All) : blend(Builder, E.Mask, All, Filling);
      append_range(Arguments, V.pack(Builder, slice(Builder, Valid, Filling, First, V.Lanes)));
    }
    if (V.IsMasked)
      append_range(Arguments, V.packMask(Builder, slice(Builder, E.Mask,
                                                        Constant::getNullValue(E.Mask->getType()),
                                                        First, V.Lanes)));
    Results.push_back(callClone(Builder, V, Arguments));
  }
  if (Call.getType()->isVoidTy())
    return nullptr;
  return Results.size() == 1 ? lanesOf(Builder, Results.front(), 0, E.Width)
                             : concatenateVectors(Builder, Results);
}

} // namespace weft
