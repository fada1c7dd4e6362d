#include "sites/Hazards.h"

#include "sites/RuntimeLink.h"
#include "support/Symbols.h"

namespace weft {
namespace {

/// These hand out iterations, and promise nothing about what other threads see.
bool sharesOutWork(const Function &Callee) {
  constexpr std::array Prefixes{"__kmpc_for_static_", "__kmpc_dispatch_init",
                                "__kmpc_dispatch_next", "__kmpc_dispatch_deinit",
                                "__kmpc_global_thread_num"};
  return startsWithAny(Callee.getName(), Prefixes);
}

/// Clocks and output are not among these: a program that times a loop, or says that it is done,
/// means all of it.
bool touchesNothing(const CallInst &Call) {
  if (const auto *Marker = dyn_cast<IntrinsicInst>(&Call);
      Marker && Marker->isAssumeLikeIntrinsic())
    return !Marker->isLifetimeStartOrEnd();
  if (Call.getMemoryEffects().getWithoutLoc(IRMemLocation::ErrnoMem).doesNotAccessMemory())
    return Call.doesNotThrow() && Call.willReturn();
  return false;
}

/// Two objects of one call of a function, as Touch::Locals has them.
bool areApart(const Value *A, const Value *B) {
  if (!A || !B || A == B)
    return false;
  return (isIdentifiedObject(A) && isIdentifiedObject(B)) ||
         (isIdentifiedFunctionLocal(A) && isa<Argument>(B)) ||
         (isIdentifiedFunctionLocal(B) && isa<Argument>(A));
}

} // namespace

bool Hazards::meetsKernel(const Access &A) {
  if (!A.Pointer)
    return true;
  if (isBookkeeping(*A.Pointer))
    return false;
  const Touch Host = touchOf(A);
  return any_of(InKernel, [&](Touch Kernel) {
    if (A.I->getFunction() == &Home && all_of(Host.Locals, [&](const Value *Own) {
          return all_of(Kernel.Locals, [&](const Value *Other) { return areApart(Own, Other); });
        }))
      return false;
    // A store may give a new type to memory that the kernel has yet to read.
    Kernel.Writes |= Host.Writes;
    SetVector<GlobalVariable *> Provisos;
    return Test.between(Host, Kernel, Provisos) || !Provisos.empty();
  });
}

bool Hazards::isHazard(CallInst &Call) {
  if (isBookkeeping(Call) || IsRunner(Call))
    return false;
  Function *Callee = Call.getCalledFunction();
  if (!Callee || Callee == &Home || Call.isMustTailCall() || Call.hasByValArgument() ||
      any_of(Call.args(), [](const Value *V) {
        return V->getType()->isVectorTy() && V->getType()->isPtrOrPtrVectorTy();
      }))
    return true;
  if (touchesNothing(Call))
    return false;
  if (!Callee->isDeclaration()) {
    if (!Callee->hasExactDefinition() && !Callee->hasLinkOnceODRLinkage())
      return true;
    if (const auto [Known, IsNew] = Callees.try_emplace(Callee, true); !IsNew)
      return Known->second;
    const bool Holds = any_of(*Callee, [&](BasicBlock &Block) { return holdsHazard(Block); });
    return Callees[Callee] = Holds;
  }
  if (sharesOutWork(*Callee))
    return any_of(Call.args(), [&](Value *V) {
      return V->getType()->isPointerTy() && meetsKernel({&Call, V, nullptr, true});
    });
  const CallKind Kind = classify(Call);
  const bool IsLikeRand = Kind == CallKind::Ordered && Call.arg_empty();
  return (Kind != CallKind::Free && !IsLikeRand) ||
         any_of(accessesOf(Call), [&](const Access &A) { return meetsKernel(A); });
}

bool Hazards::isHazard(Instruction &I) {
  constexpr unsigned Budget = 5000;
  if (++Size > Budget || I.isVolatile())
    return true;
  if (isa<ReturnInst>(I))
    return I.getFunction() == &Home;
  if (I.isTerminator())
    return !isa<BranchInst, SwitchInst, UnreachableInst>(I);
  if (I.isAtomic())
    return !isa<LoadInst>(I) || !isBookkeeping(*I.getOperand(0));
  if (auto *Call = dyn_cast<CallInst>(&I))
    return isHazard(*Call);
  return any_of(accessesOf(I), [&](const Access &A) { return meetsKernel(A); });
}

bool Hazards::holdsHazard(BasicBlock &Block) {
  return any_of(Block, [&](Instruction &I) { return isHazard(I); });
}

bool Hazards::holdsHazard(const Loop &L) {
  if (!Loops.contains(&L))
    Loops[&L] = any_of(L.blocks(), [&](BasicBlock *Block) { return holdsHazard(*Block); });
  return Loops[&L];
}

} // namespace weft
