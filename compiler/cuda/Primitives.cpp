#include "cuda/Primitives.h"

#include "support/Collectives.h"
#include "support/Markers.h"

#include "llvm/IR/IntrinsicsNVPTX.h"

namespace weft::cuda {
namespace {

constexpr MarkerFamily Markers("weft.cuda", "weft-cuda-primitive");
constexpr StringLiteral SharedAttribute = "weft-shared";

CallInst *createIndex(IRBuilder<> &Builder, unsigned Which) {
  CallInst *Call =
      Markers.create(Builder, static_cast<unsigned>(Primitive::Index), *Builder.getInt32Ty(),
                     Builder.getInt32Ty(), Builder.getInt32(Which), MemoryEffects::none());
  Call->getCalledFunction()->addParamAttr(0, Attribute::NoUndef);
  return Call;
}

CallInst *callRuntime(IRBuilder<> &Builder, StringRef Name, CallInst &Instead) {
  Module &M = *Instead.getModule();
  return Builder.CreateCall(M.getOrInsertFunction(Name, Instead.getFunctionType()),
                            SmallVector<Value *>(Instead.args()));
}

/// Null if the call stays as it is.
Value *replacementFor(CallInst &Call) {
  IRBuilder<> Builder(&Call);
  const StringRef Name = Call.getCalledFunction()->getName();
  if (const std::optional<unsigned> Which = indexNamed(Name))
    return createIndex(Builder, *Which);
  if (Call.getIntrinsicID() == Intrinsic::nvvm_barrier_cta_sync_aligned_all &&
      PatternMatch::match(Call.getArgOperand(0), PatternMatch::m_Zero()))
    return createPrimitive(Builder, Primitive::Barrier);
  if (Call.getIntrinsicID() == Intrinsic::nvvm_texsurf_handle_internal)
    return Builder.CreatePtrToInt(
        Builder.CreateAddrSpaceCast(Call.getArgOperand(0), Builder.getPtrTy()), Call.getType());
  if (Call.getIntrinsicID() == Intrinsic::trap)
    return callRuntime(Builder, "weft_cuda_trap", Call);
  if (Name == "vprintf")
    return callRuntime(Builder, "weft_cuda_printf", Call);
  if (Name == "__weft_texture")
    return Builder.CreateIntToPtr(Call.getArgOperand(0), Call.getType());
  if (Name == "__weft_shuffle")
    return createCollective(Builder, Collective::Shuffle, SmallVector<Value *>(Call.args()));
  if (Name == "__weft_ballot")
    return createCollective(Builder, Collective::Ballot,
                            Builder.CreateIsNotNull(Call.getArgOperand(0)));
  if (Name == "__weft_sync_warp")
    return createPrimitive(Builder, Primitive::SyncWarp);
  if (Name == "__weft_last_error")
    return createPrimitive(Builder, Primitive::LastError);
  return nullptr;
}

} // namespace

CallInst *createPrimitive(IRBuilder<> &Builder, Primitive Which) {
  const auto Kind = static_cast<unsigned>(Which);
  if (Which == Primitive::LastError)
    return Markers.create(Builder, Kind, *Builder.getPtrTy(), Builder.getPtrTy(), {},
                          MemoryEffects::none());
  CallInst *Call = Markers.create(Builder, Kind, *Builder.getVoidTy(), nullptr, {},
                                  Which == Primitive::Pin ? MemoryEffects::inaccessibleMemOnly()
                                                          : MemoryEffects::unknown());
  Call->getCalledFunction()->setConvergent();
  return Call;
}

std::optional<Primitive> primitiveOf(const Value &V) { return Markers.kindOf<Primitive>(V); }

unsigned indexOf(const CallBase &Index) {
  return cast<ConstantInt>(Index.getArgOperand(0))->getZExtValue();
}

bool involvesWarp(const Instruction &I) {
  return collectiveOf(I) || primitiveOf(I) == Primitive::SyncWarp;
}

bool involvesOthers(const Instruction &I) {
  return involvesWarp(I) || primitiveOf(I) == Primitive::Barrier;
}

void introducePrimitives(Module &Device) {
  for (Function &F : Device)
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      auto *Call = dyn_cast<CallInst>(&I);
      if (I.isVolatile() && isa<LoadInst, StoreInst>(I)) {
        IRBuilder<> Builder(&I);
        createPrimitive(Builder, Primitive::Pin);
      } else if (Value *Other =
                     Call && Call->getCalledFunction() ? replacementFor(*Call) : nullptr) {
        Call->replaceAllUsesWith(Other);
        Call->eraseFromParent();
      }
    }
}

void markShared(GlobalVariable &Variable) { Variable.addAttribute(SharedAttribute); }

bool isShared(const Value &V) {
  return isa<GlobalVariable>(V) && cast<GlobalVariable>(V).hasAttribute(SharedAttribute);
}

bool pointsToShared(const Value *Pointer) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Pointer, Objects, nullptr, /*MaxLookup=*/0);
  return all_of(Objects, [](const Value *Each) { return isShared(*Each); });
}

} // namespace weft::cuda
