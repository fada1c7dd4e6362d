#pragma once

#include "plan/Evidence.h"

namespace weft {

/// Groups the loop's accesses by the pointer that they start from, and replaces their alias scopes
/// by ones that say which of those regions the evidence shows to be disjoint. The stages inherit
/// the scopes, so LLVM can keep sums in registers and hoist loads that it could not before.
void markRegions(const Draft &D, const Dependences &Memory, const Evidence &Why);

} // namespace weft
