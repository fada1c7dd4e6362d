#pragma once

#include "draft/Draft.h"

namespace weft {

/// Puts the recurrences of an innermost loop on lanes, by making relays of them: one that only
/// hands a value on becomes a shift by one lane, and one whose steps compose becomes a prefix scan.
/// The others stay. Returns whether anything has changed that a plan without relays is better off
/// without.
bool makeScans(Draft &D);

} // namespace weft
