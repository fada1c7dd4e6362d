#include "prepare/Screen.h"

#include "analysis/Effects.h"
#include "prepare/SimdAdoption.h"
#include "source/Directives.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopIterator.h"

namespace weft {

Obstacle screenFunction(const Function &F) {
  if (F.hasFnAttribute(Attribute::StrictFP))
    return Refusal{"StrictFloatingPoint", "the function accesses the floating-point environment"};
  for (const Attribute::AttrKind Sanitizer :
       {Attribute::SanitizeAddress, Attribute::SanitizeHWAddress, Attribute::SanitizeMemory,
        Attribute::SanitizeThread, Attribute::SanitizeMemTag, Attribute::SanitizeType,
        Attribute::SanitizeNumericalStability})
    if (F.hasFnAttribute(Sanitizer))
      return Refusal{"Sanitized", "a sanitizer checks this function's accesses one by one"};
  if (F.hasFnAttribute(Attribute::NoImplicitFloat))
    return Refusal{"NoVectorRegisters", "the function may not use vector registers"};
  if (F.hasOptSize())
    return Refusal{"OptimizedForSize", "the function is cold or optimized for size"};
  if (F.callsFunctionThatReturnsTwice() || F.isPresplitCoroutine())
    return Refusal{"UnusualControl", "the function is a coroutine or calls `setjmp`"};
  return std::nullopt;
}

Refusal refuseCall(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  const std::string Name = describeCall(Call);
  if (!Callee)
    return {"OpaqueCall", "it goes through " + Name + ", whose effects are unknown"};
  if (is_contained({Intrinsic::stacksave, Intrinsic::stackrestore}, Callee->getIntrinsicID()))
    return {"DynamicStack", "it has a variable-length array" + describeLine(Call)};
  if (Callee->getName().starts_with("__kmpc_"))
    return {"OpaqueCall", "it calls " + Name};
  if (is_contained({"__mulsc3", "__muldc3", "__divsc3", "__divdc3"}, Callee->getName()))
    return {"OpaqueCall", "its complex arithmetic" + describeLine(Call) +
                              " calls a library; -fcx-limited-range would inline it"};
  if (Callee->hasFnAttribute("alloc-family"))
    return {"OpaqueCall", "it allocates or frees memory through " + Name};
  if (Callee->isDeclaration() &&
      (Call.getType()->isVoidTy() || Callee->isIntrinsic() || Call.getType()->isPointerTy() ||
       Callee->getName().starts_with("lgamma") ||
       any_of(Call.args(), [](const Value *V) { return V->getType()->isPointerTy(); })))
    return {"OpaqueCall", "it calls " + Name + ", whose effects are unknown"};
  if (Callee->isDeclaration())
    return {"OpaqueCall",
            "it calls " + Name +
                ", whose effects are unknown; define it in this file, use -flto, or declare it "
                "`__attribute__((const))` if it only computes a result"};
  return {"OpaqueCall", "it calls " + Name + ", which is recursive, too large or replaceable"};
}

static bool fitsInLanes(Type *Ty) {
  if (auto *Record = dyn_cast<StructType>(Ty))
    return all_of(Record->elements(),
                  [](Type *Field) { return !Field->isStructTy() && fitsInLanes(Field); });
  return Ty->isVoidTy() || Ty->isLabelTy() || Ty->isIntegerTy() || Ty->isFloatTy() ||
         Ty->isDoubleTy() || (Ty->isPointerTy() && Ty->getPointerAddressSpace() == 0);
}

bool mayBeUnfusedByClang(const Instruction &I) {
  using namespace PatternMatch;
  const Triple &Target = I.getModule()->getTargetTriple();
  if (!(Target.isAArch64() || Target.isRISCV()) || !match(&I, m_Intrinsic<Intrinsic::fmuladd>()) ||
      I.hasAllowReassoc())
    return false;
  // A chain that is too long to follow may be such a sum.
  constexpr unsigned Budget = 256;
  SmallSetVector<const Value *, 8> Addends;
  Addends.insert(I.getOperand(2));
  for (unsigned Next = 0; Next < Addends.size() && Next < Budget && !Addends.contains(&I); ++Next)
    if (const auto *Part = dyn_cast<Instruction>(Addends[Next])) {
      if (match(Part, m_Intrinsic<Intrinsic::fmuladd>()))
        Addends.insert(Part->getOperand(2));
      else if (isa<PHINode, SelectInst>(Part) || Part->getOpcode() == Instruction::FAdd)
        Addends.insert_range(Part->operand_values());
    }
  return Addends.contains(&I) || Addends.size() >= Budget;
}

Obstacle screenInstruction(const Instruction &I) {
  if (mayBeUnfusedByClang(I))
    return Refusal{"FusedSum",
                   "on this target Clang rounds the sum of products" + describeLine(I) +
                       " differently if it vectorizes it; -ffp-contract=off or =fast lifts that"};
  if (I.isVolatile())
    return Refusal{"Volatile", describeAccess(I) + " is volatile"};
  if (I.isAtomic() &&
      !(isa<AtomicRMWInst>(I) && cast<AtomicRMWInst>(I).getOrdering() == AtomicOrdering::Monotonic))
    return Refusal{"Atomic", "an atomic operation" + describeLine(I) +
                                 " may synchronize with another thread"};
  if (isa<AllocaInst, VAArgInst>(I))
    return Refusal{"DynamicStack", "it has a variable-length array or `va_arg`" + describeLine(I)};
  return screenTypes(I);
}

Obstacle screenTypes(const Instruction &I) {
  bool Fits = fitsInLanes(I.getType()) &&
              all_of(I.operands(), [](const Value *V) { return fitsInLanes(V->getType()); });
  if (isa<LoadInst, StoreInst>(I)) {
    Type *Stored = getLoadStoreType(&I);
    Fits = Fits && !Stored->isStructTy() &&
           I.getDataLayout().getTypeSizeInBits(Stored) ==
               I.getDataLayout().getTypeAllocSizeInBits(Stored);
  }
  if (!Fits)
    return Refusal{"UnsupportedType", "a value" + describeLine(I) +
                                          " has a type that lanes cannot hold, such as `long "
                                          "double` or a vector"};
  return std::nullopt;
}

Obstacle screenLoop(Loop &L, LoopInfo &Loops, const std::optional<Trace> &Path) {
  if (directivesOf(L).Disabled)
    return Refusal{"Disabled", "a pragma turns vectorization off"};
  unsigned Size = 0;
  for (const BasicBlock *Block : L.blocks()) {
    if (Path && Path->Cut.contains(Block))
      continue;
    Size += Block->size();
    for (const Instruction &I : *Block) {
      const auto *Call = dyn_cast<CallBase>(&I);
      if (isa<InvokeInst>(I))
        return Refusal{"MayThrow", "the call to " + describeCall(*Call) + " may throw"};
      const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (Call && (!Callee || (Callee->isDeclaration() && !Callee->isIntrinsic())) &&
          classify(*Call) == CallKind::Opaque && !Call->onlyWritesMemory() &&
          !isVouchedSimdCall(*Call, L))
        return refuseCall(*Call);
      if (Block->hasAddressTaken() || (I.isTerminator() && !isa<BranchInst, SwitchInst>(I)))
        return Refusal{"UnusualControl", "it has a computed `goto`"};
    }
  }
  if (Size > LoopSizeBudget)
    return Refusal{"TooLarge", "it is too large to analyse"};
  constexpr unsigned DepthBudget = 8;
  if (any_of(L.getLoopsInPreorder(), [&](const Loop *Inner) {
        return Inner->getLoopDepth() >= L.getLoopDepth() + DepthBudget;
      }))
    return Refusal{"TooLarge", "the nest below it is too deep to analyse"};
  LoopBlocksRPO Order(&L);
  Order.perform(&Loops);
  if (!L.isLoopSimplifyForm() || containsIrreducibleCFG<const BasicBlock *>(Order, Loops))
    return Refusal{"UnusualControl", "a `goto` jumps into the middle of a loop"};
  return std::nullopt;
}

} // namespace weft
