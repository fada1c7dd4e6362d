#include "support/Collectives.h"

#include "llvm/Transforms/Utils/LoopUtils.h"

namespace weft {

static constexpr StringLiteral KindAttribute = "weft-collective", RelayTag = "weft.relay";

CallInst *createCollective(IRBuilder<> &Builder, Collective Which, ArrayRef<Value *> Arguments) {
  const bool HasResult = Which == Collective::Previous || Which == Collective::Prefix;
  const auto Types = map_to_vector(Arguments, [](const Value *V) { return V->getType(); });
  std::string Name;
  raw_string_ostream(Name) << "weft.collective." << static_cast<int>(Which) << '.' << *Types[0];
  auto *Callee = cast<Function>(
      Builder.GetInsertBlock()
          ->getModule()
          ->getOrInsertFunction(
              Name, FunctionType::get(HasResult ? Types[0] : Builder.getVoidTy(), Types, false))
          .getCallee());
  Callee->addFnAttr(KindAttribute, std::to_string(static_cast<int>(Which)));
  Callee->setDoesNotThrow();
  Callee->setWillReturn();
  Callee->setMemoryEffects(HasResult ? MemoryEffects::none()
                                     : MemoryEffects::inaccessibleMemOnly());
  return Builder.CreateCall(Callee, Arguments);
}

std::optional<Collective> collectiveOf(const Value &V) {
  const Function *Callee = isa<CallInst>(V) ? cast<CallInst>(V).getCalledFunction() : nullptr;
  if (!Callee || !Callee->hasFnAttribute(KindAttribute))
    return std::nullopt;
  return static_cast<Collective>(Callee->getFnAttributeAsParsedInteger(KindAttribute));
}

bool abandons(const Value &V) { return collectiveOf(V) && V.getType()->isVoidTy(); }

void markRelay(PHINode &Phi) { Phi.setMetadata(RelayTag, MDNode::get(Phi.getContext(), {})); }

bool isRelay(const PHINode &Phi) { return Phi.hasMetadata(RelayTag); }

Value *combine(IRBuilderBase &Builder, RecurKind Operation, Value *A, Value *B) {
  if (RecurrenceDescriptor::isIntMinMaxRecurrenceKind(Operation))
    return Builder.CreateBinaryIntrinsic(getMinMaxReductionIntrinsicOp(Operation), A, B);
  return Builder.CreateBinOp(
      static_cast<Instruction::BinaryOps>(RecurrenceDescriptor::getOpcode(Operation)), A, B);
}

} // namespace weft
