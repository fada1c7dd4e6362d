// The routine computes all lanes and names those that it could not. They go to libm one by one, as
// all do if the program turns out to have another libm, so that one path serves both.

#include "lanes/MathCalls.h"

#include "analysis/ScalarCost.h"
#include "draft/Draft.h"
#include "math/Identity.h"
#include "math/Routine.h"
#include "support/ErrnoMarks.h"
#include "support/Variables.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/MDBuilder.h"

#include <cerrno>

namespace weft {
namespace {

class MathEmitter {
public:
  MathEmitter(Emitter &E, const math::LibmCall &Math)
      : E(E), Builder(E.Builder), Math(Math), Into(*Builder.GetInsertBlock()->getParent()),
        Routine(math::routineFor(Math.Computes, Into, E.Lanes.Target.RegisterBits, E.Width)),
        Padded(std::max(E.Width, Routine.Step)),
        Slot(widen(Math.Computes.real(Into.getContext()), Padded)),
        Frame(stackVariable(Builder, ArrayType::get(Slot, 2), Align(64))) {}

  /// Defines all of the calls.
  void emit() {
    for (auto [Number, Argument] : enumerate(Math.Arguments))
      Builder.CreateAlignedStore(padded(E.vector(Argument)), slot(Number), alignment());
    Value *Active = Builder.CreateZExt(maskBits(Builder, E.Mask), Builder.getInt64Ty());
    BasicBlock *Before = Builder.GetInsertBlock();
    BasicBlock *Compute = newBlock("math");
    BasicBlock *Unusual = newBlock("math.unusual");
    BasicBlock *Done = newBlock("math.done");
    MDNode *Likely = MDBuilder(Into.getContext()).createLikelyBranchWeights();
    Builder.CreateCondBr(matches(), Compute, Unusual, Likely);

    Builder.SetInsertPoint(Compute);
    Value *Masks = Builder.CreateCall(Routine.Code, {Frame, Builder.getInt64(Padded)});
    Value *Left = Builder.CreateExtractValue(Masks, 0);
    Value *Underflows = checkedFunction(*Math.Calls.front()) ? Builder.CreateExtractValue(Masks, 1)
                                                             : Builder.getInt64(0);
    const SmallVector<Value *, 2> Usual = results(Builder.getInt64(0));
    Builder.CreateCondBr(Builder.CreateIsNull(Builder.CreateOr(Left, Underflows)), Done, Unusual,
                         Likely);

    Builder.SetInsertPoint(Unusual);
    Left = merged({{Active, Before}, {Left, Compute}});
    Underflows = merged({{Builder.getInt64(0), Before}, {Underflows, Compute}});
    const SmallVector<Value *, 2> Partial = results(Underflows);
    BasicBlock *ByLane = newBlock("math.libm");
    Builder.CreateCondBr(Builder.CreateIsNull(Left), Done, ByLane);

    Builder.SetInsertPoint(ByLane);
    Value *Mask = toMask(Left);
    SmallVector<Value *, 2> Complete = askLibm(Mask);
    for (auto [Answer, Sofar] : zip(Complete, Partial))
      Answer = blend(Builder, Mask, Answer, Sofar);
    ByLane = Builder.GetInsertBlock();
    Builder.CreateBr(Done);

    Builder.SetInsertPoint(Done);
    for (auto [First, Second, Third] : zip(Usual, Partial, Complete))
      Third = merged({{First, Compute}, {Second, Unusual}, {Third, ByLane}});
    for (auto [Call, Result] : zip(Math.Calls, Complete))
      E.define(*Call, Result);
  }

private:
  BasicBlock *newBlock(const Twine &Name) {
    return BasicBlock::Create(Into.getContext(), Name, &Into);
  }
  Value *slot(unsigned Number) { return Builder.CreateConstGEP1_32(Slot, Frame, Number); }
  [[nodiscard]] Align alignment() const {
    return commonAlignment(Frame->getAlign(), Slot->getPrimitiveSizeInBits() / 8);
  }

  Value *merged(ArrayRef<std::pair<Value *, BasicBlock *>> Sources) {
    PHINode *Phi = Builder.CreatePHI(Sources.front().first->getType(), Sources.size());
    for (auto [V, From] : Sources)
      Phi->addIncoming(V, From);
    return Phi;
  }

  Value *toMask(Value *Bits) {
    return Builder.CreateBitCast(Builder.CreateTrunc(Bits, Builder.getIntNTy(E.Width)),
                                 E.Mask->getType());
  }

  /// Lanes that are off or spare get an argument that takes every formula's shortest path, so the
  /// routine never names them.
  Value *padded(Value *Argument) {
    Value *Harmless = ConstantFP::get(Argument->getType(), 0.5);
    Argument = Builder.CreateFreeze(blend(Builder, E.Mask, Argument, Harmless));
    if (Padded == E.Width)
      return Argument;
    SmallVector<int> Picks(Padded, static_cast<int>(E.Width));
    std::iota(Picks.begin(), Picks.begin() + E.Width, 0);
    return Builder.CreateShuffleVector(Argument, Harmless, Picks);
  }

  /// Nothing that runs on lanes can change the answer, so the test may leave all loops.
  Value *matches() {
    IRBuilder<> AtStart(Frame->getParent(), Frame->getParent()->getFirstNonPHIOrDbgOrAlloca());
    AtStart.SetCurrentDebugLocation(Builder.getCurrentDebugLocation());
    CallInst *Test = math::emitMatchTest(AtStart, Math.Symbols);
    Test->setMemoryEffects(MemoryEffects::none());
    return Test;
  }

  /// What each call yields in the lanes of `Mask`.
  SmallVector<Value *, 2> askLibm(Value *Mask) {
    if (!Math.becomesSinCos())
      return map_to_vector<2>(Math.Calls,
                              [&](CallBase *Call) { return emitForLanes(E, *Call, Mask); });
    Value *Angle = Math.Arguments.front();
    CallInst *Joint = CallInst::Create(
        Intrinsic::getOrInsertDeclaration(Into.getParent(), Intrinsic::sincos, Angle->getType()),
        Angle);
    Value *Both = emitForLanes(E, *Joint, Mask);
    Joint->deleteValue();
    return {Builder.CreateExtractValue(Both, 0), Builder.CreateExtractValue(Both, 1)};
  }

  /// What each call yields, as far as the frame holds it.
  SmallVector<Value *, 2> results(Value *Underflows) {
    Type *Codes = widen(Builder.getInt32Ty(), E.Width);
    unsigned Number = 0;
    auto Field = [&](Type *Ty) {
      if (Ty->isIntegerTy())
        return Builder.CreateSelect(toMask(Underflows), ConstantInt::get(Codes, ERANGE),
                                    ConstantInt::get(Codes, 0));
      return lanesOf(Builder, Builder.CreateAlignedLoad(Slot, slot(Number++), alignment()), 0,
                     E.Width);
    };
    return map_to_vector<2>(Math.Calls, [&](const CallBase *Call) {
      if (!Call->getType()->isStructTy())
        return Field(Call->getType());
      Value *Record = PoisonValue::get(widen(Call->getType(), E.Width));
      for (auto [Position, Ty] : enumerate(Call->getType()->subtypes()))
        Record = Builder.CreateInsertValue(Record, Field(Ty), Position);
      return Record;
    });
  }

  Emitter &E;
  IRBuilder<> &Builder;
  const math::LibmCall &Math;
  Function &Into;
  const math::Routine Routine;
  const unsigned Padded;
  Type *Slot;
  AllocaInst *Frame;
};

void collectSymbols(const Spmd &Lanes, SmallVectorImpl<math::LibmFunction> &Symbols) {
  for (const Instruction &I : instructions(Lanes.function())) {
    const auto *Call = dyn_cast<CallBase>(&I);
    if (const Spmd *Clone = Call ? Lanes.cloneFor(*Call) : nullptr)
      collectSymbols(*Clone, Symbols);
    else if (const auto Math = Call ? vectorMathOf(Lanes, *Call) : std::nullopt)
      math::addSymbols(*Math, Symbols);
  }
}

} // namespace

std::optional<math::LibmCall> vectorMathOf(const Spmd &Lanes, const CallBase &Call) {
  std::optional<math::LibmCall> Math = math::libmCallOf(Call);
  // The user's own vector library comes first.
  if (!Math || !Lanes.Values.of(&Call).isVarying() ||
      any_of(Math->Calls, [&](const CallBase *Each) {
        return Lanes.Target.vectorRoutineFor(*Each, Lanes.Target.RegisterBits);
      }))
    return std::nullopt;
  return Math;
}

Value *emitVectorMath(Emitter &E, const math::LibmCall &Math, CallBase &Call) {
  if (Math.startsAt(Call))
    MathEmitter(E, Math).emit();
  return E.held(&Call);
}

std::optional<double> vectorMathCost(const Spmd &Lanes, const CallBase &Call, unsigned Width) {
  const std::optional<math::LibmCall> Math = vectorMathOf(Lanes, Call);
  if (!Math)
    return std::nullopt;
  return Math->startsAt(Call) ? math::routineCost(Math->Computes, Lanes.Target.RegisterBits, Width)
                              : 0;
}

std::string describeVectorMath(const Spmd &Lanes) {
  SmallVector<math::LibmFunction> Symbols;
  collectSymbols(Lanes, Symbols);
  return Symbols.empty() ? "" : "; vector math gives glibc's bits for " + math::describe(Symbols);
}

void requireLibmIfItPays(Draft &D, const Spmd &Lanes) {
  constexpr double MinShare = 0.5;
  const Function &F = Lanes.function();
  const Frequencies Often = estimateFrequencies(F, Lanes.Loops);
  SmallVector<math::LibmFunction> Symbols;
  double InLibm = 0;
  for (const Instruction &I : instructions(F)) {
    const auto *Call = dyn_cast<CallBase>(&I);
    const std::optional<math::LibmCall> Math = Call ? vectorMathOf(Lanes, *Call) : std::nullopt;
    if (!Math)
      continue;
    double Times = Often.lookup(I.getParent());
    for (const Loop *L = Lanes.Loops.getLoopFor(I.getParent()); L; L = L->getParentLoop())
      Times *= profileOf(*L).Trips * Often.lookup(L->getLoopPreheader());
    InLibm += Times * scalarCost(I);
    math::addSymbols(*Math, Symbols);
  }
  if (Symbols.empty() ||
      InLibm < MinShare * scalarCost(F, Lanes.Loops, nullptr, InnerLoops::ByClang))
    return;
  IRBuilder<> Builder(D.guardEnd());
  D.require(math::emitMatchTest(Builder, Symbols));
}

} // namespace weft
