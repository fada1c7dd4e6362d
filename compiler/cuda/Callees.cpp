#include "cuda/Callees.h"

#include "cuda/Primitives.h"
#include "support/Fields.h"
#include "support/Scratch.h"
#include "support/Variables.h"

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/ReplaceConstant.h"

namespace weft::cuda {
namespace {

void remove(Instruction &I) {
  if (!I.use_empty())
    I.replaceAllUsesWith(Constant::getNullValue(I.getType()));
  I.eraseFromParent();
}

/// Empty if there is none.
std::string problemWith(const CallBase &Call, bool Relocatable) {
  if (const auto *Assembly = dyn_cast<InlineAsm>(Call.getCalledOperand()))
    return Assembly->getAsmString().trim().empty() && Call.getType()->isVoidTy()
               ? ""
               : "inline PTX cannot run on a CPU";
  const Function *Callee = Call.getCalledFunction();
  if (!Callee)
    return "";
  if (Callee->getName().starts_with("llvm.nvvm."))
    return ("the GPU instruction `" + Callee->getName() + "` cannot run on a CPU").str();
  if (!isDeviceFunction(*Callee))
    return "";
  if (Callee->isDeclaration() && !Relocatable)
    return "the device function `" + sourceNameOf(*Callee) +
           "` is not defined in this file; if another defines it, compile both with -rdc=true";
  if (any_of(instructions(*Callee), involvesOthers))
    return "`" + sourceNameOf(*Callee) +
           "` has a barrier or a warp operation, and so must be inlined, but is recursive";
  return "";
}

class CalleeLowering {
public:
  explicit CalleeLowering(Function &F)
      : F(F), Builder(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()) {}

  void run() {
    GlobalVariable *Dynamic = F.getParent()->getNamedGlobal(DynamicSharedName);
    if (Dynamic)
      convertUsersOfConstantsToInstructions(Dynamic, &F);
    for (Instruction *I : SmallVector<Instruction *>(make_pointer_range(instructions(F)))) {
      Builder.SetInsertPoint(F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      if (Dynamic && is_contained(I->operands(), Dynamic))
        I->replaceUsesOfWith(Dynamic, field(Builder.getPtrTy(), offsetof(abi::Worker, Shared)));
      Builder.SetInsertPoint(I);
      if (involvesOthers(*I) || primitiveOf(*I))
        lower(cast<CallBase>(*I));
    }
  }

private:
  /// It is asked anew each time, and the calls are merged later.
  Value *field(Type *Ty, size_t Offset) {
    FunctionCallee Ask = F.getParent()->getOrInsertFunction("weft_cuda_worker", Builder.getPtrTy());
    CallInst *Worker = Builder.CreateCall(Ask);
    Worker->setDoesNotAccessMemory();
    Worker->setDoesNotThrow();
    return loadField(Builder, Ty, Worker, Offset);
  }

  Value *index(unsigned Which) {
    Type *Word = Builder.getInt32Ty();
    if (Which == LaneIndex) {
      Value *Row = Builder.CreateAdd(
          index(ThreadIndex + 1), Builder.CreateMul(index(ThreadIndex + 2), index(BlockSize + 1)));
      return Builder.CreateAnd(
          Builder.CreateAdd(index(ThreadIndex), Builder.CreateMul(Row, index(BlockSize))),
          abi::WarpSize - 1);
    }
    const size_t Axis = Which % 3 * sizeof(uint32_t);
    if (Which < BlockSize)
      return field(Word, Axis + (Which < BlockIndex ? offsetof(abi::Worker, Thread)
                                                    : offsetof(abi::Worker, Block)));
    return loadField(
        Builder, Word, field(Builder.getPtrTy(), offsetof(abi::Worker, Running)),
        Axis + (Which < GridSize ? offsetof(abi::Grid, Threads) : offsetof(abi::Grid, Blocks)));
  }

  void lower(CallBase &Call) {
    if (primitiveOf(Call) == Primitive::Index) {
      Call.replaceAllUsesWith(index(indexOf(Call)));
    } else if (primitiveOf(Call) == Primitive::LastError) {
      Call.replaceAllUsesWith(field(Builder.getPtrTy(), offsetof(abi::Worker, LastError)));
    } else if (involvesOthers(Call)) {
      const std::string Message = "`" + sourceNameOf(F) +
                                  "` has a barrier or a warp operation, which on a CPU cannot be "
                                  "reached through a pointer or from another file";
      Builder.CreateCall(F.getParent()->getOrInsertFunction(
                             "weft_cuda_unsupported", Builder.getVoidTy(), Builder.getPtrTy()),
                         Builder.CreateGlobalString(Message));
    }
    remove(Call);
  }

  Function &F;
  IRBuilder<> Builder;
};

/// Whether an instruction of one of `Functions`, or a variable's initializer, refers to `C`.
bool isUsedIn(const Constant &C, const SmallPtrSetImpl<const Function *> &Functions) {
  return any_of(C.users(), [&](const User *U) {
    if (const auto *I = dyn_cast<Instruction>(U))
      return Functions.contains(I->getFunction());
    return isa<GlobalValue>(U) || isUsedIn(*cast<Constant>(U), Functions);
  });
}

} // namespace

void rejectUnsupported(Module &M, bool Relocatable) {
  SmallVector<CallBase *> Rejected;
  DenseSet<std::pair<const DIScope *, unsigned>> Lines;
  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      auto *Call = isDeviceFunction(F) ? dyn_cast<CallBase>(&I) : nullptr;
      const std::string Problem = Call ? problemWith(*Call, Relocatable) : "";
      if (Problem.empty())
        continue;
      const DebugLoc &Where = I.getDebugLoc();
      if (!Where || Lines.insert({Where->getScope(), Where.getLine()}).second)
        M.getContext().diagnose(DiagnosticInfoUnsupported(F, Problem, Where));
      Rejected.push_back(Call);
    }
  for (CallBase *Call : Rejected)
    remove(*Call);
}

void lowerCallees(Module &M, const DeviceCode &Code) {
  SmallPtrSet<const Function *, 16> Callees;
  for (Function &F : M)
    if (isDeviceFunction(F) && !F.isDeclaration() &&
        none_of(Code.Kernels, [&](const DeviceKernel &Each) { return Each.Body == &F; })) {
      CalleeLowering(F).run();
      Callees.insert(&F);
    }
  for (GlobalVariable &Each : M.globals())
    if (isShared(Each) && !Each.isDeclaration() && isUsedIn(Each, Callees))
      Each.setThreadLocal(true);
}

bool needsWorker(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  return Callee ? isDeviceFunction(*Callee) || Callee->getName().starts_with("weft_cuda_")
                : !Call.isInlineAsm();
}

void introduceThread(CallBase &Call, Value *Worker, ArrayRef<Value *> Index, Value *LastError) {
  // Lanes make a call one by one, but each store together. So both go into one function.
  SmallVector<Value *> Operands(Call.operands());
  append_range(Operands, Index);
  Operands.append({Worker, LastError});
  // Nor can they hold every structure.
  IRBuilder<> Caller(&Call);
  Value *Result = nullptr;
  if (Type *Ty = Call.getType(); Ty->isAggregateType()) {
    Result = stackVariable(Caller, Ty, Call.getDataLayout().getABITypeAlign(Ty));
    Operands.push_back(Result);
  }
  auto *Signature =
      FunctionType::get(Result ? Caller.getVoidTy() : Call.getType(),
                        map_to_vector(Operands, [](Value *V) { return V->getType(); }), false);
  Function *Wrapper =
      Function::Create(Signature, GlobalValue::InternalLinkage, "weft.cuda.call", Call.getModule());
  Wrapper->addFnAttr(Attribute::AlwaysInline);
  Wrapper->setDoesNotThrow();
  markMadeByWeft(*Wrapper);

  IRBuilder<> Builder(BasicBlock::Create(Call.getContext(), "", Wrapper));
  Argument *Next = Wrapper->arg_begin();
  Instruction *Copy = Call.clone();
  for (Use &Operand : Copy->operands())
    if (Value *Own = Next++; !isa<Constant>(Operand))
      Operand = Own;
  Value *Own = Next + Index.size();
  for (size_t Axis = 0; Axis < Index.size(); ++Axis)
    storeField(Builder, Next + Axis, Own,
               offsetof(abi::Worker, Thread) + (Axis * sizeof(uint32_t)));
  storeField(Builder, Next + Index.size() + 1, Own, offsetof(abi::Worker, LastError));
  Builder.Insert(Copy)->setDebugLoc({});
  cast<CallInst>(Copy)->setTailCallKind(CallInst::TCK_None);
  if (Result)
    Builder.CreateStore(Copy, Next + Index.size() + 2);
  Signature->getReturnType()->isVoidTy() ? Builder.CreateRetVoid() : Builder.CreateRet(Copy);

  Value *Made = Caller.CreateCall(Wrapper, Operands);
  Call.replaceAllUsesWith(Result ? Caller.CreateLoad(Call.getType(), Result) : Made);
  Call.eraseFromParent();
}

} // namespace weft::cuda
