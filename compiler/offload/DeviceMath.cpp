#include "offload/DeviceMath.h"

#include "math/Formulas.h"
#include "offload/Footprint.h"
#include "support/ErrnoMarks.h"
#include "support/Repeat.h"

#include <cerrno>

namespace weft {
namespace {

using math::Term;

bool mayApproximate(const Instruction &Call) {
  return isa<FPMathOperator>(Call) && !checkedFunction(cast<CallBase>(Call)) &&
         Call.hasApproxFunc();
}

std::optional<math::LibmCall> exactMathOf(const Instruction &I) {
  std::optional<math::LibmCall> Math = math::libmCallOf(I);
  if (Math && all_of(make_pointee_range(Math->Calls), mayApproximate))
    return std::nullopt;
  return Math;
}

SmallVector<Term, 4> loadRow(const math::Table &T, Term Row, TablePlace Place) {
  IRBuilder<> &B = Row.builder();
  SmallVector<Term, 4> Columns;
  Value *Words = B.CreateIntToPtr(Place.Address, B.getPtrTy());
  for (unsigned Column = 0; Column < T.Columns; ++Column) {
    Value *Word = B.CreateGEP(B.getDoubleTy(), Words, (Row * T.Columns + Column).value());
    LoadInst *Load = B.CreateLoad(B.getDoubleTy(), Word);
    setExtent(*Load, Place.Extent);
    Columns.emplace_back(B, Load);
  }
  return Columns;
}

void replaceCalls(IRBuilder<> &B, const math::LibmCall &Math, const math::Outcome &Found) {
  const Term *Next = Found.Results.begin();
  auto Field = [&](const Type *Ty) -> Value * {
    if (!Ty->isIntegerTy())
      return (Next++)->value();
    return Found.Underflows
               ? B.CreateSelect(Found.Underflows->value(), B.getInt32(ERANGE), B.getInt32(0))
               : B.getInt32(0);
  };
  for (CallBase *Call : Math.Calls) {
    Type *Ty = Call->getType();
    Value *Result = Ty->isStructTy() ? PoisonValue::get(Ty) : Field(Ty);
    for (auto [Position, Part] : enumerate(Ty->subtypes()))
      Result = B.CreateInsertValue(Result, Field(Part), Position);
    Call->replaceAllUsesWith(Result);
    Call->eraseFromParent();
  }
}

void spellOut(const math::LibmCall &Math, Value *Control, math::Lookup Find) {
  BasicBlock *Before = Math.Calls.front()->getParent();
  IRBuilder<> B(Math.Calls.front());
  BasicBlock *Rest = Before->splitBasicBlock(Math.Calls.front());
  Before->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Before);
  // A call may have been moved out of the branch that made its argument valid.
  const auto Arguments =
      map_to_vector(Math.Arguments, [&](Value *V) { return Term(B, B.CreateFreeze(V)); });
  const math::Outcome Found = math::compute(Math.Computes, Arguments, Find);
  leaveIf(B, Found.IsLeft.value(), [&] {
    B.CreateStore(B.getInt8(1),
                  B.CreatePtrAdd(Control, B.getInt64(offsetof(abi::Control, NeedsLibm))));
    B.CreateRetVoid();
  });
  replaceCalls(B, Math, Found);
  B.CreateBr(Rest);
}

} // namespace

SmallSetVector<const math::Table *, 4> tablesFor(const Function &F) {
  SmallSetVector<const math::Table *, 4> Tables;
  for (const Instruction &I : instructions(F))
    if (const std::optional<math::LibmCall> Math = exactMathOf(I))
      Tables.insert_range(math::tablesOf(Math->Computes));
  return Tables;
}

SmallVector<math::LibmFunction> spellOutMath(Function &Kernel, Value *Control,
                                             const TablePlaces &Tables) {
  math::pairSinesWithCosines(Kernel);
  SmallVector<const Instruction *> Starts;
  for (const Instruction &I : instructions(Kernel))
    if (const auto Math = exactMathOf(I);
        Math && Math->Calls.front() == &I &&
        all_of(math::tablesOf(Math->Computes),
               [&](const math::Table *T) { return Tables.contains(T); }))
      Starts.push_back(&I);
  SmallVector<math::LibmFunction> Symbols;
  // Each is looked at anew, since its argument may be the result of one that has been replaced.
  for (const Instruction *Start : Starts) {
    const math::LibmCall Math = *exactMathOf(*Start);
    math::addSymbols(Math, Symbols);
    spellOut(Math, Control,
             [&](const math::Table &T, Term Row) { return loadRow(T, Row, Tables.lookup(&T)); });
  }
  return Symbols;
}

} // namespace weft
