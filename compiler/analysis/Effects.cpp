#include "analysis/Effects.h"

#include "analysis/OpenMP.h"
#include "support/Collectives.h"
#include "support/ErrnoMarks.h"

#include "llvm/ADT/StringSwitch.h"

namespace weft {
namespace {

/// Whether a `printf` format has a `%n`, which writes through an argument, or a `%m`, which reads
/// `errno`.
bool reachesBack(StringRef Format) {
  for (size_t At = Format.find('%'); At != StringRef::npos; At = Format.find('%', At + 1)) {
    At = Format.find_first_not_of("0123456789$#-+ '.*hlLqjztZI", At + 1);
    if (At == StringRef::npos || Format[At] == 'n' || Format[At] == 'm')
      return true;
  }
  return false;
}

/// C library functions that return, and that write only to state of their own.
bool writesOnlyLibraryState(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || !Callee->isDeclaration() || Call.isNoBuiltin())
    return false;
  const StringRef Name = Callee->getName();
  // ISO C leaves most of these names to the program, whose own versions tend to take a state.
  if (is_contained({"rand", "random", "drand48", "lrand48", "mrand48"}, Name))
    return Call.arg_empty();
  if (Name == "putchar" || Name == "puts")
    return true;
  // Other streams may be backed by the program's own memory or callbacks.
  const auto *Stream = Call.arg_empty() ? nullptr : dyn_cast<LoadInst>(Call.getArgOperand(0));
  const bool IsStandardStream =
      Stream && is_contained({"stdout", "stderr"}, Stream->getPointerOperand()->getName());
  const unsigned FormatAt = StringSwitch<unsigned>(Name)
                                .Case("printf", 0)
                                .Case("__printf_chk", 1)
                                .Case("fprintf", IsStandardStream ? 1 : ~0U)
                                .Default(~0U);
  StringRef Format;
  return FormatAt < Call.arg_size() &&
         getConstantStringInfo(Call.getArgOperand(FormatAt), Format) && !reachesBack(Format);
}

Value *sizeOf(const Instruction &I, Type *Ty) {
  return ConstantInt::get(Type::getInt64Ty(I.getContext()), I.getDataLayout().getTypeStoreSize(Ty));
}

SmallVector<Access, 2> accessesOfCall(CallBase &Call) {
  if (isErrnoHandled(Call) || isCriticalBoundary(Call) || isTeamQuery(Call))
    return {};
  const bool IsLibrary = writesOnlyLibraryState(Call);
  const MemoryEffects Effects =
      Call.getMemoryEffects().getWithoutLoc(IRMemLocation::InaccessibleMem);
  if (!IsLibrary && !Effects.onlyAccessesArgPointees())
    return {{&Call, nullptr, nullptr, !Effects.onlyReadsMemory()}};
  SmallVector<Access, 2> Result;
  if (IsLibrary || !Effects.doesNotAccessMemory())
    for (const Use &Operand : Call.args())
      if (Operand->getType()->isPointerTy())
        Result.push_back({&Call, Operand, nullptr,
                          !IsLibrary && !Effects.onlyReadsMemory() &&
                              !Call.onlyReadsMemory(Operand.getOperandNo())});
  return Result;
}

} // namespace

SmallVector<Access, 2> accessesOf(Instruction &I) {
  if (isErrnoStore(I))
    return {};
  if (isa<LoadInst, StoreInst>(I))
    return {
        {&I, getLoadStorePointerOperand(&I), sizeOf(I, getLoadStoreType(&I)), isa<StoreInst>(I)}};
  if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return {{&I, Update->getPointerOperand(), sizeOf(I, Update->getType()), true}};
  if (auto *Copy = dyn_cast<MemTransferInst>(&I))
    return {{&I, Copy->getRawSource(), Copy->getLength(), false},
            {&I, Copy->getRawDest(), Copy->getLength(), true}};
  if (auto *Fill = dyn_cast<MemSetInst>(&I))
    return {{&I, Fill->getRawDest(), Fill->getLength(), true}};
  if (auto *Call = dyn_cast<CallBase>(&I))
    return accessesOfCall(*Call);
  if (I.mayReadOrWriteMemory())
    return {{&I, nullptr, nullptr, true}};
  return {};
}

CallKind classify(const CallBase &Call) {
  if (isErrnoHandled(Call) || isTeamQuery(Call) || isa<MemIntrinsic>(Call) || collectiveOf(Call))
    return CallKind::Free;
  if (isCriticalBoundary(Call))
    return CallKind::Synchronizing;
  if (writesOnlyLibraryState(Call))
    return CallKind::Ordered;
  if (Call.isInlineAsm() || Call.isConvergent() || Call.hasOperandBundles() ||
      !Call.doesNotThrow() || !Call.willReturn() || Call.hasFnAttr(Attribute::ReturnsTwice))
    return CallKind::Opaque;
  if (Call.onlyReadsMemory() || Call.onlyAccessesArgMemory())
    return CallKind::Free;
  // Allocation and freeing change which addresses are valid, which no dependence shows.
  return Call.hasFnAttr(Attribute::NoSync) && Call.hasFnAttr(Attribute::NoFree) &&
                 !isa<IntrinsicInst>(Call)
             ? CallKind::Ordered
             : CallKind::Opaque;
}

bool hasHiddenEffects(const Instruction &I) {
  return isa<CallBase>(I) && classify(cast<CallBase>(I)) != CallKind::Free;
}

bool synchronizes(ArrayRef<Instruction *> Code) {
  return any_of(Code, [](const Instruction *I) {
    return isa<CallBase>(I) && classify(*cast<CallBase>(I)) == CallKind::Synchronizing;
  });
}

} // namespace weft
