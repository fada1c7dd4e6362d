#include "lanes/Emitter.h"
#include "lanes/MathCalls.h"
#include "lanes/SimdCalls.h"
#include "lanes/Vectorize.h"
#include "support/LoopHints.h"
#include "support/Repeat.h"
#include "support/Variables.h"

#include "llvm/Analysis/VectorUtils.h"

namespace weft {
namespace {

bool hasUniformFlags(Emitter &E, const CallBase &Call) {
  return all_of(Call.args(), [&](const Use &Operand) {
    return !isVectorIntrinsicWithScalarOpAtArg(Call.getIntrinsicID(), Operand.getOperandNo(),
                                               nullptr) ||
           E.shapeOf(Operand).isUniform();
  });
}

Value *emitIntrinsic(Emitter &E, CallBase &Call) {
  SmallVector<Value *> Arguments;
  for (const Use &Operand : Call.args())
    Arguments.push_back(
        isVectorIntrinsicWithScalarOpAtArg(Call.getIntrinsicID(), Operand.getOperandNo(), nullptr)
            ? E.held(Operand)
            : E.vector(Operand));
  return E.Builder.CreateIntrinsic(widen(Call.getType(), E.Width), Call.getIntrinsicID(), Arguments,
                                   isa<FPMathOperator>(Call) ? FMFSource(&Call) : FMFSource());
}

Value *emitClone(Emitter &E, CallBase &Call, const Spmd &Callee) {
  Function *&Clone = E.Clones[&Callee];
  if (!Clone)
    Clone = &vectorize(Callee, E.Width, /*Masked=*/true)->release();
  SmallVector<Value *> Arguments;
  for (auto [Operand, Form] : zip(Call.args(), Callee.Parameters))
    Arguments.push_back(Form.isVarying() ? E.vector(Operand) : E.held(Operand));
  Arguments.push_back(E.Mask);
  return E.Builder.CreateCall(Clone, Arguments);
}

/// Vector libraries have no masked forms; lanes that are off get an argument that is cheap and
/// valid.
Value *emitRoutine(Emitter &E, CallBase &Call, Machine::VectorRoutine Routine) {
  Type *Part = widen(Call.getType(), Routine.Width);
  const FunctionCallee Callee = E.Lanes.function().getParent()->getOrInsertFunction(
      Routine.Name, FunctionType::get(Part, SmallVector<Type *>(Call.arg_size(), Part), false));
  SmallVector<Value *> Results;
  for (unsigned Lane = 0; Lane < E.Width; Lane += Routine.Width) {
    SmallVector<Value *> Arguments;
    for (Value *Operand : Call.args()) {
      Value *All = E.vector(Operand);
      Arguments.push_back(lanesOf(E.Builder,
                                  blend(E.Builder, E.Mask, All, ConstantFP::get(All->getType(), 1)),
                                  Lane, Routine.Width));
    }
    CallInst *Result = E.Builder.CreateCall(Callee, Arguments);
    Result->setDoesNotAccessMemory();
    Result->setDoesNotThrow();
    Results.push_back(Result);
  }
  return Results.size() == 1 ? Results.front() : concatenateVectors(E.Builder, Results);
}

/// Passes a vector through memory, where a loop can index its lanes. Booleans are held as bytes.
class LaneArray {
public:
  LaneArray(Emitter &E, Type *Element)
      : Builder(E.Builder), Element(Element), Width(E.Width), Stored(storedType(Element)),
        Storage(stackVariable(Builder, widen(Stored, Width))) {}

  void setAll(Value *Vector) {
    Builder.CreateAlignedStore(Builder.CreateZExt(Vector, widen(Stored, Width)), Storage,
                               Storage->getAlign());
  }
  Value *all() {
    return Builder.CreateTrunc(
        Builder.CreateAlignedLoad(widen(Stored, Width), Storage, Storage->getAlign()),
        widen(Element, Width));
  }
  void set(Value *Lane, Value *Scalar) {
    Builder.CreateStore(Builder.CreateZExt(Scalar, Stored),
                        Builder.CreateGEP(Stored, Storage, Lane));
  }
  Value *at(Value *Lane) {
    return Builder.CreateTrunc(Builder.CreateLoad(Stored, Builder.CreateGEP(Stored, Storage, Lane)),
                               Element);
  }

private:
  IRBuilder<> &Builder;
  Type *Element;
  unsigned Width;
  Type *Stored;
  AllocaInst *Storage;
};

/// Calls the scalar function for each active lane in turn. At least one lane is active.
Value *emitByLane(Emitter &E, Instruction &Call) {
  IRBuilder<> &Builder = E.Builder;
  SmallVector<std::optional<LaneArray>> Operands(Call.getNumOperands());
  for (const Use &Operand : Call.operands())
    if (E.shapeOf(Operand).isUniform())
      E.held(Operand);
    else
      Operands[Operand.getOperandNo()].emplace(E, Operand->getType()).setAll(E.vector(Operand));
  SmallVector<LaneArray> Results;
  for (Type *Field : fieldsOf(Call.getType()))
    Results.emplace_back(E, Field).setAll(Constant::getNullValue(widen(Field, E.Width)));

  Value *Active = Builder.CreateZExt(maskBits(Builder, E.Mask), Builder.getInt64Ty());
  BasicBlock *Before = Builder.GetInsertBlock();
  BasicBlock *Next = newBlock(Builder, "lane");
  BasicBlock *Done = newBlock(Builder, "called");
  Builder.CreateBr(Next);
  Builder.SetInsertPoint(Next);
  PHINode *Left = Builder.CreatePHI(Builder.getInt64Ty(), 2);
  Value *Lane = Builder.CreateBinaryIntrinsic(Intrinsic::cttz, Left, Builder.getTrue());
  Instruction *Copy = Call.clone();
  if (auto *Each = dyn_cast<CallInst>(Copy))
    Each->setTailCallKind(CallInst::TCK_None);
  for (auto [Operand, Array] : zip(Copy->operands(), Operands))
    Operand = Array ? Array->at(Lane) : E.held(Operand);
  Builder.Insert(Copy);
  const bool IsRecord = Call.getType()->isStructTy();
  for (auto [Position, Array] : enumerate(Results))
    Array.set(Lane, IsRecord ? Builder.CreateExtractValue(Copy, Position) : Copy);
  Value *Rest = Builder.CreateAnd(Left, Builder.CreateSub(Left, Builder.getInt64(1)));
  Left->addIncoming(Active, Before);
  Left->addIncoming(Rest, Next);
  markFinished(*Builder.CreateCondBr(Builder.CreateIsNull(Rest), Done, Next));

  Builder.SetInsertPoint(Done);
  if (!IsRecord)
    return Results.empty() ? nullptr : Results.front().all();
  Value *Record = PoisonValue::get(widen(Call.getType(), E.Width));
  for (auto [Position, Array] : enumerate(Results))
    Record = Builder.CreateInsertValue(Record, Array.all(), Position);
  return Record;
}

} // namespace

Value *emitForLanes(Emitter &E, Instruction &Call, Value *Mask) {
  Value *Active = std::exchange(E.Mask, Mask);
  Value *Result = emitByLane(E, Call);
  E.Mask = Active;
  return Result;
}

Value *emitCall(Emitter &E, CallBase &Call) {
  // `powi` with a varying exponent counts as inline for scheduling, so it may run with no lane on.
  if (Machine::computesInline(Call))
    return hasUniformFlags(E, Call)
               ? emitIntrinsic(E, Call)
               : emitForLanes(E, Call, Constant::getAllOnesValue(E.Mask->getType()));
  if (const Spmd *Callee = E.Lanes.cloneFor(Call))
    return emitClone(E, Call, *Callee);
  if (const auto Routine = E.Lanes.Target.vectorRoutineFor(Call, E.Width))
    return emitRoutine(E, Call, *Routine);
  if (const std::optional<math::LibmCall> Math = vectorMathOf(E.Lanes, Call))
    return emitVectorMath(E, *Math, Call);
  if (countSimdCalls(Call, E.Lanes, E.Width, !isAllOn(E.Mask)) != 0)
    return emitSimdCalls(E, Call);
  return emitByLane(E, Call);
}

} // namespace weft
