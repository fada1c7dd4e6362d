// The launches that a thread has started and not yet waited for. No two of them conflict, so they
// may end in any order, and each has a channel to itself. The function that starts one waits for it
// before it returns or calls unknown code, so exit, fork and dlclose never meet one.

#pragma once

#include "launch/Job.h"

namespace weft::runtime {

/// The thread's channels below this number serve whole launches.
constexpr unsigned MaxPending = 4;

/// Starts the visit's kernel. Returns false if the loop is still to run.
bool startPending(VisitState &V, const Request &Wanted, uint32_t Tag);

constexpr uint32_t AllTags = UINT32_MAX;
/// Finishes the launches that have one of these tags, on the host if their device fails.
void waitForPending(uint32_t Tags);
/// The nanoseconds that the thread has spent in that.
int64_t timeWaited();

/// Finishes the launches that `Next` depends on. Returns the number of a channel that is free.
unsigned makeWayFor(Job &Next);

} // namespace weft::runtime
