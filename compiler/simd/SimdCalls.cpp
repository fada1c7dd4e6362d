// The callee's file may come from plain Clang, which emits no clones. So every reference to one is
// weak, and the original loop runs if it is null. AVX-512 clones are never called: GCC fuses
// multiplications and additions in them that it keeps apart in the scalar function.

#include "simd/SimdCalls.h"

#include "analysis/Effects.h"
#include "simd/Variant.h"
#include "support/Collectives.h"
#include "support/Processor.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/VectorUtils.h"

namespace weft {
namespace {

using Kind = Variant::Parameter::Kind;

/// On a call whose clones the guard has found.
constexpr StringLiteral Adopted = "weft-has-clones";
/// On such a call, if only the directives say that lanes may make it together.
constexpr StringLiteral Vouched = "weft-vouched";

SmallVector<Variant, 0> variantsCalledBy(const CallBase &Call) {
  Function *Callee = Call.getCalledFunction();
  if (!Callee || !Callee->isDeclaration() || !isa<CallInst>(Call))
    return {};
  SmallVector<Variant, 0> Variants = variantsOf(*Callee);
  if (Variants.empty())
    return {};
  const Function &Caller = *Call.getFunction();
  const char Set = hasX86Feature(Caller, "avx2") ? 'd' : hasX86Feature(Caller, "avx") ? 'c' : 'b';
  erase_if(Variants, [&](const Variant &V) {
    const Function *Known = Callee->getParent()->getFunction(V.name());
    return V.Set != Set || (Known && Known->getFunctionType() != V.type()) ||
           any_of(V.Parameters, [](const Variant::Parameter &P) {
             return P.Passed == Kind::LinearReferent || P.StepIn || P.IsReference;
           });
  });
  return Variants;
}

Function &declare(const Variant &V) {
  Module &M = *V.Scalar->getParent();
  if (Function *Known = M.getFunction(V.name()))
    return *Known;
  Function *Clone = Function::Create(V.type(), GlobalValue::ExternalWeakLinkage, V.name(), M);
  Clone->setAttributes(V.attributes());
  Clone->setDoesNotThrow();
  return *Clone;
}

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
  if (!Call.hasFnAttr(Adopted))
    return std::nullopt;
  SmallVector<Variant, 0> Variants = variantsCalledBy(Call);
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
  CallInst *Call = Builder.CreateCall(&declare(V), Arguments);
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

/// Whether the address of `Variable` is an argument in `L`, is stored, or becomes an integer.
bool mayReachCalleesOf(const Loop &L, const Instruction &Variable) {
  SetVector<const Value *> Addresses;
  Addresses.insert(&Variable);
  for (unsigned Next = 0; Next < Addresses.size(); ++Next)
    for (const Use &U : Addresses[Next]->uses()) {
      const auto *By = cast<Instruction>(U.getUser());
      if (isa<GetElementPtrInst, PHINode, SelectInst, FreezeInst>(By))
        Addresses.insert(By);
      else if (isa<CallBase>(By)    ? L.contains(By) && !isa<IntrinsicInst>(By)
               : isa<StoreInst>(By) ? U.getOperandNo() == 0
                                    : !isa<LoadInst, ICmpInst>(By))
        return true;
    }
  return false;
}

} // namespace

bool isVouchedSimdCall(const CallBase &Call, const Loop &L) {
  const Directives Words = directivesOf(L);
  if (!Words.Simd || Words.PrivateAggregates || !L.isInnermost() || !Call.doesNotThrow() ||
      variantsCalledBy(Call).empty())
    return false;
  // All lanes would share a variable that should be each iteration's own.
  return none_of(instructions(*Call.getFunction()), [&](const Instruction &I) {
    return isa<AllocaInst>(I) && mayReachCalleesOf(L, I);
  });
}

void adoptSimdCalls(Draft &D) {
  SetVector<Function *> Clones;
  for (Instruction *I : D.body()) {
    auto *Call = dyn_cast<CallInst>(I);
    const SmallVector<Variant, 0> Variants =
        Call ? variantsCalledBy(*Call) : SmallVector<Variant, 0>();
    // The C library's own vector functions round differently; `-fveclib` asks for those.
    if (LibFunc Known = NotLibFunc;
        Variants.empty() || D.get<TargetLibraryAnalysis>().getLibFunc(*Variants[0].Scalar, Known))
      continue;
    if (classify(*Call) != CallKind::Free) {
      const auto *Original = dyn_cast_or_null<CallBase>(D.originOf(Call));
      // On a trace, lanes may run iterations that they then take back.
      if (!Original || D.Path || !isVouchedSimdCall(*Original, D.Source))
        continue;
      Call->addFnAttr(Attribute::get(Call->getContext(), Vouched));
    }
    Call->addFnAttr(Attribute::get(Call->getContext(), Adopted));
    for (const Variant &V : Variants)
      Clones.insert(&declare(V));
  }
  for (Function *Clone : Clones)
    D.require(IRBuilder<>(D.guardEnd()).CreateIsNotNull(Clone));
}

bool restsOnDeclareSimd(const Instruction &I) {
  return isa<CallBase>(I) && cast<CallBase>(I).hasFnAttr(Vouched);
}

void hideSimdCallEffects(const Draft &D) {
  for (Instruction *I : D.body())
    if (restsOnDeclareSimd(*I))
      markErrnoHandled(cast<CallBase>(*I));
}

Obstacle settleSimdCalls(const Draft &D, bool HasOrderedStage, Evidence &Why) {
  const SmallVector<Instruction *> Body = D.body();
  const auto *Call = find_if(Body, [](const Instruction *I) { return restsOnDeclareSimd(*I); });
  if (Call == Body.end())
    return std::nullopt;
  const bool IsReordered =
      !D.Swapped.empty() || !D.Disjoint.empty() ||
      any_of(Body, [](const Instruction *I) { return collectiveOf(*I).has_value(); });
  if (HasOrderedStage || IsReordered || !Why.Inspected.empty())
    return Refusal{"OpaqueCall", "part of it must run in order, and " +
                                     describeCall(cast<CallBase>(**Call)) +
                                     " may touch the same memory"};
  Why.NeedsLockstep = true;
  return std::nullopt;
}

std::string describeSimdCalls(const Function &Kernel) {
  for (const Instruction &I : instructions(Kernel))
    if (const auto *Call = dyn_cast<CallBase>(&I); Call && Call->hasFnAttr(Adopted))
      return "; it calls the `declare simd` clones of " + describeCall(*Call) +
             ", if they are linked in";
  return "";
}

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
