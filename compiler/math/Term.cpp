#include "math/Term.h"

#include "support/Vectors.h"

namespace weft::math {
namespace {

/// Gives literals the type of the first term that has one.
template <typename... Terms> IRBuilder<> &unify(Terms &...Each) {
  const std::array All{Each...};
  const Term Typed = *find_if(All, [](const Term &T) { return T.value(); });
  ((Each = Each.like(Typed)), ...);
  return Typed.builder();
}

/// Under -ffp-contract=fast the code generator fuses any product that it finds under a sum.
Value *fenced(Term A) {
  const auto *Product = dyn_cast<BinaryOperator>(A.value());
  return Product && Product->getOpcode() == Instruction::FMul && Product->getType()->isVectorTy()
             ? A.builder().CreateArithmeticFence(A.value(), Product->getType())
             : A.value();
}

Term binary(Instruction::BinaryOps Operation, Term A, Term B) {
  IRBuilder<> &Builder = unify(A, B);
  return {Builder, Builder.CreateBinOp(Operation, A.value(), B.value())};
}

Term sum(Instruction::BinaryOps OnReals, Instruction::BinaryOps OnIntegers, Term A, Term B) {
  IRBuilder<> &Builder = unify(A, B);
  Value *Left = fenced(A);
  return {Builder, Builder.CreateBinOp(A.isReal() ? OnReals : OnIntegers, Left, fenced(B))};
}

Term compare(CmpInst::Predicate OnReals, CmpInst::Predicate OnIntegers, Term A, Term B) {
  IRBuilder<> &Builder = unify(A, B);
  return {Builder, Builder.CreateCmp(A.isReal() ? OnReals : OnIntegers, A.value(), B.value())};
}

unsigned sizeOf(Term A) { return A.value()->getType()->getScalarSizeInBits(); }

} // namespace

Term Term::like(Term Other) const {
  if (V)
    return *this;
  Type *Ty = Other.V->getType();
  return {*Other.Builder, Other.isReal()
                              ? ConstantFP::get(Ty, Real)
                              : ConstantInt::get(Ty, APInt(64, Integer).trunc(sizeOf(Other)))};
}

Type *Term::typeWith(Type *Element) const { return V->getType()->getWithNewType(Element); }

Term operator+(Term A, Term B) { return sum(Instruction::FAdd, Instruction::Add, A, B); }
Term operator-(Term A, Term B) { return sum(Instruction::FSub, Instruction::Sub, A, B); }
Term operator*(Term A, Term B) {
  unify(A, B);
  return binary(A.isReal() ? Instruction::FMul : Instruction::Mul, A, B);
}
Term operator&(Term A, Term B) { return binary(Instruction::And, A, B); }
Term operator|(Term A, Term B) { return binary(Instruction::Or, A, B); }
Term operator^(Term A, Term B) { return binary(Instruction::Xor, A, B); }
Term operator<<(Term A, Term B) { return binary(Instruction::Shl, A, B); }
Term operator>>(Term A, Term B) { return binary(Instruction::LShr, A, B); }
Term operator-(Term A) { return {A.builder(), A.builder().CreateFNeg(A.value())}; }
Term operator!(Term A) { return {A.builder(), A.builder().CreateNot(A.value())}; }

Term operator<(Term A, Term B) { return compare(CmpInst::FCMP_OLT, CmpInst::ICMP_ULT, A, B); }
Term operator<=(Term A, Term B) { return compare(CmpInst::FCMP_OLE, CmpInst::ICMP_ULE, A, B); }
Term equal(Term A, Term B) { return compare(CmpInst::FCMP_OEQ, CmpInst::ICMP_EQ, A, B); }

Term fma(Term A, Term B, Term C) {
  IRBuilder<> &Builder = unify(A, B, C);
  return {Builder, Builder.CreateFMA(A.value(), B.value(), C.value())};
}

Term abs(Term A) {
  return {A.builder(), A.builder().CreateUnaryIntrinsic(Intrinsic::fabs, A.value())};
}

Term trunc(Term A) {
  return {A.builder(), A.builder().CreateUnaryIntrinsic(Intrinsic::trunc, A.value())};
}

Term select(Term Condition, Term IfTrue, Term IfFalse) {
  IRBuilder<> &Builder = unify(IfTrue, IfFalse);
  return {Builder, Builder.CreateSelect(Condition.value(), IfTrue.value(), IfFalse.value())};
}

Term bitsOf(Term Real) {
  IRBuilder<> &Builder = Real.builder();
  return {Builder,
          Builder.CreateBitCast(Real.value(), Real.typeWith(Builder.getIntNTy(sizeOf(Real))))};
}

Term fromBits(Term Integer) {
  IRBuilder<> &Builder = Integer.builder();
  Type *Real = sizeOf(Integer) == 32 ? Builder.getFloatTy() : Builder.getDoubleTy();
  return {Builder, Builder.CreateBitCast(Integer.value(), Integer.typeWith(Real))};
}

Term convert(Term A, Type *Element) {
  Type *To = A.typeWith(Element);
  return {A.builder(), A.builder().CreateCast(CastInst::getCastOpcode(A.value(), true, To, true),
                                              A.value(), To)};
}

Term toDouble(Term A) { return convert(A, A.builder().getDoubleTy()); }
Term toFloat(Term A) { return convert(A, A.builder().getFloatTy()); }

Term flipSign(Term Real, Term Sign) {
  return fromBits(bitsOf(Real) ^ (Sign & (uint64_t{1} << (sizeOf(Real) - 1))));
}

void ifAny(Term Condition, ArrayRef<Term *> Variables, function_ref<void()> Work) {
  IRBuilder<> &Builder = Condition.builder();
  BasicBlock *Before = Builder.GetInsertBlock();
  BasicBlock *Some = BasicBlock::Create(Builder.getContext(), "some", Before->getParent());
  Value *Any = Condition.value()->getType()->isVectorTy() ? anyOn(Builder, Condition.value())
                                                          : Condition.value();
  const auto Earlier = map_to_vector(Variables, [](const Term *T) { return T->value(); });
  Builder.SetInsertPoint(Some);
  Work();
  BasicBlock *Worked = Builder.GetInsertBlock();
  BasicBlock *After = BasicBlock::Create(Builder.getContext(), "all", Before->getParent());
  Builder.CreateBr(After);
  BranchInst::Create(Some, After, Any, Before);
  Builder.SetInsertPoint(After);
  for (auto [Variable, Old] : zip(Variables, Earlier)) {
    PHINode *Phi = Builder.CreatePHI(Old->getType(), 2);
    Phi->addIncoming(Old, Before);
    Phi->addIncoming(Variable->value(), Worked);
    *Variable = {Builder, Phi};
  }
}

} // namespace weft::math
