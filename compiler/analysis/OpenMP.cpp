#include "analysis/OpenMP.h"

namespace weft {
namespace {

bool calls(const CallBase &Call, StringRef Prefix) {
  const Function *Callee = Call.getCalledFunction();
  return Callee && Callee->isDeclaration() && Callee->getName().starts_with(Prefix);
}

bool handsOutChunk(const CallBase &Call) {
  return calls(Call, "__kmpc_for_static_init") || calls(Call, "__kmpc_dispatch_next");
}

/// __kmpc_fork_call(location, count, region, captures...) calls region(thread, bound, captures...).
constexpr unsigned RegionOperand = 2, FirstCaptureOperand = 3, FirstCaptureParameter = 2;

const Argument *parameterOfCapture(const CallBase &Fork, unsigned Operand) {
  if (!calls(Fork, "__kmpc_fork_call") || Fork.getCalledFunction()->getName().ends_with("_if") ||
      Operand < FirstCaptureOperand)
    return nullptr;
  const auto *Region = dyn_cast<Function>(Fork.getArgOperand(RegionOperand));
  const unsigned Position = Operand - FirstCaptureOperand + FirstCaptureParameter;
  return Region && Position < Region->arg_size() ? Region->getArg(Position) : nullptr;
}

/// Whether `Variable` is only loaded and stored, or lent for the length of a call.
bool isOnlyLent(const Value &Variable) {
  return all_of(Variable.uses(), [](const Use &U) {
    if (isa<LoadInst>(U.getUser()))
      return true;
    if (isa<StoreInst>(U.getUser()))
      return U.getOperandNo() == StoreInst::getPointerOperandIndex();
    if (isa<GetElementPtrInst>(U.getUser()))
      return isOnlyLent(*U.getUser());
    const auto *Call = dyn_cast<CallBase>(U.getUser());
    if (!Call || !Call->isArgOperand(&U))
      return false;
    if (const Argument *Parameter = parameterOfCapture(*Call, U.getOperandNo()))
      return Parameter->hasNoCaptureAttr();
    return handsOutChunk(*Call) || Call->doesNotCapture(U.getOperandNo());
  });
}

bool isCapture(const Argument &Parameter) {
  const Function &Region = *Parameter.getParent();
  return Region.hasLocalLinkage() && Parameter.getArgNo() >= FirstCaptureParameter &&
         !Region.use_empty() && all_of(Region.uses(), [](const Use &U) {
           const auto *Fork = dyn_cast<CallBase>(U.getUser());
           return Fork && U.getOperandNo() == RegionOperand &&
                  parameterOfCapture(*Fork, FirstCaptureOperand);
         });
}

/// Whether `V` is the same on every thread of the team, given the iteration of the `omp for`.
bool isSameOnAllThreads(const Value &V) {
  constexpr unsigned Budget = 256;
  SmallSetVector<const Value *, 32> Seen;
  Seen.insert(&V);
  for (unsigned Next = 0; Next < Seen.size(); ++Next) {
    const Value *Current = Seen[Next];
    if (Seen.size() > Budget)
      return false;
    if (const auto *Parameter = dyn_cast<Argument>(Current)) {
      if (!isCapture(*Parameter))
        return false;
      continue;
    }
    if (const auto *Global = dyn_cast<GlobalValue>(Current)) {
      if (Global->isThreadLocal())
        return false;
      continue;
    }
    if (const auto *Load = dyn_cast<LoadInst>(Current))
      if (isa<AllocaInst>(Load->getPointerOperand()) &&
          any_of(Load->getPointerOperand()->users(), [](const User *U) {
            return isa<CallBase>(U) && handsOutChunk(*cast<CallBase>(U));
          }))
        continue;
    if (isa<AllocaInst>(Current) || (isa<CallBase>(Current) && !isa<IntrinsicInst>(Current)))
      return false;
    if (const auto *Composite = dyn_cast<User>(Current))
      Seen.insert(Composite->value_op_begin(), Composite->value_op_end());
  }
  return true;
}

} // namespace

bool isKnownOnlyToOpenMP(const Value &Object) {
  if (isa<AllocaInst>(Object))
    return isOnlyLent(Object);
  const auto *Parameter = dyn_cast<Argument>(&Object);
  if (!Parameter || !Parameter->hasNoCaptureAttr() || !isCapture(*Parameter))
    return false;
  const unsigned Operand = Parameter->getArgNo() - FirstCaptureParameter + FirstCaptureOperand;
  return all_of(Parameter->getParent()->users(), [&](const User *Fork) {
    const auto *Variable = dyn_cast<AllocaInst>(Fork->getOperand(Operand));
    return Variable && isOnlyLent(*Variable) && count_if(Fork->operands(), [&](const Value *V) {
                                                  return getUnderlyingObject(V, 0) == Variable;
                                                }) == 1;
  });
}

const Value *sharedRootOf(const Value &V) {
  if (!isSameOnAllThreads(V))
    return nullptr;
  const Value *Root = getUnderlyingObject(&V);
  while (const auto *Load = dyn_cast<LoadInst>(Root))
    Root = getUnderlyingObject(Load->getPointerOperand());
  return isa<Argument, GlobalVariable>(Root) ? Root : nullptr;
}

bool isTeamQuery(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  return Callee && Callee->isDeclaration() && Call.arg_empty() &&
         is_contained({"omp_get_thread_num", "omp_get_num_threads"}, Callee->getName());
}

bool isCriticalBoundary(const CallBase &Call) {
  return calls(Call, "__kmpc_critical") || calls(Call, "__kmpc_end_critical");
}

} // namespace weft
