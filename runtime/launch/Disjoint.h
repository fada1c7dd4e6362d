#pragma once

#include <span>

#include "Abi.h"

namespace weft::runtime {

/// As abi::Calls::AreDisjoint. The ends of a range are signed numbers here, and it may be empty.
bool areDisjoint(std::span<const abi::Range> A, std::span<const abi::Range> B, bool Strict);

} // namespace weft::runtime
