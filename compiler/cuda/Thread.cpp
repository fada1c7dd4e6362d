#include "cuda/Thread.h"

#include "cuda/Callees.h"
#include "cuda/GridLoops.h"
#include "cuda/Primitives.h"
#include "cuda/Retarget.h"
#include "cuda/Sharing.h"
#include "cuda/Simplify.h"
#include "support/Collectives.h"
#include "support/Processor.h"
#include "support/Scratch.h"
#include "support/Variables.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace weft::cuda {
namespace {

bool isOnlyRead(const Value &Address) {
  return all_of(Address.uses(), [](const Use &U) {
    if (isa<GetElementPtrInst>(U.getUser()))
      return isOnlyRead(*U.getUser());
    const auto *Call = dyn_cast<CallBase>(U.getUser());
    return isa<LoadInst>(U.getUser()) ||
           (isa_and_nonnull<MemTransferInst>(Call) && U.getOperandNo() == 1) ||
           (Call && Call->isArgOperand(&U) && Call->isByValArgument(U.getOperandNo()));
  });
}

class ThreadMaker {
public:
  ThreadMaker(Function &Kernel, const Variant &For, const Scratch &Code)
      : Kernel(Kernel), For(For), F(Code.function()),
        Builder(BasicBlock::Create(F.getContext(), "", &F)) {}

  void make() {
    findIndices();
    LastError = Builder.CreateAlloca(Builder.getInt32Ty());
    Builder.CreateStore(Builder.getInt32(0), LastError);
    copyKernel();
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (auto *Call = dyn_cast<CallBase>(&I))
        lower(*Call);
    // A thread that has failed an assertion must look to lanes like one that has exited.
    for (BasicBlock &Block : F)
      if (isa<UnreachableInst>(Block.getTerminator()) &&
          any_of(Block, [](const Instruction &I) { return I.mayHaveSideEffects(); }))
        ReplaceInstWithInst(Block.getTerminator(), ReturnInst::Create(F.getContext()));
  }

private:
  /// A parameter that is at least `Least` and less than `End`.
  Value *within(unsigned Parameter, uint64_t Least, uint64_t End) {
    if (Least + 1 == End)
      return Builder.getInt32(Least);
    F.addParamAttr(Parameter, Attribute::get(F.getContext(), Attribute::Range,
                                             ConstantRange(APInt(32, Least), APInt(32, End))));
    F.addParamAttr(Parameter, Attribute::NoUndef);
    return F.getArg(Parameter);
  }

  void findIndices() {
    constexpr std::array<uint64_t, 3> MostBlocks{INT32_MAX, UINT16_MAX, UINT16_MAX};
    const abi::Dim Most = For.Threads.value_or(abi::Dim{abi::MaxThreads, abi::MaxThreads, 64});
    const std::array<uint64_t, 3> Sizes{Most.X, Most.Y, Most.Z};
    for (unsigned Axis = 0; Axis < 3; ++Axis) {
      Indices[BlockIndex + Axis] = within(parameterFor(BlockIndex + Axis), 0, MostBlocks[Axis]);
      Indices[GridSize + Axis] = within(parameterFor(GridSize + Axis), 1, MostBlocks[Axis] + 1);
      Indices[BlockSize + Axis] =
          within(parameterFor(BlockSize + Axis), For.Threads ? Sizes[Axis] : 1, Sizes[Axis] + 1);
      if (!For.IsFlat)
        Indices[ThreadIndex + Axis] = within(Column + Axis, 0, Sizes[Axis]);
    }
    if (For.IsFlat) {
      Value *Number = within(Column, 0, For.mostThreads());
      Value *Row = Builder.CreateUDiv(Number, Indices[BlockSize]);
      Indices[ThreadIndex] = Builder.CreateURem(Number, Indices[BlockSize]);
      Indices[ThreadIndex + 1] = Builder.CreateURem(Row, Indices[BlockSize + 1]);
      Indices[ThreadIndex + 2] = Builder.CreateUDiv(Row, Indices[BlockSize + 1]);
    }
    // Where warps matter, each starts at a multiple of 32 in its row.
    Value *Number = For.IsFlat || needsLockstep(Kernel)
                        ? F.getArg(Column)
                        : Builder.CreateAdd(F.getArg(Column), F.getArg(RowStart));
    Indices[LaneIndex] = Builder.CreateAnd(Number, abi::WarpSize - 1);
  }

  Value *argumentFor(Argument &Original) {
    Argument *Own = F.getArg(FirstArgument + Original.getArgNo());
    if (!Original.hasByValAttr()) {
      if (Original.hasNoAliasAttr())
        Own->addAttr(Attribute::NoAlias);
      return Own;
    }
    const Align Alignment = Original.getParamAlign().valueOrOne();
    const uint64_t Bytes = Original.getPassPointeeByValueCopySize(F.getDataLayout());
    Own->addAttr(Attribute::NoAlias);
    Own->addAttr(Attribute::ReadOnly);
    Own->addAttr(Attribute::getWithAlignment(F.getContext(), Alignment));
    F.addDereferenceableParamAttr(Own->getArgNo(), Bytes);
    if (isOnlyRead(Original))
      return Own;
    Value *Copy = stackVariable(Builder, Original.getParamByValType(), Alignment);
    Builder.CreateMemCpy(Copy, Alignment, Own, Alignment, Bytes);
    return Copy;
  }

  void copyKernel() {
    BasicBlock *Entry = Builder.GetInsertBlock();
    const auto Arguments =
        map_to_vector(Kernel.args(), [&](Argument &A) { return argumentFor(A); });
    copyBody(Kernel, F, Arguments);
    Builder.CreateBr(Entry->getNextNode());
    MergeBlockIntoPredecessor(Entry->getNextNode());
  }

  void lower(CallBase &Call) {
    if (primitiveOf(Call) == Primitive::Index)
      Call.replaceAllUsesWith(Indices[indexOf(Call)]);
    else if (primitiveOf(Call) == Primitive::LastError)
      Call.replaceAllUsesWith(LastError);
    else if (needsWorker(Call))
      introduceThread(Call, F.getArg(WorkerAddress), ArrayRef(Indices).take_front(3), LastError);
  }

  Function &Kernel;
  const Variant &For;
  Function &F;
  IRBuilder<> Builder;
  std::array<Value *, LaneIndex + 1> Indices{};
  Value *LastError = nullptr;
};

/// Such loads can move anywhere, and be repeated after a barrier.
void markConstantLoads(Function &F) {
  for (Instruction &I : instructions(F))
    if (auto *Load = dyn_cast<LoadInst>(&I); Load && Load->isSimple()) {
      const Value *Object = getUnderlyingObject(Load->getPointerOperand(), /*MaxLookup=*/0);
      const auto *Parameter = dyn_cast<Argument>(Object);
      if (Parameter ? Parameter->onlyReadsMemory() : isConstantMemory(*Object))
        Load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(F.getContext(), {}));
    }
}

} // namespace

bool needsLockstep(const Function &Kernel) {
  return any_of(instructions(Kernel),
                [](const Instruction &I) { return involvesWarp(I) || mayTalkWithinWarp(I); });
}

std::unique_ptr<Scratch> makeThread(Function &Kernel, const Variant &For,
                                    FunctionAnalysisManager &Analyses) {
  IRBuilder<> Types(Kernel.getContext());
  SmallVector<Type *> Parameters(WorkerAddress, Types.getInt32Ty());
  Parameters.resize(FirstArgument, Types.getPtrTy());
  append_range(Parameters, Kernel.getFunctionType()->params());
  auto Code = std::make_unique<Scratch>(FunctionType::get(Types.getVoidTy(), Parameters, false),
                                        Kernel.getName() + ".thread", Kernel, Analyses);
  Function &F = Code->function();
  F.setConvergent();
  if (!For.IsLastResort && mayAimAtAvx2(F))
    aimAtAvx2(F, /*WithFma=*/true);
  ThreadMaker(Kernel, For, *Code).make();
  markConstantLoads(F);
  cleanUpThread(*Code);
  keepStepInGridLoops(*Code, For);
  optimizeThread(*Code);
  straighten(*Code);
  lowerSharing(*Code);
  return Code;
}

SmallVector<Shape> shapesInRow(const Function &Thread) {
  SmallVector<Shape> Shapes(Thread.arg_size(), Shape::uniform());
  Shapes[Column] = Shape::strided(1);
  return Shapes;
}

SmallVector<Shape> shapesInBlock(const Function &Thread) {
  SmallVector<Shape> Shapes(FirstIndex, Shape::varying());
  Shapes.resize(Thread.arg_size(), Shape::uniform());
  return Shapes;
}

} // namespace weft::cuda
