// The function takes a worker and a range of blocks, and how it goes from region to region depends
// on the threads' Company. If they keep together, each region jumps to the next as the kernel's own
// blocks did. If they scatter, it runs in rounds: every region that has a thread ready, until none
// has, and then all barriers open at once. The regions are called at first and inlined at the end.

#include "cuda/Block.h"

#include "cuda/Primitives.h"
#include "cuda/Rows.h"
#include "cuda/Sharing.h"
#include "lanes/Polish.h"
#include "support/Fields.h"
#include "support/Repeat.h"
#include "support/Scratch.h"
#include "support/Variables.h"
#include "support/Vectors.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/IR/Verifier.h"

namespace weft::cuda {
namespace {

/// Up to this size the threads' slots are on the stack, where LLVM sees that nothing else points.
constexpr uint64_t MostOnStack = 128 * 1024;

class BlockEmitter {
public:
  BlockEmitter(const Function &Kernel, const Variant &For, const Regions &Cut, ArrayRef<Pace> Paces)
      : Kernel(Kernel), For(For), Cut(Cut), Paces(Paces), Builder(Kernel.getContext()),
        First(*Cut.Parts.front().Code),
        Code(FunctionType::get(Builder.getVoidTy(),
                               {Builder.getPtrTy(), Builder.getInt64Ty(), Builder.getInt64Ty()},
                               false),
             Kernel.getName() + ".blocks", First.function(), First.analyses()),
        F(Code.function()), Arguments(FirstArgument) {}

  BlockCode emit() {
    markMadeByWeft(F);
    F.setAlignment(Align(64));
    F.addFnAttr("min-legal-vector-width", std::to_string(Machine(F, Code.analyses()).RegisterBits));
    Builder.SetInsertPoint(newBlock());
    Builder.SetCurrentDebugLocation(giveDebugScope(F, Kernel.getSubprogram(), {}));
    readLaunch();
    emitGrid();
    Builder.CreateRetVoid();

    for (CallInst *Call : Calls)
      inlineCall(*Call);
    for (Instruction *I : SmallVector<Instruction *>(make_pointer_range(instructions(F))))
      if (auto *Call = dyn_cast<CallInst>(I); Call && Call->hasFnAttr(Attribute::AlwaysInline))
        inlineCall(*Call);
    forgetInvariance();
    placeSharedVariables();
    cheapenAtomics(F);
    if (verifyFunction(F, &errs()))
      report_fatal_error("weft: internal error: invalid code for the kernel " +
                         Twine(sourceNameOf(Kernel)));
    polish(Code);
    return {&Code.release(), Cut.Memory.SlotBytes > MostOnStack ? Cut.Memory.SlotBytes : 0};
  }

private:
  BasicBlock *newBlock() { return BasicBlock::Create(F.getContext(), "", &F); }
  Value *bytes(uint64_t Count) {
    return stackVariable(Builder, ArrayType::get(Builder.getInt8Ty(), Count),
                         Align(abi::Alignment));
  }
  Value *at(Value *Base, uint64_t Offset) {
    return Builder.CreatePtrAdd(Base, Builder.getInt64(Offset));
  }

  void readLaunch() {
    Type *Pointer = Builder.getPtrTy(), *Word = Builder.getInt32Ty();
    Value *Worker = Arguments[WorkerAddress] = F.getArg(0);
    Value *Grid = loadField(Builder, Pointer, Worker, offsetof(abi::Worker, Running));
    const abi::Dim Known = For.Threads.value_or(abi::Dim());
    for (auto [Axis, Size] : enumerate(std::array{Known.X, Known.Y, Known.Z})) {
      const size_t Offset = Axis * sizeof(uint32_t);
      Arguments[FirstIndex + 3 + Axis] =
          For.Threads ? cast<Value>(Builder.getInt32(Size))
                      : loadField(Builder, Word, Grid, offsetof(abi::Grid, Threads) + Offset);
      Arguments[FirstIndex + 6 + Axis] =
          loadField(Builder, Word, Grid, offsetof(abi::Grid, Blocks) + Offset);
    }
    Arguments[Slots] = Cut.Memory.SlotBytes > MostOnStack
                           ? loadField(Builder, Pointer, Worker, offsetof(abi::Worker, Scratch))
                           : bytes(Cut.Memory.SlotBytes);
    Arguments[CommonBefore] = bytes(Cut.Memory.CommonBytes);
    Arguments[CommonAfter] = bytes(Cut.Memory.CommonBytes);
    Dynamic = loadField(Builder, Pointer, Worker, offsetof(abi::Worker, Shared));

    Value *Buffer = loadField(Builder, Pointer, Grid, offsetof(abi::Grid, Arguments));
    for (auto [Each, Place] : zip(Kernel.args(), parametersOf(Kernel))) {
      if (!Each.hasByValAttr()) {
        Arguments.push_back(loadField(Builder, Each.getType(), Buffer, Place.Offset));
        continue;
      }
      // No store can reach a copy.
      Arguments.push_back(bytes(Place.Bytes));
      Builder.CreateMemCpy(Arguments.back(), Align(abi::Alignment), at(Buffer, Place.Offset),
                           Align(), Place.Bytes);
    }
  }

  void emitGrid() {
    Value *const *Size = &Arguments[FirstIndex + 6];
    Value *Rest = F.getArg(1);
    SmallVector<Value *> Start;
    for (unsigned Axis = 0; Axis < 3; ++Axis) {
      Value *Wide = Builder.CreateZExt(Size[Axis], Rest->getType());
      Start.push_back(Builder.CreateTrunc(Axis == 2 ? Rest : Builder.CreateURem(Rest, Wide),
                                          Builder.getInt32Ty()));
      Rest = Builder.CreateUDiv(Rest, Wide);
    }
    repeat(Builder, {F.getArg(1), Builder.getInt64(1), F.getArg(2)}, Start,
           [&](Value * /*Number*/, ArrayRef<Value *> Index) {
             copy(Index, &Arguments[FirstIndex]);
             emitBlock();
             SmallVector<Value *> Next;
             Value *Carry = Builder.getTrue();
             for (auto [Axis, Own] : enumerate(Index)) {
               Value *More = Builder.CreateAdd(Own, Builder.CreateZExt(Carry, Own->getType()));
               Carry = Builder.CreateICmpEQ(More, Size[Axis]);
               Next.push_back(Builder.CreateSelect(Carry, Builder.getInt32(0), More));
             }
             return Next;
           });
  }

  void emitBlock() {
    if (any_of(Cut.Parts, [](const Region &Part) {
          return !Part.Code->function().getArg(WorkerAddress)->use_empty();
        }))
      for (unsigned Axis = 0; Axis < 3; ++Axis)
        storeField(Builder, Arguments[FirstIndex + Axis], Arguments[WorkerAddress],
                   offsetof(abi::Worker, Block) + (Axis * sizeof(uint32_t)));
    if (Cut.Keeps != Company::Together) {
      States = at(Arguments[Slots], Cut.State);
      Builder.CreateMemSet(States, Builder.getInt8(0),
                           Builder.CreateMul(threadCount(), Builder.getInt32(sizeof(uint32_t))),
                           Align(abi::Alignment));
    }
    if (Cut.Keeps == Company::Scattered)
      emitRounds();
    else
      emitSequence();
  }

  Value *threadCount() {
    Value *const *Size = &Arguments[FirstIndex + 3];
    return Builder.CreateMul(Size[0], Builder.CreateMul(Size[1], Size[2]));
  }

  void emitRegion(unsigned Number) {
    const bool IsScattered = Cut.Keeps == Company::Scattered;
    RowEmitter Rows(Builder, For, Arguments, Number == 0 ? nullptr : States,
                    IsScattered ? Number : 0);
    Rows.emit(Cut.Parts[Number], Paces[Number]);
    append_range(Calls, Rows.Calls);
    for (std::unique_ptr<Scratch> &Each : Rows.Versions)
      Versions.push_back(std::move(Each));
  }

  void emitSequence() {
    const auto Starts = map_to_vector(Cut.Parts, [&](const Region &) { return newBlock(); });
    BasicBlock *Done = newBlock();
    Builder.CreateBr(Starts.front());
    for (auto [Number, Part] : enumerate(Cut.Parts)) {
      Builder.SetInsertPoint(Starts[Number]);
      Builder.CreateMemCpy(Arguments[CommonBefore], Align(abi::Alignment), Arguments[CommonAfter],
                           Align(abi::Alignment), Cut.Memory.CommonBytes);
      const bool Chooses = Part.Successors.size() + (Part.MayExit ? 1 : 0) > 1;
      if (Chooses)
        storeField(Builder, Builder.getInt32(0), Arguments[CommonAfter], Cut.Next);
      emitRegion(Number);
      if (!Chooses) {
        Builder.CreateBr(Part.Successors.empty() ? Done : Starts[Part.Successors.front()]);
        continue;
      }
      SwitchInst *Choice = Builder.CreateSwitch(
          loadField(Builder, Builder.getInt32Ty(), Arguments[CommonAfter], Cut.Next), Done);
      for (const unsigned Next : Part.Successors)
        Choice->addCase(Builder.getInt32(Next), Starts[Next]);
    }
    Builder.SetInsertPoint(Done);
  }

  Value *anySet(uint64_t Flags) {
    Value *Any = Builder.getInt8(0);
    for (size_t Number = 1; Number < Cut.Parts.size(); ++Number)
      Any = Builder.CreateOr(
          Any, loadField(Builder, Builder.getInt8Ty(), Arguments[CommonAfter], Flags + Number));
    return Builder.CreateIsNotNull(Any);
  }

  /// Runs the threads that can go on until none can, and then opens all barriers.
  void emitRounds() {
    Value *Common = Arguments[CommonAfter];
    Builder.CreateMemSet(Common, Builder.getInt8(0), Cut.Memory.CommonBytes, Align());
    emitRegion(0);
    BasicBlock *Round = newBlock(), *Stuck = newBlock(), *Open = newBlock(), *Done = newBlock();
    Builder.CreateBr(Round);
    Builder.SetInsertPoint(Round);
    for (unsigned Number = 1; Number < Cut.Parts.size(); ++Number) {
      Value *Flag = loadField(Builder, Builder.getInt8Ty(), Common, Cut.Runnable + Number);
      branchOn(Builder, Builder.CreateIsNotNull(Flag), [&] {
        storeField(Builder, Builder.getInt8(0), Common, Cut.Runnable + Number);
        emitRegion(Number);
      });
    }
    Builder.CreateCondBr(anySet(Cut.Runnable), Round, Stuck);
    Builder.SetInsertPoint(Stuck);
    Builder.CreateCondBr(anySet(Cut.Awaited), Open, Done);

    Builder.SetInsertPoint(Open);
    Builder.CreateMemCpy(at(Common, Cut.Runnable), Align(), at(Common, Cut.Awaited), Align(),
                         Cut.Parts.size());
    Builder.CreateMemSet(at(Common, Cut.Awaited), Builder.getInt8(0), Cut.Parts.size(), Align());
    Type *Warp = widen(Builder.getInt32Ty(), abi::WarpSize);
    repeat(Builder, {Builder.getInt32(0), Builder.getInt32(abi::WarpSize), threadCount()}, {},
           [&](Value *Thread, ArrayRef<Value *>) {
             Value *Address = Builder.CreateGEP(Builder.getInt32Ty(), States, Thread);
             Value *Old = Builder.CreateAlignedLoad(Warp, Address, Align(abi::Alignment));
             Builder.CreateAlignedStore(Builder.CreateAnd(Old, ~Regions::Waiting), Address,
                                        Align(abi::Alignment));
             return SmallVector<Value *>();
           });
    Builder.CreateBr(Round);
    Builder.SetInsertPoint(Done);
  }

  /// A structure among the parameters is constant to a thread, but this function fills it.
  void forgetInvariance() {
    for (Instruction &I : instructions(F))
      if (const auto *Load = dyn_cast<LoadInst>(&I);
          Load && !isa<Constant>(getUnderlyingObject(Load->getPointerOperand(), /*MaxLookup=*/0)))
        I.setMetadata(LLVMContext::MD_invariant_load, nullptr);
  }

  void placeSharedVariables() {
    for (GlobalVariable &Each : F.getParent()->globals()) {
      if (!isShared(Each) || Each.isThreadLocal())
        continue;
      convertUsersOfConstantsToInstructions(&Each, &F);
      auto IsOwn = [&](const Use &U) {
        const auto *I = dyn_cast<Instruction>(U.getUser());
        return I && I->getFunction() == &F;
      };
      if (any_of(Each.uses(), IsOwn))
        Each.replaceUsesWithIf(Each.isDeclaration() ? Dynamic : placeFor(Each), IsOwn);
    }
  }

  Value *placeFor(const GlobalVariable &Shared) {
    return stackVariable(Builder, Shared.getValueType(),
                         std::max(Shared.getAlign().valueOrOne(), Align(abi::Alignment)));
  }

  const Function &Kernel;
  const Variant &For;
  const Regions &Cut;
  ArrayRef<Pace> Paces;
  IRBuilder<> Builder;
  const Scratch &First;
  SmallVector<std::unique_ptr<Scratch>> Versions;
  Scratch Code;
  Function &F;
  SmallVector<Value *> Arguments;
  SmallVector<CallInst *> Calls;
  Value *Dynamic = nullptr, *States = nullptr;
};

} // namespace

BlockCode emitBlocks(const Function &Kernel, const Variant &For, const Regions &Cut,
                     ArrayRef<Pace> Paces) {
  return BlockEmitter(Kernel, For, Cut, Paces).emit();
}

} // namespace weft::cuda
