#include "survey/Formula.h"

namespace weft {
namespace {

/// Phis may form cycles, and shared operands are written out each time.
constexpr unsigned MostTerms = 200;

class Writer {
public:
  explicit Writer(ScalarEvolution &Evolution) : Evolution(Evolution) {}

  void write(const SCEV *S) {
    if (++Terms > MostTerms || isa<SCEVCouldNotCompute>(S) || !S->getType()->isIntegerTy() ||
        bitsOf(S) > 64)
      return unknown();
    switch (S->getSCEVType()) {
    case scConstant:
      return word(Twine(cast<SCEVConstant>(S)->getAPInt().getSExtValue()));
    case scTruncate:
      return write(S->operands()[0]);
    case scZeroExtend:
      return writeAs("unsigned", S->operands()[0]);
    case scSignExtend:
      return writeAs("signed", S->operands()[0]);
    case scAddExpr:
      return fold("add", "", S->operands());
    case scMulExpr:
      return fold("mul", "", S->operands());
    case scUDivExpr:
      return fold("div", "unsigned", S->operands());
    case scUMaxExpr:
      return fold("max", "unsigned", S->operands());
    case scSMaxExpr:
      return fold("max", "signed", S->operands());
    case scUMinExpr:
    case scSequentialUMinExpr:
      return fold("min", "unsigned", S->operands());
    case scSMinExpr:
      return fold("min", "signed", S->operands());
    case scAddRecExpr:
      return writeRecurrence(*cast<SCEVAddRecExpr>(S));
    case scUnknown:
      return writeValue(*cast<SCEVUnknown>(S)->getValue());
    default:
      return unknown();
    }
  }

  Formula Result;

private:
  static unsigned bitsOf(const SCEV *S) { return S->getType()->getScalarSizeInBits(); }

  void word(const Twine &Word) { Result.Text += (" " + Word).str(); }

  void unknown() {
    word("any");
    Result.IsCommon = false;
  }

  void writeAs(StringRef Reading, const SCEV *S) {
    write(S);
    if (!Reading.empty() && !isa<SCEVCouldNotCompute>(S) && bitsOf(S) <= 64)
      word(Reading + ":" + Twine(bitsOf(S)));
  }

  void fold(StringRef Operator, StringRef Reading, ArrayRef<const SCEV *> Operands) {
    writeAs(Reading, Operands.front());
    for (const SCEV *Each : Operands.drop_front()) {
      writeAs(Reading, Each);
      word(Operator);
    }
  }

  void foldValues(StringRef Operator, StringRef Reading, ArrayRef<Value *> Operands) {
    fold(Operator, Reading,
         map_to_vector(Operands, [&](Value *V) -> const SCEV * { return Evolution.getSCEV(V); }));
  }

  void writeRecurrence(const SCEVAddRecExpr &Steps) {
    if (!Steps.isAffine())
      return unknown();
    write(Steps.getStart());
    write(Steps.getOperand(1));
    word("0");
    writeAs("unsigned", Evolution.getSymbolicMaxBackedgeTakenCount(Steps.getLoop()));
    word("to mul add");
  }

  void writeValue(Value &V) {
    if (const auto *Parameter = dyn_cast<Argument>(&V))
      return word("arg:" + Twine(Parameter->getArgNo()));
    if (auto *Choice = dyn_cast<SelectInst>(&V))
      return foldValues("to", "", {Choice->getTrueValue(), Choice->getFalseValue()});
    if (auto *Phi = dyn_cast<PHINode>(&V))
      return foldValues("to", "", SmallVector<Value *>(Phi->incoming_values()));
    if (auto *Binary = dyn_cast<BinaryOperator>(&V); Binary && Binary->getOpcode() == Binary->SDiv)
      return foldValues("div", "signed", {Binary->getOperand(0), Binary->getOperand(1)});
    if (auto *Call = dyn_cast<CallBase>(&V))
      return writeCall(*Call);
    unknown();
  }

  void writeCall(CallBase &Call) {
    StringRef Name = builtinName(Call);
    if (Name == "min" || Name == "max") {
      // The mangled name ends in the letter of the operands' type.
      const bool IsSigned = StringRef("csil").contains(Call.getCalledFunction()->getName().back());
      return foldValues(Name, IsSigned ? "signed" : "unsigned",
                        {Call.getArgOperand(0), Call.getArgOperand(1)});
    }
    const auto *Dimension =
        Call.arg_size() == 1 ? dyn_cast<ConstantInt>(Call.getArgOperand(0)) : nullptr;
    if (!Dimension || Dimension->getZExtValue() > 2 || !Name.consume_front("get_") ||
        !is_contained({"global_id", "local_id", "group_id", "global_size", "local_size",
                       "num_groups", "global_offset"},
                      Name))
      return unknown();
    word(Name + ":" + Twine(Dimension->getZExtValue()));
    Result.IsCommon &= Name != "global_id" && Name != "group_id";
  }

  ScalarEvolution &Evolution;
  unsigned Terms = 0;
};

} // namespace

StringRef builtinName(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  StringRef Name = Callee && Callee->isDeclaration() ? Callee->getName() : "";
  unsigned Length = 0;
  return Name.consume_front("_Z") && !Name.consumeInteger(10, Length) ? Name.take_front(Length)
                                                                      : "";
}

Formula formulaOf(const SCEV *Number, ScalarEvolution &Evolution) {
  Writer Out(Evolution);
  Out.write(Number);
  return Out.Result;
}

} // namespace weft
