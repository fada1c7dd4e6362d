#include "select/Install.h"

#include "lanes/Strips.h"
#include "plan/CallSite.h"
#include "select/Reentry.h"
#include "select/Tiling.h"

namespace weft {

std::optional<Runner> emitRunner(const Candidate &C) {
  return C.Tiles ? emitTiles(*C.Tiles) : emitStripRunner(*C.Copy, C.Stages, C.OnLanes);
}

SmallVector<const Loop *> installOnLanes(MutableArrayRef<LoopPlans> Plans, RunnerWrapper Wrap) {
  SmallVector<const Loop *> Invalid;
  SmallVector<std::pair<LoopPlans *, Runner>, 1> Ready;
  for (LoopPlans &P : Plans)
    if (const auto Run = emitRunner(*P.Lanes))
      Ready.emplace_back(&P, *Run);
    else
      Invalid.push_back(P.Source);
  for (auto &[P, Run] : Ready) {
    if (Wrap)
      Run.Code = Wrap(*P, *Run.Code);
    Reentry Turns(*P);
    Draft &D = *P->Lanes->Copy;
    installCallSite(D, Run, *blockBefore(*D.Where.Header, *D.Where.Latch));
    Turns.close();
  }
  return Invalid;
}

} // namespace weft
