#pragma once

// A branch that few iterations take is still taken by some lane of nearly every wide strip, and
// then costs as much as if all took it. So where such a branch has costly work and the active lanes
// fit in one register, they are moved together, the work is done on that one register, and the
// results are spread out again. Whether they fit is tested each time; if not, the work runs at full
// width.

#include "lanes/Emitter.h"

namespace weft {

/// Emits the instructions of the step's block other than its phis and its terminator.
void emitWork(Emitter &E, const Step &S);

/// The cycles that compaction is expected to save when the block runs on `Width` lanes.
double savedByCompaction(const Spmd &Lanes, const Step &S, unsigned Width);

/// A clause for the loop's remark, with its separator; empty if no block is compacted.
std::string describeCompaction(const Spmd &Lanes, unsigned Width);

} // namespace weft
