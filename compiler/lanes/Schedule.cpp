#include "lanes/Schedule.h"

#include "lanes/LaneCost.h"
#include "lanes/Lookahead.h"

#include <cmath>

namespace weft {
namespace {

std::unique_ptr<Spmd> analyse(const Kernel &K) {
  SmallVector<Shape> Parameters(Stage::FirstCarried, Shape::strided(1));
  Parameters.append(K.Carried.size(), Shape::varying());
  Parameters.append(K.Inputs.size(), Shape::uniform());
  return Spmd::of(*K.Code, Parameters);
}

constexpr std::array<uint64_t, 7> UsualCounts{29, 52, 101, 128, 295, 1011, 4003};
constexpr std::array<uint64_t, 5> InnerCounts{4, 11, 32, 100, 1003};

/// In place of the width of a masked tail.
constexpr unsigned BackStep = ~0U;

/// Whether running an iteration twice does no harm, if what it adds to reductions is dropped.
bool onlyReduces(const Plan &P) {
  const Kernel &K = P.Parallel;
  size_t Reduced = K.Folds.size();
  for (const Choice &C : K.Choices)
    Reduced += C.phis().size();
  return P.stages().size() == 1 && Reduced == K.Carried.size() &&
         none_of(instructions(K.function()), [](const Instruction &I) {
           return I.mayWriteToMemory() || (isa<CallBase>(I) && !isa<IntrinsicInst>(I));
         });
}

class Chooser {
public:
  Chooser(const Plan &P, const Baseline &Loop, Schedule &S) : P(P), Loop(Loop), S(S) {}

  /// The cycles for one strip, less its ordered stages.
  double strip(unsigned Width, bool Masked) {
    const auto [Entry, IsNew] = Strips.try_emplace({Width, Masked});
    if (!IsNew)
      return Entry->second;
    const double Overhead = (Masked ? 4 : 1) + (P.Before ? 4 : 0) + (P.After ? 4 : 0);
    double Cost = Overhead + laneCost(*S.Parallel, Width, Masked);
    if (S.Inspector && !S.InspectsOnce)
      Cost += 2 + laneCost(*S.Inspector, Width, Masked) +
              (static_cast<double>(P.Checks.Disjoint.size()) * Width * (1 + (Width / 4.0))) +
              (static_cast<double>(P.Checks.Hulls.size()) * 10);
    return Entry->second = Cost;
  }

  /// The cycles for a whole loop of `Count` iterations.
  double run(uint64_t Count, unsigned Width, unsigned TailWidth) {
    constexpr double Call = 6;
    const auto Reductions =
        static_cast<double>(P.Parallel.Folds.size() + (2 * P.Parallel.Choices.size()));
    const uint64_t Whole = Count / Width;
    const uint64_t Rest = Count % Width;
    double Cost = Call + Loop.Guard + (Reductions * 2 * std::log2(Width)) +
                  (static_cast<double>(Whole) *
                   std::hypot(strip(Width, false) + (Width * Loop.Ordered), Width * Loop.Latency));
    if (TailWidth == BackStep)
      return Cost + (Whole == 0  ? static_cast<double>(Rest) * Loop.Original
                     : Rest == 0 ? 0
                                 : 2 + strip(Width, false));
    if (TailWidth == 0)
      return Cost + (static_cast<double>(Rest) * Loop.Original);
    return Cost + (static_cast<double>(divideCeil(Rest, TailWidth)) * strip(TailWidth, true)) +
           (static_cast<double>(Rest) * std::max(Loop.Ordered, Loop.Latency));
  }

  /// The cycles for one iteration, over a spread of trip counts where the real one is unknown.
  double expected(unsigned Width, unsigned TailWidth, ArrayRef<uint64_t> Counts = UsualCounts) {
    const auto Most = static_cast<uint64_t>(Loop.MostTrips);
    if (Loop.TripsAreKnown)
      return run(Most, Width, TailWidth) / Loop.MostTrips;
    double Total = 0;
    for (const uint64_t Guess : Counts) {
      const uint64_t Count = std::clamp<uint64_t>(Most, 1, Guess);
      Total += std::min(run(Count, Width, TailWidth) / static_cast<double>(Count), Loop.Original);
    }
    return Total / static_cast<double>(Counts.size());
  }

  /// What a schedule is charged for its code. Accesses that lanes make one by one are written out
  /// for each lane, and twice as long under a mask. The more work an iteration has, the more code
  /// it may take.
  [[nodiscard]] double bulk(unsigned Width, unsigned TailWidth) const {
    constexpr double FreeMoves = 64, MovesThatDouble = 400;
    const auto ByLane = count_if(S.Parallel->Groups, [](const auto &Entry) {
      return Entry.second.How == AccessGroup::Kind::Rows;
    });
    const double Moves =
        static_cast<double>(ByLane) * (Width + (2 * (TailWidth == BackStep ? 0 : TailWidth)));
    return 1 + (std::max(Moves - FreeMoves, 0.0) / (MovesThatDouble + (4 * Loop.Original)));
  }

  double charged(unsigned Width, unsigned TailWidth) {
    return expected(Width, TailWidth) * bulk(Width, TailWidth);
  }

  void consider(unsigned Width, unsigned Narrowest, bool NeedsTail) {
    // More code has to earn its place.
    constexpr double Margin = 0.96;
    unsigned BestTail = NeedsTail ? std::min(Width, Narrowest) : 0;
    for (unsigned Tail = std::min(Width, Narrowest); Tail <= Width; Tail *= 2)
      if (charged(Width, Tail) < Margin * charged(Width, BestTail))
        BestTail = Tail;
    if (MayStepBack && (NeedsTail || charged(Width, BackStep) < charged(Width, BestTail)))
      BestTail = BackStep;
    if (S.Width == 0 || charged(Width, BestTail) < Margin * Margin * S.Cost * S.Bulk) {
      S.Width = Width;
      S.TailWidth = BestTail;
      S.Cost = expected(Width, BestTail);
      S.Bulk = bulk(Width, BestTail);
    }
  }

  uint64_t breakEven() {
    constexpr uint64_t Limit = 4096;
    constexpr double Margin = 1.15;
    uint64_t Count = 2;
    while (Count < Limit &&
           Margin * run(Count, S.Width, S.TailWidth) > Loop.Original * static_cast<double>(Count))
      ++Count;
    return Count;
  }

  bool MayStepBack = false;

private:
  const Plan &P;
  const Baseline &Loop;
  Schedule &S;
  DenseMap<std::pair<unsigned, unsigned>, double> Strips;
};

/// How unequal the iterations are is not known, so refilling is chosen where it costs little even
/// if they turn out equal. A large constant limit on the inner loop suggests that they are not.
void considerRefilling(const Plan &P, const Options &Choices, Schedule &S) {
  constexpr unsigned Rounds = 32, LargeLimit = 2000, NoRealLimit = 1U << 30;
  if (P.Before || P.After || P.Inspector || S.Parallel->Loops.empty())
    return;
  // Forced builds are tests, whose loops are short; those with a fixed width test the strips.
  if (Choices.Force) {
    if (Choices.Width == 0)
      S.Refilling = makeResumable(P.Parallel, *S.Parallel, /*Rounds=*/3);
    return;
  }
  const unsigned Limit =
      S.Parallel->Code.evolution().getSmallConstantMaxTripCount(*S.Parallel->Loops.begin());
  if (Limit != 0 && Limit < 8 * Rounds)
    return;
  const double Tolerance = Limit >= LargeLimit && Limit < NoRealLimit ? 1.6 : 1.1;
  S.Refilling = makeResumable(P.Parallel, *S.Parallel, Rounds);
  if (S.Refilling && laneCost(*S.Refilling->Lanes, S.Width, true) >
                         Tolerance * laneCost(*S.Parallel, S.Width, false))
    S.Refilling.reset();
}

} // namespace

Schedule scheduleOnLanes(const Plan &P, const Baseline &Loop, const Options &Choices) {
  Schedule S;
  S.Parallel = analyse(P.Parallel);
  if (P.Inspector) {
    S.Inspector = analyse(*P.Inspector);
    S.InspectsOnce = P.Checks.Spans.empty() &&
                     P.Inspector->function().getArg(Stage::IndexParameter)->use_empty();
  }
  const unsigned Widest = bit_floor(P.Parallel.MaxWidth);
  const unsigned Natural = std::min(lanesPerRegister(*S.Parallel), Widest);
  // Half of a 512-bit register costs half as much, which counts in short loops and in tails.
  const unsigned Narrowest =
      S.Parallel->Target.RegisterBits > 256 && Natural > 2 ? Natural / 2 : Natural;
  Chooser Costs(P, Loop, S);
  Costs.MayStepBack = onlyReduces(P) && !(Choices.Force && Choices.Width != 0);
  constexpr unsigned MaxRegisters = 4;
  const bool NeedsTail = Choices.Force || Choices.AsksForLanes;
  // A larger group does more of the work that only some of its members want.
  const unsigned Group = std::min(S.Parallel->Target.RegisterBits / 32, Widest);
  if (Choices.Width != 0)
    Costs.consider(std::min(Choices.Width, Widest), Natural, NeedsTail);
  else if (Choices.AsksForLanes)
    Costs.consider(Group, Group, NeedsTail);
  else
    for (unsigned Width = Loop.MostTrips < 2 * Natural ? Narrowest : Natural;
         Width <= std::min(Widest, MaxRegisters * Natural); Width *= 2)
      Costs.consider(Width, Narrowest, NeedsTail);
  // Lanes that move whole vectors are worth keeping on the chance that the loop is long.
  const bool MovesByLane = any_of(S.Parallel->Groups, [&](const auto &Entry) {
    const LoopInfo &Loops = S.Parallel->Loops;
    return Entry.second.How == AccessGroup::Kind::Rows &&
           (Loops.empty() || Loops.getLoopFor(Entry.first->getParent()));
  });
  S.WalksRows = MovesByLane && !S.Parallel->Loops.empty();
  S.CostIfShort = Costs.expected(S.Width, S.TailWidth, InnerCounts);
  S.CostIfInner = MovesByLane ? S.CostIfShort : S.Cost;
  considerRefilling(P, Choices, S);
  S.MinCount = NeedsTail ? 1 : Costs.breakEven();
  S.StepsBack = S.TailWidth == BackStep;
  if (S.StepsBack)
    S.TailWidth = 0;
  if (!S.Refilling && lookAhead(*S.Parallel, S.Width, /*InShortRounds=*/Choices.Force))
    S.Parallel = analyse(P.Parallel);
  return S;
}

} // namespace weft
