// `memmove` and `memset` during a stay: done on the device if the data is there.

#pragma once

#include "memory/Stay.h"

namespace weft::runtime {

/// Whether any of the claims reaches into a variable that the module's host code touches in stays.
bool meetsHostVariable(std::span<const Claim> Claims, const abi::Module &Home);

/// Copies from `From` or, if that is null, fills with `Byte`.
void moveInStay(Stay &In, const abi::Module &Home, void *To, const void *From, int Byte,
                uint64_t Bytes);

} // namespace weft::runtime
