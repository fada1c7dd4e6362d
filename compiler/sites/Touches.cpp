#include "sites/Touches.h"

#include "analysis/Aliasing.h"

#include "llvm/Analysis/TypeBasedAliasAnalysis.h"

namespace weft {
namespace {

bool callsOpenMP(const User *U, StringRef Prefix = "__kmpc_") {
  const auto *Call = dyn_cast<CallInst>(U);
  return Call && Call->getCalledOperand()->getName().starts_with(Prefix);
}

/// The values that all callers pass for `Parameter`; nothing if one is not known.
std::optional<SmallVector<const Value *>> argumentsFor(const Argument &Parameter) {
  const Function &F = *Parameter.getParent();
  if (!F.hasLocalLinkage() || Parameter.hasPassPointeeByValueCopyAttr())
    return std::nullopt;
  SmallVector<const Value *> Result;
  for (const Use &U : F.uses()) {
    const auto *Call = dyn_cast<CallBase>(U.getUser());
    if (!Call)
      return std::nullopt;
    // The copies in drafts repeat calls that are seen where they come from.
    if (Call->getFunction()->getName().starts_with("weft."))
      continue;
    const bool IsFork = forkedRegion(*Call) == &F && U.getOperandNo() == ForkRegionOperand;
    const unsigned Position =
        Parameter.getArgNo() + (IsFork ? ForkFirstCapture - RegionFirstCapture : 0);
    if (!(IsFork || Call->isCallee(&U)) || Position >= Call->arg_size())
      return std::nullopt;
    // The runtime passes the thread's numbers from a stack of its own.
    if (!IsFork || Parameter.getArgNo() >= RegionFirstCapture)
      Result.push_back(Call->getArgOperand(Position));
  }
  return Result;
}

/// Whether the address in `U` goes nowhere but to accesses, and to code that is looked at too.
bool keepsToItself(const Use &U, SmallSetVector<const Value *, 8> &Names) {
  const User *By = U.getUser();
  if (isa<LoadInst, LifetimeIntrinsic, MemIntrinsic>(By))
    return true;
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(By))
    return U.getOperandNo() == 0;
  if (const auto *Store = dyn_cast<StoreInst>(By)) {
    // A reduction lists its private copies for the runtime, which combines them on the host.
    const Value *List = getUnderlyingObject(Store->getPointerOperand());
    return U.getOperandNo() == StoreInst::getPointerOperandIndex() ||
           (isa<AllocaInst>(List) &&
            any_of(List->users(), [](const User *Of) { return callsOpenMP(Of, "__kmpc_reduce"); }));
  }
  if (isa<GEPOperator>(By)) {
    Names.insert(By);
    return true;
  }
  if (const Function *Region =
          isa<Instruction>(By) ? forkedRegion(*cast<Instruction>(By)) : nullptr) {
    const unsigned Position = U.getOperandNo() - ForkFirstCapture + RegionFirstCapture;
    if (U.getOperandNo() < ForkFirstCapture || Position >= Region->arg_size() ||
        !argumentsFor(*Region->getArg(Position)))
      return false;
    Names.insert(Region->getArg(Position));
    return true;
  }
  return callsOpenMP(By, "__kmpc_for_static_init") || callsOpenMP(By, "__kmpc_dispatch_next") ||
         callsOpenMP(By, "__kmpc_reduce");
}

bool typesDiffer(const Touch &A, const Touch &B, AAResults &Any) {
  auto LocationOf = [](const Touch &T) {
    AAMDNodes Tags;
    Tags.TBAA = T.Type;
    return MemoryLocation::getBeforeOrAfter(nullptr, Tags);
  };
  SimpleAAQueryInfo Query(Any);
  return TypeBasedAAResult(false).alias(LocationOf(A), LocationOf(B), Query, nullptr) ==
         AliasResult::NoAlias;
}

bool isConstant(const Value *Object) {
  return isa_and_nonnull<GlobalVariable>(Object) && cast<GlobalVariable>(Object)->isConstant();
}

bool isPlainVariable(const Value *Object) {
  const auto *Local = dyn_cast_or_null<AllocaInst>(Object);
  const auto *Global = dyn_cast_or_null<GlobalVariable>(Object);
  return Local ? !Local->isArrayAllocation() && Local->getAllocatedType()->isSingleValueType()
               : Global && Global->getValueType()->isSingleValueType();
}

/// A global variable whose extent is certain.
GlobalVariable *watchableVariable(const Value *Object) {
  const auto *Global = dyn_cast_or_null<GlobalVariable>(Object);
  if (!Global || Global->isThreadLocal() || Global->getAddressSpace() != 0 ||
      !(Global->hasDefinitiveInitializer() || isPlainVariable(Global)))
    return nullptr;
  return const_cast<GlobalVariable *>(Global); // NOLINT(*-const-cast)
}

} // namespace

Function *forkedRegion(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || Call->getCalledOperand()->getName() != "__kmpc_fork_call" ||
      Call->arg_size() <= ForkRegionOperand)
    return nullptr;
  auto *Region = dyn_cast<Function>(Call->getArgOperand(ForkRegionOperand));
  const bool Fits = Region && Region->hasLocalLinkage() &&
                    Region->arg_size() == Call->arg_size() - ForkFirstCapture + RegionFirstCapture;
  return Fits ? Region : nullptr;
}

Touch touchOf(ArrayRef<const Value *> Objects, const Instruction *I, bool Writes) {
  Touch Result{{}, I->getMetadata(LLVMContext::MD_tbaa), Writes, I, {}};
  for (const Value *Object : Objects)
    Result.Locals.push_back(
        Object && (isa<Argument>(Object) || isIdentifiedObject(Object)) ? Object : nullptr);
  SmallSetVector<const Value *, 8> Work(from_range, Objects);
  for (unsigned Next = 0; Next < Work.size(); ++Next) {
    const Value *Object = Work[Next];
    const auto *Parameter = dyn_cast_or_null<Argument>(Object);
    const auto Passed = Parameter ? argumentsFor(*Parameter) : std::nullopt;
    if (!Passed) {
      const bool IsKnown =
          Object && (isa<AllocaInst, GlobalVariable>(Object) || isNoAliasCall(Object));
      Result.Objects.push_back(IsKnown ? Object : nullptr);
      continue;
    }
    for (const Value *Pointer : *Passed) {
      SmallVector<const Value *, 2> Further;
      getUnderlyingObjects(Pointer, Further, nullptr, /*MaxLookup=*/0);
      Work.insert_range(Further);
    }
  }
  return Result;
}

Touch touchOf(const Access &A) {
  SmallVector<const Value *, 2> Objects;
  getUnderlyingObjects(A.Pointer, Objects, nullptr, /*MaxLookup=*/0);
  return touchOf(Objects, A.I, A.Writes);
}

void collectTouches(const Draft &D, SmallVectorImpl<Touch> &InLoop,
                    SmallVectorImpl<Touch> &InGuard) {
  Aliasing Aliases(D);
  for (Instruction &I : instructions(D.function()))
    for (const Access &A : accessesOf(I)) {
      if (Aliases.isPrivate(A))
        continue;
      SmallVector<const Value *, 2> Objects;
      for (const Value *Object :
           A.Pointer ? Aliases.objectsOf(A.Pointer) : ArrayRef<const Value *>())
        Objects.push_back(isa<Instruction>(Object) &&
                                  cast<Instruction>(Object)->getFunction() == &D.function()
                              ? nullptr
                              : Object);
      if (!A.Pointer)
        Objects.push_back(nullptr);
      (D.loop().contains(&I) ? InLoop : InGuard)
          .push_back(touchOf(Objects, &I, A.Writes || is_contained(D.Held, &I)));
    }
}

bool Conflicts::isReachedByNameOnly(const Value *Object) {
  const auto [Entry, IsNew] = Known.try_emplace(Object, false);
  const auto *Global = dyn_cast<GlobalVariable>(Object);
  if (!IsNew || (Global && !Global->hasLocalLinkage()))
    return Entry->second;
  SmallSetVector<const Value *, 8> Names;
  Names.insert(Object);
  for (unsigned Next = 0; Next < Names.size(); ++Next)
    for (const Use &U : Names[Next]->uses())
      if (!keepsToItself(U, Names))
        return false;
  return Entry->second = true;
}

bool Conflicts::between(const Touch &Host, const Touch &Kernel,
                        SetVector<GlobalVariable *> &Provisos) {
  if (!Host.Writes && !Kernel.Writes)
    return false;
  // A store may give memory a new type, so types tell two stores apart only for a plain variable.
  const bool MayRetype = Host.Writes && Kernel.Writes && !all_of(Host.Objects, isPlainVariable);
  if (!MayRetype && typesDiffer(Host, Kernel, Any))
    return false;
  for (const Value *OfHost : Host.Objects)
    for (const Value *OfKernel : Kernel.Objects) {
      if (isConstant(OfHost) || isConstant(OfKernel))
        continue;
      if (OfHost == OfKernel)
        return true;
      if ((OfHost && OfKernel) || isReachedByNameOnly(OfHost ? OfHost : OfKernel))
        continue;
      GlobalVariable *Watched = watchableVariable(OfHost);
      if (!Watched)
        return true;
      Provisos.insert(Watched);
    }
  return false;
}

} // namespace weft
