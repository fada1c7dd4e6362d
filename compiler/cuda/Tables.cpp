#include "cuda/Tables.h"

#include "cuda/Children.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/Path.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace weft::cuda {
namespace {

/// Before the constructors that users can order, and so after their destructors.
constexpr int Priority = 100;

class Writer {
public:
  explicit Writer(Module &M) : M(M) {}

  [[nodiscard]] Constant *word(uint32_t Number) const {
    return ConstantInt::get(Type::getInt32Ty(M.getContext()), Number);
  }
  [[nodiscard]] Constant *wide(uint64_t Number) const {
    return ConstantInt::get(Type::getInt64Ty(M.getContext()), Number);
  }
  [[nodiscard]] Constant *data(Constant *Contents) const {
    return new GlobalVariable(M, Contents->getType(), true, GlobalValue::PrivateLinkage, Contents,
                              "weft.cuda.data");
  }
  [[nodiscard]] Constant *text(StringRef Text) const {
    return data(ConstantDataArray::getString(M.getContext(), Text));
  }
  /// The address of an array of structures.
  [[nodiscard]] Constant *table(const auto &Items, auto FieldsOf) const {
    SmallVector<Constant *> Rows;
    for (const auto &Item : Items)
      Rows.push_back(ConstantStruct::getAnon(FieldsOf(Item)));
    return data(ConstantStruct::getAnon(M.getContext(), Rows));
  }

private:
  Module &M;
};

using Fields = SmallVector<Constant *>;

std::string locationOf(const Function &Kernel) {
  const DISubprogram *Source = Kernel.getSubprogram();
  return Source
             ? (sys::path::filename(Source->getFilename()) + ":" + Twine(Source->getLine())).str()
             : sourceNameOf(Kernel);
}

/// It counts any call that is not inlined.
bool mayLaunch(const Function &Kernel) {
  return any_of(instructions(Kernel), [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    return Call && (!Callee || isDeviceFunction(*Callee) || Callee->getName() == LaunchChildName);
  });
}

Function *caller(Module &M, StringRef Callee, Constant *Argument) {
  IRBuilder<> Builder(M.getContext());
  Function *F = Function::Create(FunctionType::get(Builder.getVoidTy(), false),
                                 GlobalValue::InternalLinkage, "weft.cuda.object", M);
  Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", F));
  Builder.CreateCall(M.getOrInsertFunction(Callee, Builder.getVoidTy(), Builder.getPtrTy()),
                     Argument);
  Builder.CreateRetVoid();
  return F;
}

} // namespace

StructType *kernelRecordType(LLVMContext &Context) {
  Type *Pointer = PointerType::getUnqual(Context), *Word = Type::getInt32Ty(Context);
  return StructType::get(Pointer, Pointer, Pointer, Pointer, Word, Word, Word, Word, Word, Word,
                         Pointer);
}

void fillRecord(const DeviceKernel &Kernel, ArrayRef<Form> Forms, uint64_t SharedBytes) {
  static_assert(sizeof(abi::Kernel) == 64 && sizeof(abi::Form) == 40);
  const Function &Body = *Kernel.Body;
  const Writer Out(*Kernel.Record->getParent());
  const SmallVector<abi::Parameter> Parameters = parametersOf(Body);
  Constant *FormTable = Out.table(Forms, [&](const Form &Each) {
    return Fields{Each.Run,
                  Out.word(Each.Threads.X),
                  Out.word(Each.Threads.Y),
                  Out.word(Each.Threads.Z),
                  Out.word(Each.Flags),
                  Out.wide(Each.LargestAllocation),
                  Out.wide(Each.ScratchBytes)};
  });
  Constant *ParameterTable = Out.table(Parameters, [&](const abi::Parameter &Each) {
    return Fields{Out.word(Each.Offset), Out.word(Each.Bytes)};
  });
  Kernel.Record->setInitializer(ConstantStruct::getAnon(
      {Out.text(sourceNameOf(Body)), Out.text(locationOf(Body)), FormTable, ParameterTable,
       Out.word(Forms.size()), Out.word(Parameters.size()),
       Out.word(Parameters.empty() ? 0 : Parameters.back().Offset + Parameters.back().Bytes),
       Out.word(SharedBytes), Out.word(mostThreadsOf(Body)),
       Out.word(mayLaunch(Body) ? abi::Launches : 0),
       ConstantPointerNull::get(PointerType::getUnqual(Body.getContext()))}));
}

void emitRegistration(Module &M, const DeviceCode &Code) {
  const auto Kernels =
      filter_to_vector(Code.Kernels, [](const DeviceKernel &Each) { return Each.Stub; });
  if (Kernels.empty() && Code.Variables.empty())
    return;
  const Writer Out(M);
  Constant *KernelTable =
      Out.table(Kernels, [](const DeviceKernel &Each) { return Fields{Each.Stub, Each.Record}; });
  Constant *VariableTable = Out.table(Code.Variables, [&](const auto &Each) {
    return Fields{Each.first, Out.text(Each.second),
                  Out.wide(M.getDataLayout().getTypeAllocSize(Each.first->getValueType()))};
  });
  Constant *Object = Out.data(
      ConstantStruct::getAnon({Out.word(abi::Version), Out.word(Kernels.size()),
                               Out.word(Code.Variables.size()), KernelTable, VariableTable}));
  appendToGlobalCtors(M, caller(M, "weft_cuda_register", Object), Priority);
  appendToGlobalDtors(M, caller(M, "weft_cuda_withdraw", Object), Priority);
}

} // namespace weft::cuda
