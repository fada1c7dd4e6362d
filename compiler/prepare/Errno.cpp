#include "prepare/Errno.h"

#include "analysis/Effects.h"
#include "prepare/Scalars.h"
#include "support/ErrnoMarks.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

#include <cerrno>

namespace weft {
namespace {

constexpr StringLiteral ErrnoLocation = "__errno_location";

bool isSinCos(LibFunc Which) { return Which == LibFunc_sincos || Which == LibFunc_sincosf; }

/// A libm function: numbers in, a number out, and nothing written but `errno`. Or `sincos`.
std::optional<LibFunc> libmFunction(const CallInst &Call, const TargetLibraryInfo &Library) {
  LibFunc Which = NotLibFunc;
  if (!Library.getLibFunc(Call, Which))
    return std::nullopt;
  if (isSinCos(Which) && Call.getCalledFunction()->isDeclaration())
    return Which;
  if (Call.doesNotAccessMemory() || !Call.onlyWritesMemory() || !Call.willReturn() ||
      none_of(Call.args(), [](const Value *V) { return V->getType()->isFloatingPointTy(); }) ||
      any_of(Call.args(), [](const Value *V) { return V->getType()->isPointerTy(); }))
    return std::nullopt;
  return Which;
}

/// {results..., code} checked(errno's address, numbers...), which leaves `errno` as it found it.
Function *checkedVersion(const CallInst &Call, LibFunc Which) {
  Function &Libm = *Call.getCalledFunction();
  Module &M = *Libm.getParent();
  const std::string Name = checkedNameOf(Libm);
  if (Function *Known = M.getFunction(Name))
    return Known;
  IRBuilder<> Builder(M.getContext());
  SmallVector<Type *> Parameters{Builder.getPtrTy()};
  append_range(Parameters, Libm.getFunctionType()->params().drop_back(isSinCos(Which) ? 2 : 0));
  Type *Real = Parameters.back();
  Type *Result = isSinCos(Which) ? StructType::get(Real, Real, Builder.getInt32Ty())
                                 : StructType::get(Libm.getReturnType(), Builder.getInt32Ty());
  Function *Checked = Function::Create(FunctionType::get(Result, Parameters, false),
                                       GlobalValue::InternalLinkage, Name, M);
  Checked->setDoesNotThrow();
  Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Checked));
  SmallVector<Value *> Arguments(make_pointer_range(drop_begin(Checked->args())));
  if (isSinCos(Which))
    Arguments.append({Builder.CreateAlloca(Real), Builder.CreateAlloca(Real)});
  Value *Errno = Checked->getArg(0);
  Value *Saved = Builder.CreateLoad(Builder.getInt32Ty(), Errno);
  Builder.CreateStore(Builder.getInt32(0), Errno);
  CallInst *Inner = Builder.CreateCall(&Libm, Arguments);
  // As a built-in, a call with a constant argument could become arithmetic that sets no errno.
  Inner->addFnAttr(Attribute::NoBuiltin);
  SmallVector<Value *> Fields{Inner};
  if (isSinCos(Which))
    Fields = {Builder.CreateLoad(Real, Arguments[1]), Builder.CreateLoad(Real, Arguments[2])};
  Fields.push_back(Builder.CreateLoad(Builder.getInt32Ty(), Errno));
  Builder.CreateStore(Saved, Errno);
  Builder.CreateAggregateRet(Fields.data(), Fields.size());
  return Checked;
}

/// Replaces one call, and returns the code with which it failed, or zero.
Value *replaceCall(IRBuilder<> &Builder, CallInst &Call, LibFunc Which, Value *Errno) {
  Value *Result = nullptr;
  Value *Code = nullptr;
  if (Which == LibFunc_sqrt || Which == LibFunc_sqrtf) {
    Value *X = Call.getArgOperand(0);
    Result = Builder.CreateUnaryIntrinsic(Intrinsic::sqrt, X, &Call);
    Code = Builder.CreateSelect(Builder.CreateFCmpOLT(X, ConstantFP::getZero(X->getType())),
                                Builder.getInt32(EDOM), Builder.getInt32(0));
  } else {
    SmallVector<Value *> Arguments{Errno};
    append_range(Arguments, drop_end(Call.args(), isSinCos(Which) ? 2 : 0));
    CallInst *Checked = Builder.CreateCall(checkedVersion(Call, Which), Arguments);
    markErrnoHandled(*Checked);
    if (isSinCos(Which)) {
      for (unsigned Field = 0; Field < 2; ++Field)
        Builder.CreateStore(Builder.CreateExtractValue(Checked, Field),
                            Call.getArgOperand(1 + Field));
      return Builder.CreateExtractValue(Checked, 2);
    }
    Result = Builder.CreateExtractValue(Checked, 0);
    Code = Builder.CreateExtractValue(Checked, 1);
  }
  Call.replaceAllUsesWith(Result);
  return Code;
}

bool usesErrnoItself(const Draft &D) {
  auto IsLocation = [](const Value *V) {
    const auto *Call = dyn_cast<CallInst>(V);
    return Call && Call->getCalledOperand()->getName() == ErrnoLocation;
  };
  // Fixed pointers are left to the guard.
  auto MayReachIt = [&](Instruction *I) {
    if (const auto *Call = dyn_cast<CallInst>(I))
      return IsLocation(I) || (Call->mayReadFromMemory() && classify(*Call) == CallKind::Free &&
                               any_of(accessesOf(*I), [](const Access &A) { return !A.Pointer; }));
    const auto *Table = dyn_cast_or_null<LoadInst>(getLoadStorePointerOperand(I));
    return Table && getLoadStoreType(I)->isIntegerTy(32) &&
           !D.loop().isLoopInvariant(Table->getPointerOperand());
  };
  return any_of(D.Inputs, IsLocation) || any_of(D.body(), MayReachIt);
}

} // namespace

Obstacle takeOverErrno(Draft &D) {
  const TargetLibraryInfo &Library = D.get<TargetLibraryAnalysis>();
  SmallVector<std::pair<CallInst *, LibFunc>> Calls;
  for (Instruction *I : D.body())
    if (auto *Call = dyn_cast<CallInst>(I))
      if (const std::optional<LibFunc> Which = libmFunction(*Call, Library))
        Calls.emplace_back(Call, *Which);
  if (Calls.empty())
    return std::nullopt;
  Module &M = *D.function().getParent();
  if (usesErrnoItself(D) || !M.getTargetTriple().isOSLinux() || M.getTargetTriple().isAndroid())
    return Refusal{"Errno", "it may look at `errno`, which " + describeCall(*Calls.front().first) +
                                " may set"};

  IRBuilder<> Builder(&*D.function().getEntryBlock().begin());
  AllocaInst *LastCode = Builder.CreateAlloca(Builder.getInt32Ty());
  Builder.SetInsertPoint(D.guardEnd());
  CallInst *Errno = Builder.CreateCall(M.getOrInsertFunction(ErrnoLocation, Builder.getPtrTy()));
  Errno->setDoesNotAccessMemory();
  Errno->setDoesNotThrow();
  Errno->addFnAttr(Attribute::WillReturn);
  Builder.SetInsertPoint(D.State);
  Builder.CreateStore(Builder.getInt32(0), LastCode);
  const bool HasSinCos = any_of(make_second_range(Calls), isSinCos);
  for (auto [Call, Which] : Calls) {
    Builder.SetInsertPoint(Call);
    Value *Code = replaceCall(Builder, *Call, Which, Errno);
    Value *Earlier = Builder.CreateLoad(Builder.getInt32Ty(), LastCode);
    Builder.CreateStore(Builder.CreateSelect(Builder.CreateIsNull(Code), Earlier, Code), LastCode);
    Call->eraseFromParent();
  }

  BasicBlock *Latch = D.loop().getLoopLatch();
  Builder.SetInsertPoint(Latch->getTerminator());
  Value *Code = Builder.CreateLoad(Builder.getInt32Ty(), LastCode);
  Instruction *Failed = SplitBlockAndInsertIfThen(
      Builder.CreateIsNotNull(Code), Latch->getTerminator()->getIterator(), false,
      MDBuilder(M.getContext()).createUnlikelyBranchWeights());
  Builder.SetInsertPoint(Failed);
  markErrnoStore(*Builder.CreateStore(Code, Errno));
  D.changed();
  PromoteMemToReg({LastCode}, D.dominators());
  // The variables that `sincos` filled in can now be registers.
  if (HasSinCos)
    reduceToScalars(D);
  D.tidy();
  return std::nullopt;
}

void shareRepeatedLibmCalls(Draft &D) {
  SmallVector<CallInst *> Made;
  for (Instruction *I : D.body()) {
    auto *Call = dyn_cast<CallInst>(I);
    if (!Call || !checkedFunction(*Call))
      continue;
    const auto *Earlier = find_if(Made, [&](const CallInst *Other) {
      return Other->isIdenticalTo(Call) && D.dominators().dominates(Other, Call);
    });
    if (Earlier == Made.end()) {
      Made.push_back(Call);
      continue;
    }
    Call->replaceAllUsesWith(*Earlier);
    Call->eraseFromParent();
  }
}

void requireErrnoUnseen(Draft &D) {
  const SmallVector<Instruction *> Body = D.body();
  const auto *Store = find_if(Body, [](const Instruction *I) { return isErrnoStore(*I); });
  if (Store == Body.end())
    return;
  SmallSetVector<Value *, 4> Pointers;
  for (Instruction &I : instructions(D.function()))
    if (Value *Pointer = getLoadStorePointerOperand(&I);
        Pointer && !isErrnoStore(I) && getLoadStoreType(&I)->isIntegerTy(32) &&
        !isa<GEPOperator, GlobalValue, AllocaInst>(Pointer) && D.loop().isLoopInvariant(Pointer))
      Pointers.insert(Pointer);
  IRBuilder<> Builder(D.guardEnd());
  Value *Unseen = Builder.getTrue();
  for (Value *Pointer : Pointers)
    Unseen = Builder.CreateAnd(Builder.CreateICmpNE(Pointer, getLoadStorePointerOperand(*Store)),
                               Unseen);
  D.require(Unseen);
}

} // namespace weft
