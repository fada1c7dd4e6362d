#include "device/Core.h"

#include "device/Accesses.h"
#include "device/Intrinsics.h"
#include "device/Math.h"
#include "device/Text.h"
#include "runtime/Abi.h"
#include "support/Collectives.h"

#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/IntegerDivision.h"
#include "llvm/Transforms/Utils/Local.h"

namespace weft {
namespace {

constexpr unsigned WidestInteger = 128;

bool isWide(const Type *Ty) { return Ty->isIntegerTy() && Ty->getIntegerBitWidth() > 64; }

/// Returns whether it changed anything.
bool expand(Instruction &I) {
  if (I.isIntDivRem() && isWide(I.getType())) {
    const bool Divides = I.getOpcode() == Instruction::UDiv || I.getOpcode() == Instruction::SDiv;
    return (Divides ? expandDivision : expandRemainder)(cast<BinaryOperator>(&I));
  }
  // NVPTX gets a conversion to one bit wrong.
  if (isa<FPToSIInst, FPToUIInst>(I) && I.getType()->getIntegerBitWidth() < 32) {
    IRBuilder<> B(&I);
    replace(I, B.CreateTrunc(B.CreateFPToSI(I.getOperand(0), B.getInt32Ty()), I.getType()));
    return true;
  }
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (!Call)
    return false;
  if (Value *Simpler = expandIntrinsic(*Call))
    Call->replaceAllUsesWith(Simpler);
  else if (!isHint(*Call))
    return false;
  Call->eraseFromParent();
  return true;
}

void expandOperations(Function &Kernel) {
  for (bool Changed = true; Changed;) {
    Changed = false;
    for (Instruction *I : to_vector(make_pointer_range(instructions(Kernel))))
      Changed |= expand(*I);
  }
}

/// Follows each field of a struct from where it is read back to where it was put in.
class StructSplitter {
public:
  void run(Function &Kernel) {
    const auto All = to_vector(make_pointer_range(instructions(Kernel)));
    for (Instruction *I : All)
      if (auto *Read = dyn_cast<ExtractValueInst>(I); Read && Read->getNumIndices() == 1)
        replace(*Read, field(Read->getAggregateOperand(), Read->getIndices().front()));
    Fields.clear();
    for (BasicBlock &Block : Kernel)
      for (PHINode &Phi : make_early_inc_range(Block.phis()))
        if (Phi.getType()->isStructTy() && !IsIncomplete)
          replace(Phi, PoisonValue::get(Phi.getType()));
  }

  /// A struct came from somewhere else, such as a load.
  bool IsIncomplete = false;

private:
  Value *field(Value *Whole, unsigned Index) {
    if (auto *Fixed = dyn_cast<Constant>(Whole))
      return Fixed->getAggregateElement(Index);
    if (auto *Insert = dyn_cast<InsertValueInst>(Whole); Insert && Insert->getNumIndices() == 1)
      return Insert->getIndices().front() == Index ? Insert->getInsertedValueOperand()
                                                   : field(Insert->getAggregateOperand(), Index);
    if (Value *Known = Fields.lookup({Whole, Index}))
      return Known;
    Type *Ty = ExtractValueInst::getIndexedType(Whole->getType(), Index);
    if (!isa<PHINode, SelectInst, FreezeInst>(Whole)) {
      IsIncomplete = true;
      return PoisonValue::get(Ty);
    }
    Instruction *Part = cast<Instruction>(Whole)->clone();
    Part->mutateType(Ty);
    Part->clearSubclassOptionalData();
    Part->insertBefore(cast<Instruction>(Whole)->getIterator());
    Fields[{Whole, Index}] = Part;
    for (Use &Operand : Part->operands())
      if (Operand->getType() == Whole->getType())
        Operand = field(Operand, Index);
    return Part;
  }

  DenseMap<std::pair<Value *, unsigned>, Value *> Fields;
};

void removeDeadCode(Function &Kernel) {
  SmallVector<WeakTrackingVH> All(make_pointer_range(instructions(Kernel)));
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(All);
}

bool isCoreCall(const CallInst &Call) {
  return Call.getCalledOperand()->getName() == ItemFunction || mathFunction(Call) ||
         collectiveOf(Call) == Collective::Votes ||
         is_contained({Intrinsic::ctpop, Intrinsic::ctlz}, Call.getIntrinsicID());
}

bool isCore(const Instruction &I) {
  if (I.getType()->isStructTy() || any_of(inputsOf(I), [](const Value *V) {
        return V->getType()->isStructTy() || !isa<Instruction, Argument, BasicBlock, ConstantInt,
                                                  ConstantFP, UndefValue, ConstantPointerNull>(V);
      }))
    return false;
  if (const auto *Call = dyn_cast<CallInst>(&I))
    return isCoreCall(*Call);
  if (const auto *Variable = dyn_cast<AllocaInst>(&I))
    return Variable->isStaticAlloca();
  if (isa<LoadInst, StoreInst>(I))
    return !I.isAtomic() && !getLoadStoreType(&I)->isPointerTy();
  if (isa<CastInst>(I))
    return !I.getType()->isPointerTy() && !I.getOperand(0)->getType()->isPointerTy();
  return isa<BinaryOperator, UnaryOperator, CmpInst, SelectInst, PHINode, FreezeInst,
             GetElementPtrInst, BranchInst, SwitchInst, ReturnInst, UnreachableInst>(I);
}

Refusal unsupported(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return {"NoDeviceForm", "Weft has no device code for " +
                              (Call ? describeCall(*Call)
                                    : "this use of LLVM's `" + std::string(I.getOpcodeName()) +
                                          "`" + describeLine(I))};
}

/// What to call `Ty`, if devices lack it.
std::optional<std::string> missingType(const Type *Ty) {
  if (Ty->isStructTy()) {
    for (const Type *Field : Ty->subtypes())
      if (std::optional<std::string> Missing = missingType(Field))
        return Missing;
    return std::nullopt;
  }
  if (Ty->isIntegerTy() && Ty->getIntegerBitWidth() > WidestInteger)
    return "integers of " + std::to_string(Ty->getIntegerBitWidth()) + " bits";
  if (Ty->isFloatingPointTy() && !Ty->isFloatTy() && !Ty->isDoubleTy())
    return Ty->is16bitFPTy() ? "half precision" : "more precision than `double`";
  if (Ty->isVectorTy() || Ty->isArrayTy())
    return "vector types";
  return std::nullopt;
}

/// Every work-item in flight has its own copy. A GPU runs a few hundred thousand at once, and PoCL
/// puts those of a whole work-group on one thread's stack.
Obstacle checkPrivateMemory(const Function &Kernel) {
  constexpr uint64_t MostKiB = 16;
  uint64_t Bytes = 0;
  for (const Instruction &I : Kernel.getEntryBlock())
    if (const auto *Array = dyn_cast<AllocaInst>(&I); Array && Array->isStaticAlloca())
      Bytes += Array->getAllocatedType()->getArrayNumElements();
  if (Bytes <= MostKiB * 1024)
    return std::nullopt;
  return Refusal{"TooLarge", "an iteration's local arrays take " + std::to_string(Bytes) +
                                 " bytes, and a device has room for " + std::to_string(MostKiB) +
                                 " KiB"};
}

Obstacle checkAll(Function &Kernel, function_ref<Obstacle(const Instruction &)> Check) {
  for (const Instruction &I : instructions(Kernel))
    if (Obstacle Found = Check(I))
      return Found;
  return std::nullopt;
}

} // namespace

Function &kernelOf(Module &M) { return *M.getFunction(abi::KernelName); }

Obstacle checkTypes(const Instruction &I) {
  std::optional<std::string> Missing = missingType(I.getType());
  for (const Value *Operand : I.operands())
    if (!Missing)
      Missing = missingType(Operand->getType());
  if (Missing)
    return Refusal{"DeviceType", "devices do not compute with " + *Missing + describeLine(I)};
  if (isa<SIToFPInst, UIToFPInst, FPToSIInst, FPToUIInst>(I) &&
      (isWide(I.getType()) || isWide(I.getOperand(0)->getType())))
    return Refusal{"DeviceType", "devices do not convert between floating point and integers of "
                                 "over 64 bits" +
                                     describeLine(I)};
  return std::nullopt;
}

Obstacle reduceToCore(const Module &M, std::unique_ptr<Module> &Core) {
  Core = CloneModule(M);
  Function &Kernel = kernelOf(*Core);
  removeUnreachableBlocks(Kernel);
  if (Obstacle Found = checkAll(Kernel, checkTypes))
    return Found;
  expandOperations(Kernel);
  StructSplitter Splitter;
  Splitter.run(Kernel);
  if (Splitter.IsIncomplete)
    return Refusal{"NoDeviceForm", "Weft has no device code for a struct that is used as a whole"};
  simplifyAccesses(Kernel);
  removeDeadCode(Kernel);
  if (Obstacle Found = checkPrivateMemory(Kernel))
    return Found;
  return checkAll(Kernel, [](const Instruction &I) -> Obstacle {
    return isCore(I) ? checkTypes(I) : unsupported(I);
  });
}

} // namespace weft
