#pragma once

#include "math/Libm.h"

namespace weft::math {

/// Arguments on which a function's result shows how it was compiled.
struct Witnesses {
  /// What is left of 0 after adding the bits of each result and multiplying by DigestFactor.
  uint64_t Digest;
  /// The bits of each call's arguments, one call after another.
  std::vector<uint64_t> Arguments;
};

constexpr uint64_t DigestFactor = 0x9e3779b97f4a7c15;

const Witnesses &witnessesOf(LibmFunction F);

} // namespace weft::math
