#include "lanes/Emitter.h"

#include "support/Variables.h"

namespace weft {

Emitter::Emitter(const Spmd &Lanes, unsigned Width, Function &Into, Value *CallMask)
    : Lanes(Lanes), Width(Width), Builder(Into.getContext()), CallMask(CallMask) {
  for (auto [Original, Parameter] : zip(Lanes.function().args(), Into.args()))
    Parameters[&Original] = &Parameter;
}

void Emitter::enter(BasicBlock *Into) {
  Builder.SetInsertPoint(Into);
  Held.clear();
  Vectors.clear();
  Fields.clear();
}

Type *Emitter::heldType(const Value *V) const {
  return shapeOf(V).isVarying() ? widen(V->getType(), Width) : V->getType();
}

AllocaInst *Emitter::variableOf(const Value &V) {
  AllocaInst *&Variable = VariableOf[&V];
  if (!Variable)
    Variable = Variables.emplace_back(stackVariable(Builder, heldType(&V)));
  return Variable;
}

Value *Emitter::held(Value *V) {
  if (!isa<Instruction>(V))
    return isa<Argument>(V) ? Parameters.at(V) : V;
  if (Value *Known = Held.lookup(V))
    return Known;
  return Held[V] = Builder.CreateLoad(heldType(V), variableOf(*V));
}

Value *Emitter::vector(Value *V) {
  const Shape Form = shapeOf(V);
  if (Form.isVarying())
    return held(V);
  if (Value *Known = Vectors.lookup(V))
    return Known;
  return Vectors[V] = Form.isUniform() ? splat(Builder, held(V), Width)
                                       : ramp(Builder, held(V), Form.stride(), Width);
}

Value *Emitter::inLane(Value *V, unsigned Lane, unsigned Depth) {
  const Shape Form = shapeOf(V);
  if (Form.isUniform())
    return held(V);
  if (!Form.isVarying()) {
    const APInt Offset(64, static_cast<uint64_t>(Form.stride()) * Lane);
    return V->getType()->isPointerTy()
               ? Builder.CreatePtrAdd(held(V), Builder.getInt(Offset))
               : Builder.CreateAdd(
                     held(V), Builder.getInt(Offset.trunc(V->getType()->getIntegerBitWidth())));
  }
  // Only what the same loop computes from one varying value; the rest is extracted outside it.
  constexpr unsigned MaxDepth = 4;
  auto *I = dyn_cast<Instruction>(V);
  // A stride that only the running program knows.
  const bool IsScaled = I && I->getOpcode() == Instruction::Mul &&
                        none_of(I->operands(), [&](Value *O) { return shapeOf(O).isVarying(); });
  const bool IsRebuilt =
      I && Depth < MaxDepth && I->getParent() == Block &&
      (isa<GetElementPtrInst, SExtInst, ZExtInst>(I) || IsScaled ||
       (I->getOpcode() == Instruction::Add && I->getType()->isIntegerTy(64))) &&
      count_if(
          I->operands(), [&](const Value *Operand) { return shapeOf(Operand).isVarying(); }) <= 1;
  if (!IsRebuilt)
    return Builder.CreateExtractElement(held(V), Lane);
  Instruction *Copy = I->clone();
  Copy->dropPoisonGeneratingFlags();
  for (Use &Operand : Copy->operands())
    Operand = inLane(Operand, Lane, Depth + 1);
  return Builder.Insert(Copy);
}

void Emitter::substitute(Value &V, Value *Stand) {
  const Shape Form = shapeOf(&V);
  (!Form.isUniform() && !Form.isVarying() ? Vectors
   : isa<Argument>(V)                     ? Parameters
                                          : Held)[&V] = Stand;
}

void Emitter::define(Value &V, Value *Result) {
  Held[&V] = Result;
  Builder.CreateStore(Result, variableOf(V));
}

} // namespace weft
