#include "profile/Library.h"

#include "support/Fields.h"
#include "support/Linkage.h"
#include "support/Repeat.h"
#include "support/Scratch.h"

#include "llvm/Transforms/Utils/ModuleUtils.h"

#include <dlfcn.h>
#include <elf.h>

namespace weft::profile {
namespace {

StructType *recordType(LLVMContext &Context) {
  Type *Word = Type::getInt32Ty(Context), *Pointer = PointerType::getUnqual(Context);
  return StructType::get(Word, Word, Word, Word, Word, Pointer, Pointer, Pointer);
}

GlobalVariable *privateData(Module &M, Constant *Contents) {
  return new GlobalVariable(M, Contents->getType(), true, GlobalValue::PrivateLinkage, Contents,
                            "weft.profile.data");
}

} // namespace

Function *helperFunction(Module &M, Type *Result, ArrayRef<Type *> Parameters, const Twine &Name) {
  Function *Made = Function::Create(FunctionType::get(Result, Parameters, false),
                                    GlobalValue::InternalLinkage, Name, M);
  Made->setDoesNotThrow();
  markMadeByWeft(*Made);
  return Made;
}

GlobalVariable *threadVariable(Module &M, Type *Ty, const Twine &Name) {
  return new GlobalVariable(M, Ty, false, GlobalValue::InternalLinkage, Constant::getNullValue(Ty),
                            Name, nullptr, GlobalValue::GeneralDynamicTLSModel);
}

Library::Library(Module &M)
    : M(M),
      Record(new GlobalVariable(M, recordType(M.getContext()), false, GlobalValue::InternalLinkage,
                                Constant::getNullValue(recordType(M.getContext())),
                                "weft.profile.module")) {}

Value *Library::siteNumber(IRBuilder<> &Builder, unsigned Site) const {
  Value *Base = loadField(Builder, Builder.getInt32Ty(), Record, offsetof(abi::Module, SiteBase));
  return Builder.CreateAdd(Base, Builder.getInt32(Site));
}

Value *Library::isAttached(IRBuilder<> &Builder) const {
  return Builder.CreateIsNotNull(
      loadField(Builder, Builder.getPtrTy(), Record, offsetof(abi::Module, Library)));
}

CallInst *Library::call(IRBuilder<> &Builder, size_t Offset, Type *Result,
                        ArrayRef<Value *> Arguments) const {
  Value *Hooks = loadField(Builder, Builder.getPtrTy(), Record, offsetof(abi::Module, Library));
  const auto Types = map_to_vector(Arguments, [](Value *V) { return V->getType(); });
  CallInst *Call =
      Builder.CreateCall(FunctionType::get(Result, Types, false),
                         loadField(Builder, Builder.getPtrTy(), Hooks, Offset), Arguments);
  Call->setDoesNotThrow();
  return Call;
}

Function *Library::threadFinder() {
  IRBuilder<> Builder(M.getContext());
  Type *Pointer = Builder.getPtrTy();
  GlobalVariable *Known = threadVariable(M, Pointer, "weft.profile.thread");
  // Objects share it, since it comes out of each thread's stack.
  GlobalVariable *Spare = threadVariable(
      M, ArrayType::get(Builder.getInt32Ty(), sizeof(abi::Thread) / sizeof(uint32_t)),
      "weft.profile.spare." + Twine(abi::Version));
  shareAcrossObjects(Spare);
  Function *Join = helperFunction(M, Pointer, {}, "weft.profile.join");
  Join->addFnAttr(Attribute::NoInline);
  Join->addFnAttr(Attribute::Cold);
  Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Join));
  Value *StandIn = Builder.CreateThreadLocalAddress(Spare);
  leaveIf(Builder, Builder.CreateNot(isAttached(Builder)), [&] { Builder.CreateRet(StandIn); });
  Value *Own = call(Builder, offsetof(abi::Hooks, Join), Pointer, {});
  Own = Builder.CreateSelect(Builder.CreateIsNull(Own), StandIn, Own);
  Builder.CreateStore(Own, Builder.CreateThreadLocalAddress(Known));
  Builder.CreateRet(Own);

  Function *Find = helperFunction(M, Pointer, {}, "weft.profile.find");
  Find->addFnAttr(Attribute::AlwaysInline);
  Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Find));
  Own = Builder.CreateLoad(Pointer, Builder.CreateThreadLocalAddress(Known));
  leaveIf(Builder, Builder.CreateIsNull(Own), [&] { Builder.CreateRet(Builder.CreateCall(Join)); });
  Builder.CreateRet(Own);
  return Find;
}

CallInst *Library::thread(IRBuilder<> &Builder) {
  if (!Finder)
    Finder = threadFinder();
  return Builder.CreateCall(Finder);
}

void Library::finish(const Catalog &Contents) {
  LLVMContext &Context = M.getContext();
  IRBuilder<> Builder(Context);
  PointerType *Pointer = Builder.getPtrTy();
  std::vector<uint32_t> Words;
  for (const abi::Block &Each : Contents.blocks())
    append_values(Words, Each.Instructions, Each.Floats, Each.Doubles, Each.Integers, Each.Flags,
                  Each.Site);
  Record->setInitializer(ConstantStruct::get(
      recordType(Context),
      {Builder.getInt32(abi::Version), Builder.getInt32(Contents.sites()),
       Builder.getInt32(Contents.accesses()), Builder.getInt32(0), Builder.getInt32(0),
       ConstantPointerNull::get(Pointer), privateData(M, ConstantDataArray::get(Context, Words)),
       privateData(M, ConstantDataArray::getString(Context, Contents.description()))}));

  Function *Attach = helperFunction(M, Builder.getVoidTy(), {}, "weft.profile.attach");
  Builder.SetInsertPoint(BasicBlock::Create(Context, "", Attach));
  auto Require = [&](Value *Found) {
    leaveIf(Builder, Builder.CreateIsNull(Found), [&] { Builder.CreateRetVoid(); });
    return Found;
  };
  auto Ask = [&](StringRef Name, ArrayRef<Value *> Arguments) {
    const auto Types = map_to_vector(Arguments, [](Value *V) { return V->getType(); });
    FunctionCallee Callee = weakFunction(M, Name, FunctionType::get(Pointer, Types, false));
    Require(Callee.getCallee());
    return Require(Builder.CreateCall(Callee, Arguments));
  };
  Value *Path = Ask("secure_getenv", Builder.CreateGlobalString(abi::LibraryVariable));
  // A static program would load a second C library.
  Require(Builder.CreateCall(
      M.getOrInsertFunction("getauxval", Builder.getInt64Ty(), Builder.getInt64Ty()),
      Builder.getInt64(AT_BASE)));
  Value *Handle = Ask("dlopen", {Path, Builder.getInt32(RTLD_NOW)});
  Value *Entry = Ask("dlsym", {Handle, Builder.CreateGlobalString(abi::AttachName)});
  Builder.CreateCall(FunctionType::get(Builder.getVoidTy(), Pointer, false), Entry, Record);
  Builder.CreateRetVoid();
  // Before the program's own, which may call other objects.
  constexpr int Priority = 100;
  appendToGlobalCtors(M, Attach, Priority);
}

} // namespace weft::profile
