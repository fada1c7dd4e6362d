#include "math/Libm.h"

#include "math/Identity.h"
#include "support/ErrnoMarks.h"

namespace weft::math {
namespace {

using enum LibmFunction::Operation;

constexpr std::pair<StringLiteral, Intrinsic::ID> Spellings[] = {
    {"exp", Intrinsic::exp}, {"log", Intrinsic::log}, {"pow", Intrinsic::pow},
    {"sin", Intrinsic::sin}, {"cos", Intrinsic::cos}, {"sincos", Intrinsic::sincos}};

std::optional<LibmFunction> functionOf(const Instruction *I) {
  const auto *Call = dyn_cast_or_null<CallInst>(I);
  if (!Call || !Call->getCalledFunction() || Call->arg_empty())
    return std::nullopt;
  const Type *Real = Call->getArgOperand(Call->arg_size() - 1)->getType();
  const Function *Checked = checkedFunction(*Call);
  if (!(Real->isFloatTy() || Real->isDoubleTy()) ||
      (!Checked && (!Call->doesNotAccessMemory() || Call->isNoBuiltin())))
    return std::nullopt;
  const Function &Callee = Checked ? *Checked : *Call->getCalledFunction();
  for (auto [Position, Spelling] : enumerate(Spellings)) {
    const LibmFunction F{static_cast<LibmFunction::Operation>(Position), Real->isFloatTy()};
    if (Callee.isIntrinsic() ? Callee.getIntrinsicID() == Spelling.second
                             : Callee.getName() == F.name())
      return canIdentify(*I->getModule(), F) ? std::optional(F) : std::nullopt;
  }
  return std::nullopt;
}

Value *lastArgument(const Instruction &I) {
  const auto &Call = cast<CallBase>(I);
  return Call.getArgOperand(Call.arg_size() - 1);
}

bool isPair(const Instruction *Sine, const Instruction *Cosine) {
  const std::optional<LibmFunction> First = functionOf(Sine);
  return First && First->What == Sin && functionOf(Cosine) == LibmFunction{Cos, First->IsFloat} &&
         lastArgument(*Sine) == lastArgument(*Cosine) && Sine->getType() == Cosine->getType() &&
         canIdentify(*Sine->getModule(), {SinCos, First->IsFloat});
}

} // namespace

std::string LibmFunction::name() const {
  return Spellings[What].first.str() + (IsFloat ? "f" : "");
}

Type *LibmFunction::real(LLVMContext &Context) const {
  return IsFloat ? Type::getFloatTy(Context) : Type::getDoubleTy(Context);
}

FunctionType *LibmFunction::signature(LLVMContext &Context) const {
  Type *Real = real(Context);
  Type *Pointer = PointerType::getUnqual(Context);
  if (What == SinCos)
    return FunctionType::get(Type::getVoidTy(Context), {Real, Pointer, Pointer}, false);
  return FunctionType::get(Real, SmallVector<Type *>(arguments(), Real), false);
}

bool LibmCall::becomesSinCos() const {
  return Calls.size() == 2 && !checkedFunction(*Calls.front());
}

std::optional<LibmCall> libmCallOf(const Instruction &I) {
  const std::optional<LibmFunction> F = functionOf(&I);
  if (!F)
    return std::nullopt;
  auto *Call = cast<CallBase>(const_cast<Instruction *>(&I));
  LibmCall Result{*F, {Call}, {}, {*F}};
  append_range(Result.Arguments, drop_begin(Call->args(), Call->arg_size() - F->arguments()));
  Instruction *Sine = F->What == Cos ? Call->getPrevNode() : Call;
  if (!Sine || !isPair(Sine, Sine->getNextNode()))
    return Result;
  Result.Computes.What = SinCos;
  Result.Calls = {cast<CallBase>(Sine), cast<CallBase>(Sine->getNextNode())};
  Result.Symbols = {{Sin, F->IsFloat}, {Cos, F->IsFloat}};
  if (Result.becomesSinCos())
    Result.Symbols.push_back(Result.Computes);
  return Result;
}

void pairSinesWithCosines(Function &F) {
  for (BasicBlock &Block : F) {
    SmallVector<Instruction *> Single;
    for (Instruction &I : make_early_inc_range(Block)) {
      if (!functionOf(&I))
        continue;
      auto *Partner = find_if(Single, [&](const Instruction *Earlier) {
        return isPair(Earlier, &I) || isPair(&I, Earlier);
      });
      if (Partner == Single.end()) {
        Single.push_back(&I);
        continue;
      }
      if (isPair(*Partner, &I))
        I.moveAfter(*Partner);
      else
        I.moveBefore((*Partner)->getIterator());
      Single.erase(Partner);
    }
  }
}

void addSymbols(const LibmCall &Call, SmallVectorImpl<LibmFunction> &Symbols) {
  for (const LibmFunction Symbol : Call.Symbols)
    if (!is_contained(Symbols, Symbol))
      Symbols.push_back(Symbol);
}

std::string describe(ArrayRef<LibmFunction> Functions) {
  std::string Text;
  for (auto [Position, F] : enumerate(Functions))
    Text += (Position == 0                      ? "`"
             : Position + 1 == Functions.size() ? " and `"
                                                : ", `") +
            F.name() + "`";
  return Text;
}

} // namespace weft::math
