#pragma once

// Arithmetic in C++'s notation that writes IR, for one lane or for many. A formula in it means just
// the operations that it spells: nothing is fused but by fma(), whatever the user's flags say.

#include "support/Llvm.h"

#include <concepts>

namespace weft::math {

/// A real number, an unsigned integer or a truth value in each lane. A literal takes the type of
/// the term that it meets.
class Term {
public:
  Term(IRBuilder<> &Builder, Value *V) : Builder(&Builder), V(V) {}
  Term(double Literal) : Real(Literal) {}
  Term(std::integral auto Literal) : Real(Literal), Integer(Literal) {}

  [[nodiscard]] Value *value() const { return V; }
  [[nodiscard]] IRBuilder<> &builder() const { return *Builder; }
  [[nodiscard]] bool isReal() const { return V->getType()->isFPOrFPVectorTy(); }
  /// This term, or if it is a literal, that as a term of the type of `Other`.
  [[nodiscard]] Term like(Term Other) const;
  /// A vector of as many `Element`s as this term has lanes; for a scalar, `Element`.
  [[nodiscard]] Type *typeWith(Type *Element) const;

private:
  IRBuilder<> *Builder = nullptr;
  Value *V = nullptr;
  double Real = 0;
  uint64_t Integer = 0;
};

Term operator+(Term A, Term B);
Term operator-(Term A, Term B);
Term operator*(Term A, Term B);
Term operator&(Term A, Term B);
Term operator|(Term A, Term B);
Term operator^(Term A, Term B);
Term operator<<(Term A, Term B);
Term operator>>(Term A, Term B);
Term operator-(Term A);
Term operator!(Term A);

/// Each is false for a NaN.
Term operator<(Term A, Term B);
Term operator<=(Term A, Term B);
Term equal(Term A, Term B);

Term fma(Term A, Term B, Term C);
Term abs(Term A);
Term trunc(Term A);
Term select(Term Condition, Term IfTrue, Term IfFalse);

Term bitsOf(Term Real);
Term fromBits(Term Integer);
/// Converts as C does, with integers taken as signed.
Term convert(Term A, Type *Element);
Term toDouble(Term A);
Term toFloat(Term A);
/// Negates `Real` where the top bit of `Sign`, an integer of the same size, is set.
Term flipSign(Term Real, Term Sign);

/// If `Condition` holds in any lane, runs `Work`, which may assign to `Variables`.
void ifAny(Term Condition, ArrayRef<Term *> Variables, function_ref<void()> Work);

} // namespace weft::math
