#pragma once

#include "launch/Launch.h"

namespace weft::runtime {

/// Runs the visit's kernel on the calling thread's lanes and on the ticket's devices together. The
/// host makes up for a device that fails. Nothing if no point has run.
std::optional<Outcome> corun(VisitState &V, const Request &Wanted);

/// Runs some iterations of a kernel that has a Part on the host, and returns what they leave in
/// `errno`.
int runOnHost(const abi::Kernel &Code, Chunk Iterations, const uint64_t *Scalars, void *Partial);

} // namespace weft::runtime
