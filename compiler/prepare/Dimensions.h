#pragma once

#include "draft/Draft.h"

namespace weft {

/// Code for any number of dimensions loops over them, as in `for (k = 0; k < nd; k++) f[i][k] -=
/// ...`, and an inner loop that updates the same elements in every iteration keeps all around it in
/// order. If it also walks a local array of up to four elements, this guesses that it walks all of
/// it, has the guard test that, and unrolls. Comes after hoistInvariants().
void unrollDimensions(Draft &D);

/// A clause for the loop's remark, with its separator; empty if nothing was guessed.
std::string describeDimensions(const Draft &D);

} // namespace weft
