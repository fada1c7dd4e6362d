#include "sites/RuntimeLink.h"

#include "support/Linkage.h"
#include "support/Repeat.h"

#include "llvm/Transforms/Utils/ModuleUtils.h"

#include <dlfcn.h>
#include <elf.h>

namespace weft {

// The records below list their fields in the order of these structures.
static_assert(sizeof(abi::Kernel) == 56 && offsetof(abi::Kernel, OnHost) == 48);
static_assert(sizeof(abi::Site) == 56 && offsetof(abi::Site, Flags) == 48);
static_assert(sizeof(abi::Module) == 48 && offsetof(abi::Module, Staying) == 24);

constexpr StringLiteral BookkeepingTag = "weft.bookkeeping";

void markBookkeeping(AllocaInst &Variable) {
  Variable.setMetadata(BookkeepingTag, MDNode::get(Variable.getContext(), {}));
}

static bool isWeftsOwn(const Value *V) {
  return isa<GlobalValue>(V) &&
         (V->getName().starts_with("weft.") || V->getName().starts_with("__weft_"));
}

bool isBookkeeping(const Value &V) {
  const Value *Object = getUnderlyingObject(&V);
  if (const auto *Call = dyn_cast<CallInst>(&V))
    return Call->hasFnAttr(BookkeepingTag) ||
           (Call->arg_empty() && isWeftsOwn(Call->getCalledOperand()));
  if (const auto *Table = dyn_cast<LoadInst>(Object))
    return Table->isAtomic() && isWeftsOwn(getUnderlyingObject(Table->getPointerOperand()));
  return isWeftsOwn(Object) ||
         (isa<AllocaInst>(Object) && cast<AllocaInst>(Object)->hasMetadata(BookkeepingTag));
}

void addSiteFlag(GlobalVariable &Site, abi::SiteFlag Flag) {
  auto Fields = map_to_vector(Site.getInitializer()->operands(),
                              [](const Use &Field) { return cast<Constant>(Field); });
  Fields.back() = ConstantInt::get(Fields.back()->getType(),
                                   cast<ConstantInt>(Fields.back())->getZExtValue() | Flag);
  Site.setInitializer(ConstantStruct::getAnon(Fields));
}

bool mainEndsItsThread(const Module &M) {
  const Function *Main = M.getFunction("main");
  return Main && any_of(instructions(*Main), [](const Instruction &I) {
           const auto *Call = dyn_cast<CallBase>(&I);
           return Call &&
                  is_contained({"pthread_exit", "thrd_exit"}, Call->getCalledOperand()->getName());
         });
}

Value *loadShared(IRBuilder<> &Builder, Type *Ty, Value *Structure, size_t Offset) {
  LoadInst *Load =
      Builder.CreateLoad(Ty, Builder.CreatePtrAdd(Structure, Builder.getInt64(Offset)));
  Load->setAtomic(AtomicOrdering::Unordered);
  return Load;
}

GlobalVariable *RuntimeLink::moduleRecord() {
  if (!Record) {
    IRBuilder<> Builder(M.getContext());
    Type *Pointer = Builder.getPtrTy();
    Type *Ty = StructType::get(Builder.getInt32Ty(), Builder.getInt32Ty(), Pointer, Pointer,
                               Pointer, Pointer, Builder.getInt32Ty(), Builder.getInt32Ty());
    Record = new GlobalVariable(M, Ty, false, GlobalValue::InternalLinkage, nullptr, "weft.module");
    Record->setInitializer(Constant::getNullValue(Ty));
  }
  return Record;
}

Constant *RuntimeLink::constantData(Constant *Contents) {
  auto *Data = new GlobalVariable(M, Contents->getType(), true, GlobalValue::PrivateLinkage,
                                  Contents, "weft.data");
  Data->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  return Data;
}

Constant *RuntimeLink::text(StringRef Text) {
  if (Text.empty())
    return ConstantPointerNull::get(PointerType::getUnqual(M.getContext()));
  return constantData(ConstantDataArray::getString(M.getContext(), Text));
}

Constant *RuntimeLink::kernelRecord(const SiteFacts &Facts) {
  IRBuilder<> Builder(M.getContext());
  if (!Facts.Code)
    return ConstantPointerNull::get(Builder.getPtrTy());
  const DeviceKernel &K = *Facts.Code;
  SmallVector<uint32_t> Regions;
  for (const Extent &E : K.Extents)
    Regions.append({E.Kind.Flags, E.Kind.BytesPerPoint, E.Kind.Step});
  Constant *OnHost = ConstantPointerNull::get(Builder.getPtrTy());
  if (K.OnHost)
    OnHost = &K.OnHost->release();
  return constantData(ConstantStruct::getAnon(
      {text(K.OpenCL), text(K.Ptx), constantData(ConstantDataArray::get(M.getContext(), Regions)),
       Builder.getInt32(K.Asks.Needs), Builder.getInt32(K.Asks.Flags),
       Builder.getInt32(K.Extents.size()), Builder.getInt32(K.Scalars.size()),
       Builder.getInt32(Facts.PartialWords * sizeof(uint64_t)), OnHost}));
}

GlobalVariable *RuntimeLink::addSite(const SiteFacts &Facts) {
  IRBuilder<> Builder(M.getContext());
  Constant *Contents = ConstantStruct::getAnon(
      {Builder.getInt64(INT64_MAX), ConstantPointerNull::get(Builder.getPtrTy()),
       text(Facts.Location), Builder.getInt64(Facts.Identity), kernelRecord(Facts),
       ConstantFP::get(Builder.getFloatTy(), Facts.Cycles),
       ConstantFP::get(Builder.getFloatTy(), Facts.LaneGain), Builder.getInt32(Facts.Flags)});
  auto *Site = new GlobalVariable(M, Contents->getType(), false, GlobalValue::InternalLinkage,
                                  Contents, "weft.site");
  Sites.push_back(Site);
  return Site;
}

CallInst *RuntimeLink::call(IRBuilder<> &Builder, size_t Offset, Type *Result,
                            ArrayRef<Value *> Arguments) {
  Type *Pointer = Builder.getPtrTy();
  Value *Calls = loadShared(Builder, Pointer, moduleRecord(), offsetof(abi::Module, Runtime));
  const auto Types = map_to_vector(Arguments, [](const Value *V) { return V->getType(); });
  CallInst *Call = Builder.CreateCall(FunctionType::get(Result, Types, false),
                                      loadShared(Builder, Pointer, Calls, Offset), Arguments);
  Call->setDoesNotThrow();
  Call->addFnAttr(Attribute::get(Call->getContext(), BookkeepingTag));
  return Call;
}

Value *RuntimeLink::mayStay(IRBuilder<> &Builder) {
  return Builder.CreateIsNotNull(
      loadShared(Builder, Builder.getPtrTy(), moduleRecord(), offsetof(abi::Module, Staying)));
}

/// void stub(module, path). The system's loader is asked first, so that a process has one library.
/// The loader's functions are weak: with an old C library, the program may not have them.
Function *RuntimeLink::stub() {
  IRBuilder<> Builder(M.getContext());
  PointerType *Pointer = Builder.getPtrTy();
  const std::string Name = "weft.open." + std::to_string(abi::AbiVersion);
  if (Function *Known = M.getFunction(Name))
    return Known;
  Function *Stub = shareAcrossObjects(
      Function::Create(FunctionType::get(Builder.getVoidTy(), {Pointer, Pointer}, false),
                       GlobalValue::LinkOnceODRLinkage, Name, M));
  Stub->setDoesNotThrow();
  Stub->addFnAttr(Attribute::NoInline);
  auto Weak = [&](StringRef Symbol, ArrayRef<Type *> Parameters) {
    return weakFunction(M, Symbol, FunctionType::get(Pointer, Parameters, false));
  };
  FunctionCallee Open = Weak("dlopen", {Pointer, Builder.getInt32Ty()});
  FunctionCallee Find = Weak("dlsym", {Pointer, Pointer});
  FunctionCallee LastError = Weak("dlerror", {});

  Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Stub));
  leaveIf(Builder,
          Builder.CreateOr({Builder.CreateIsNull(Open.getCallee()),
                            Builder.CreateIsNull(Find.getCallee()),
                            Builder.CreateIsNull(LastError.getCallee())}),
          [&] { Builder.CreateRetVoid(); });
  Value *Errno = Builder.CreateCall(M.getOrInsertFunction("__errno_location", Pointer));
  Value *Saved = Builder.CreateLoad(Builder.getInt32Ty(), Errno);
  // A static program would load a second C library, which has no thread-local storage there.
  Value *Loader = Builder.CreateCall(
      M.getOrInsertFunction("getauxval", Builder.getInt64Ty(), Builder.getInt64Ty()),
      Builder.getInt64(AT_BASE));
  leaveIf(Builder, Builder.CreateIsNull(Loader), [&] { Builder.CreateRetVoid(); });
  auto Return = [&] {
    Builder.CreateCall(LastError);
    Builder.CreateStore(Saved, Errno);
    Builder.CreateRetVoid();
  };
  for (Value *File :
       {static_cast<Value *>(text(abi::LibraryName)), static_cast<Value *>(Stub->getArg(1))}) {
    Value *Library = Builder.CreateCall(Open, {File, Builder.getInt32(RTLD_LAZY)});
    leaveIf(Builder, Builder.CreateIsNotNull(Library), [&] {
      Value *Register = Builder.CreateCall(Find, {Library, text(abi::RegisterName)});
      leaveIf(Builder, Builder.CreateIsNull(Register), Return);
      Builder.CreateCall(FunctionType::get(Builder.getVoidTy(), Pointer, false), Register,
                         Stub->getArg(0));
      Return();
    });
  }
  Return();
  return Stub;
}

void RuntimeLink::finish(StringRef LibraryPath, ArrayRef<GlobalVariable *> HostVariables) {
  const uint32_t Flags = mainEndsItsThread(M) ? abi::MainEndsItsThread : 0U;
  if (Sites.empty() && Flags == 0)
    return;
  IRBuilder<> Builder(M.getContext());
  PointerType *Pointer = Builder.getPtrTy();
  Constant *List = constantData(ConstantArray::get(ArrayType::get(Pointer, Sites.size()), Sites));
  Constant *Null = ConstantPointerNull::get(Pointer);
  SmallVector<Constant *> Ends;
  for (GlobalVariable *Variable : HostVariables)
    Ends.append({Variable, ConstantExpr::getGetElementPtr(Variable->getValueType(), Variable,
                                                          Builder.getInt64(1))});
  moduleRecord()->setInitializer(ConstantStruct::getAnon(
      {Builder.getInt32(abi::AbiVersion), Builder.getInt32(Sites.size()), List, Null, Null,
       constantData(ConstantArray::get(ArrayType::get(Pointer, Ends.size()), Ends)),
       Builder.getInt32(HostVariables.size()), Builder.getInt32(Flags)}));

  Function *Start = Function::Create(FunctionType::get(Builder.getVoidTy(), false),
                                     GlobalValue::InternalLinkage, "weft.start", M);
  Start->setDoesNotThrow();
  Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Start));
  Builder.CreateCall(stub(), {Record, text(LibraryPath.empty() ? abi::LibraryName : LibraryPath)});
  Builder.CreateRetVoid();
  // The first priority that is open to programs, so that loops in constructors are placed too.
  constexpr int Priority = 101;
  appendToGlobalCtors(M, Start, Priority);
}

} // namespace weft
