#pragma once

// Costs are cycles on a recent out-of-order core. They only have to rank the choices for one nest,
// so one table serves all processors.

#include "analysis/Frequency.h"

namespace weft {

/// The cycles of throughput that `I` takes as a scalar instruction.
double scalarCost(const Instruction &I);

/// Whether `I` occupies the divider, which works beside the other units.
bool usesDivider(const Instruction &I);

/// The cycles from one iteration of `L` to the next that its carried values need at least.
double recurrenceLatency(const Loop &L, const LoopInfo &Loops, const Frequencies &Often);
double recurrenceLatency(const PHINode &Phi, const LoopInfo &Loops, const Frequencies &Often);

/// Which of a LoopProfile's gains inner loops are credited with.
enum class InnerLoops : uint8_t { Scalar, ByClang, AtBest };

/// The cycles for one iteration of `L` as scalar code or, if it is null, for one call of `F`.
double scalarCost(const Function &F, const LoopInfo &Loops, const Loop *L, InnerLoops Credit);

/// The instructions in `L`, with those of the loops inside it.
unsigned instructionCount(const Loop &L);

} // namespace weft
