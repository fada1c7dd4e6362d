#include "math/Formulas.h"

namespace weft::math {

Outcome compute(LibmFunction F, ArrayRef<Term> Arguments, Lookup Find) {
  const Term X = Arguments.front();
  if (F.What == LibmFunction::Exp)
    return (F.IsFloat ? expf : exp)(X, Find);
  if (F.What == LibmFunction::Log)
    return (F.IsFloat ? logf : log)(X, Find);
  if (F.What == LibmFunction::Pow)
    return (F.IsFloat ? powf : pow)(X, Arguments.back(), Find);
  Outcome Both = (F.IsFloat ? sincosf : sincos)(X, Find);
  if (F.What != LibmFunction::SinCos)
    Both.Results = {Term(Both.Results[F.What == LibmFunction::Cos ? 1 : 0])};
  return Both;
}

SmallVector<const Table *, 2> tablesOf(LibmFunction F) {
  const Table *Powers = F.IsFloat ? &ExpFloatTable : &ExpTable;
  if (F.What == LibmFunction::Exp)
    return {Powers};
  if (F.What == LibmFunction::Log)
    return {F.IsFloat ? &LogFloatTable : &LogTable};
  if (F.What == LibmFunction::Pow)
    return {F.IsFloat ? &PowFloatTable : &PowTable, Powers};
  return {F.IsFloat ? &TwoOverPiTable : &SinCosTable};
}

} // namespace weft::math
