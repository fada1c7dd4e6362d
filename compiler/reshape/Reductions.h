#pragma once

#include "analysis/Reductions.h"

namespace weft {

/// Gives each choice a further carried variable: the iteration in which it last changed, which
/// replaces the payloads that follow from it. Also drops the promises not to overflow from folds,
/// whose partial results may.
void fitReductionsToLanes(Draft &D, Carried &Variables);

/// Rewrites `if (c) sum += x` as `sum += c ? x : -0.0`, which gives the same bits and leaves the
/// ordered stage one addition and no branch.
void makeSumsUnconditional(Draft &D);

} // namespace weft
