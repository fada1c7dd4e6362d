#pragma once

// Under LTO each loop is considered once. Most are settled when their file is compiled, so that
// any linker will do. One that calls a function of another file is marked instead, and the plugin
// takes the marked loops, and no others, when the linker runs it.

#include "support/Llvm.h"
#include "support/Options.h"
#include "support/Refusal.h"

namespace weft {

/// Marks the loops of `F` that wait for the link, with the user's choices. Returns whether any do.
bool deferLoops(Function &F, const Options &Choices, FunctionAnalysisManager &Analyses);

/// Adds the choices with which the marked loops of `F` were compiled; nothing if it has none.
std::optional<Options> deferredChoices(const Function &F, Options AtLink);

/// Full LTO runs the plugin before it inlines. This brings the marked loops to the state that they
/// would have if their small callees had been in the same file.
void inlineIntoDeferredLoops(Function &F, FunctionAnalysisManager &Analyses);

/// The name of a refusal that gets no remark, since the loop had one when it was compiled.
constexpr StringLiteral SettledBeforeLink = "SettledBeforeLink";

/// Why `L` is not for this step of the build.
Obstacle screenForStep(const Loop &L, Options::Step When);

} // namespace weft
