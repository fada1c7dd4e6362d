// The answer is found by the first test that runs, and kept in one byte for each executable or
// shared library. That takes no constructor, no relocation and no library, so it also works in
// constructors, in `ifunc` resolvers and without libc. Threads that race store the same value.

#include "support/Avx2Test.h"

#include "support/Linkage.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace weft {
namespace {

enum Answer : int8_t { No = -1, Unknown = 0, Yes = 1 };

GlobalVariable &answerIn(Module &M) {
  const std::string Name = sharedName(M, "__weft_has_avx2");
  Type *Byte = Type::getInt8Ty(M.getContext());
  GlobalVariable *Variable = M.getNamedGlobal(Name);
  if (!Variable) {
    Variable = new GlobalVariable(M, Byte, false, GlobalValue::LinkOnceODRLinkage,
                                  ConstantInt::get(Byte, Unknown), Name);
    shareAcrossObjects(Variable);
  }
  return *Variable;
}

void emitProbe(Function &Probe) {
  LLVMContext &Context = Probe.getContext();
  IRBuilder<> Builder(BasicBlock::Create(Context, "", &Probe));
  BasicBlock *End = BasicBlock::Create(Context, "", &Probe);
  PHINode *Found = PHINode::Create(Builder.getInt8Ty(), 4, "", End);
  Type *Word = Builder.getInt32Ty();
  auto Cpuid = [&](unsigned Leaf, unsigned Register) {
    auto *Type = FunctionType::get(StructType::get(Word, Word, Word, Word), {Word, Word}, false);
    return Builder.CreateExtractValue(
        Builder.CreateCall(InlineAsm::get(Type, "cpuid", "={ax},={bx},={cx},={dx},{ax},{cx}", true),
                           {Builder.getInt32(Leaf), Builder.getInt32(0)}),
        Register);
  };
  auto Require = [&](Value *Condition) {
    BasicBlock *Next = BasicBlock::Create(Context, "", &Probe, End);
    Found->addIncoming(Builder.getInt8(No), Builder.GetInsertBlock());
    Builder.CreateCondBr(Condition, Next, End);
    Builder.SetInsertPoint(Next);
  };
  auto RequireBits = [&](Value *In, unsigned Bits) {
    Require(Builder.CreateICmpEQ(Builder.CreateAnd(In, Bits), Builder.getInt32(Bits)));
  };

  constexpr unsigned Eax = 0, Ebx = 1, Ecx = 2;
  constexpr unsigned Fma = 1U << 12, Popcnt = 1U << 23, SystemSaves = 1U << 27, Avx = 1U << 28;
  constexpr unsigned Bmi = 1U << 3, Avx2 = 1U << 5, Bmi2 = 1U << 8, SavesXmmAndYmm = 6;
  Require(Builder.CreateICmpUGE(Cpuid(0, Eax), Builder.getInt32(7)));
  RequireBits(Cpuid(1, Ecx), Fma | Popcnt | SystemSaves | Avx);
  RequireBits(Cpuid(7, Ebx), Bmi | Avx2 | Bmi2);
  RequireBits(Builder.CreateCall(InlineAsm::get(FunctionType::get(Word, {Word}, false), "xgetbv",
                                                "={ax},{cx},~{dx}", true),
                                 Builder.getInt32(0)),
              SavesXmmAndYmm);
  Found->addIncoming(Builder.getInt8(Yes), Builder.GetInsertBlock());
  Builder.CreateBr(End);
  Builder.SetInsertPoint(End);
  Builder.CreateStore(Found, &answerIn(*Probe.getParent()))->setAtomic(AtomicOrdering::Unordered);
  Builder.CreateRetVoid();
}

Function &probeIn(Module &M) {
  const std::string Name = sharedName(M, "__weft_find_avx2");
  if (Function *Known = M.getFunction(Name))
    return *Known;
  Function *Probe = Function::Create(FunctionType::get(Type::getVoidTy(M.getContext()), false),
                                     GlobalValue::LinkOnceODRLinkage, Name, M);
  shareAcrossObjects(Probe);
  // The caller's arguments can stay in their registers.
  Probe->setCallingConv(CallingConv::PreserveAll);
  for (const Attribute::AttrKind Kind : {Attribute::NoInline, Attribute::NoUnwind, Attribute::Cold,
                                         Attribute::WillReturn, Attribute::NoRedZone})
    Probe->addFnAttr(Kind);
  emitProbe(*Probe);
  return *Probe;
}

} // namespace

Value *emitAvx2Test(Instruction &Before) {
  Module &M = *Before.getModule();
  Function &Probe = probeIn(M);
  IRBuilder<> Builder(&Before);
  auto Load = [&] {
    LoadInst *Known = Builder.CreateLoad(Builder.getInt8Ty(), &answerIn(M));
    Known->setAtomic(AtomicOrdering::Unordered);
    return Known;
  };
  LoadInst *First = Load();
  Builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(Builder.CreateIsNull(First), Before.getIterator(), false,
                                MDBuilder(M.getContext()).createUnlikelyBranchWeights()));
  Builder.CreateCall(&Probe)->setCallingConv(Probe.getCallingConv());
  LoadInst *Second = Load();
  Builder.SetInsertPoint(&Before);
  PHINode *Known = Builder.CreatePHI(Builder.getInt8Ty(), 2);
  Known->addIncoming(First, First->getParent());
  Known->addIncoming(Second, Second->getParent());
  return Builder.CreateICmpSGT(Known, Builder.getInt8(Unknown));
}

} // namespace weft
