#include "cuda/Children.h"

#include "consolidate/Levels.h"
#include "cuda/Primitives.h"
#include "support/Fields.h"
#include "support/Variables.h"

namespace weft::cuda {
namespace {

SmallVector<CallInst *> callsTo(Module &M, StringRef Name) {
  SmallVector<CallInst *> Calls;
  if (Function *Callee = M.getFunction(Name); Callee && Callee->isDeclaration())
    for (Use &U : Callee->uses())
      if (auto *Call = dyn_cast<CallInst>(U.getUser()); Call && Call->isCallee(&U))
        Calls.push_back(Call);
  return Calls;
}

/// The runtime copies the arguments at the launch, so the thread's stack can hold them.
Value *bufferFor(CallInst &Request) {
  constexpr uint64_t MostArgumentBytes = 4096;
  IRBuilder<> Builder(&Request);
  const auto *Bytes = dyn_cast<ConstantInt>(Request.getArgOperand(1));
  return stackVariable(
      Builder,
      ArrayType::get(Builder.getInt8Ty(), Bytes ? Bytes->getZExtValue() : MostArgumentBytes),
      Align(16));
}

Value *launchFor(CallInst &Launch) {
  enum Operand : uint8_t { Code, Arguments, Blocks, Threads, SharedBytes, Stream };
  // Clang gives the convention only to kernels that it defines.
  if (auto *Kernel = dyn_cast<Function>(Launch.getArgOperand(Code)))
    Kernel->setCallingConv(CallingConv::PTX_Kernel);
  IRBuilder<> Builder(&Launch);
  Type *Word = Builder.getInt32Ty();
  Value *Child = stackVariable(Builder, ArrayType::get(Builder.getInt8Ty(), sizeof(abi::Child)),
                               Align(alignof(abi::Child)));
  auto Set = [&](size_t Offset, Value *V) { storeField(Builder, V, Child, Offset); };
  Set(offsetof(abi::Child, Code), Launch.getArgOperand(Code));
  Set(offsetof(abi::Child, Arguments), Launch.getArgOperand(Arguments));
  Set(offsetof(abi::Child, Stream), Launch.getArgOperand(Stream));
  for (size_t At = 0; At < sizeof(abi::Dim); At += sizeof(uint32_t)) {
    Set(offsetof(abi::Child, Blocks) + At,
        loadField(Builder, Word, Launch.getArgOperand(Blocks), At));
    Set(offsetof(abi::Child, Threads) + At,
        loadField(Builder, Word, Launch.getArgOperand(Threads), At));
  }
  Set(offsetof(abi::Child, SharedBytes),
      Builder.CreateZExtOrTrunc(Launch.getArgOperand(SharedBytes), Word));
  Set(offsetof(abi::Child, Gather), Builder.getInt32(static_cast<uint32_t>(levelOf(Launch))));
  Value *Error = Builder.CreateCall(
      Launch.getModule()->getOrInsertFunction(LaunchChildName, Word, Builder.getPtrTy()), Child);
  Value *Last = createPrimitive(Builder, Primitive::LastError);
  Builder.CreateStore(
      Builder.CreateSelect(Builder.CreateIsNull(Error), Builder.CreateLoad(Word, Last), Error),
      Last);
  return Error;
}

} // namespace

void lowerChildLaunches(Module &Device) {
  auto Replace = [&](StringRef Name, Value *(*Make)(CallInst &)) {
    for (CallInst *Call : callsTo(Device, Name)) {
      Call->replaceAllUsesWith(Make(*Call));
      Call->eraseFromParent();
    }
  };
  Replace("cudaLaunchDevice", launchFor);
  Replace("cudaGetParameterBuffer", bufferFor);
}

} // namespace weft::cuda
