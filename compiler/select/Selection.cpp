#include "select/Selection.h"

#include "analysis/ClangVectorizer.h"
#include "analysis/Neighbours.h"
#include "link/Deferral.h"
#include "prepare/Screen.h"
#include "prepare/Votes.h"
#include "select/Install.h"
#include "select/Tiling.h"
#include "support/Processor.h"
#include "support/Suspects.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

namespace weft {
namespace {

constexpr const char *PassName = "weft";

/// The estimates are rough, so a plan has to promise this much to replace Clang's code.
constexpr double MinGain = 1.3;
/// More for a loop that is split, whose stages overlap less well than its parts did.
constexpr double MinGainIfSplit = 1.5;
/// And for a loop that mostly gathers: scalar code spreads such loads over all of the processor's
/// ports, while lanes queue for those that take vectors apart and put them together.
constexpr double MinGainIfGathering = 2.5;
/// An outer loop must beat the plans inside it by this much.
constexpr double MinGainOverInner = 1.1;
/// For a whole file. A plan takes some 20 ms to compile, and some kilobytes of code.
constexpr unsigned PlanBudget = 1000;

/// Whether the loop has no branch, and half of its time on lanes goes to loads at computed
/// addresses. Loads down a column whose rows fall into few sets of the cache wait for that instead,
/// on lanes or not.
bool mostlyGathers(const Candidate &C) {
  constexpr double CyclesPerGather = 1.2;
  constexpr int64_t ConflictingStride = 512;
  const Spmd &Lanes = *C.OnLanes.Parallel;
  const auto Gathers = count_if(Lanes.Groups, [&](const auto &Entry) {
    const AccessGroup &G = Entry.second;
    return G.How == AccessGroup::Kind::Rows && !G.isStore() && G.Members.size() == 1 &&
           Lanes.Values.of(getLoadStorePointerOperand(G.Place)).stride() % ConflictingStride == 0;
  });
  return C.Copy->Source.getNumBlocks() == 1 &&
         CyclesPerGather * static_cast<double>(Gathers) >= C.OnLanes.Cost / 2;
}

bool gainsEnough(const Candidate &C) {
  if (mostlyGathers(C))
    return C.Gain >= MinGainIfGathering;
  return C.Gain >= C.OnLanes.Bulk * (C.Ordered ? MinGainIfSplit : MinGain);
}

Options onHost(Options Choices) {
  Choices.OpenCL = Choices.Cuda = false;
  Choices.When = Options::Step::Only;
  Choices.Record = nullptr;
  return Choices;
}

bool putOnLanes(const Scratch &Code, const Options &Choices) {
  Function &F = Code.function();
  std::optional<DraftsAimAtAvx2> Aim;
  if (mayAimAtAvx2(F))
    Aim.emplace(F);
  std::vector<LoopPlans> Plans = selectPlansQuietly(F, Choices, Code.analyses());
  return installOnLanes(Plans).empty();
}

class Selector {
public:
  Selector(Function &F, const Options &Choices, FunctionAnalysisManager &Analyses)
      : F(F), Choices(Choices), Analyses(Analyses), Remarks(&F), WholeFunction(screenFunction(F)) {
    const DataLayout &Layout = F.getDataLayout();
    if (!WholeFunction && (Machine(F, Analyses).RegisterBits == 0 || Layout.isBigEndian() ||
                           Layout.getPointerSizeInBits() != 64))
      WholeFunction = Refusal{"UnsupportedTarget", "the target is not a 64-bit little-endian "
                                                   "processor with vector registers"};
  }

  std::vector<LoopPlans> run() {
    const LoopInfo &Loops = Analyses.getResult<LoopAnalysis>(F);
    // A device's site between two loops would keep them apart.
    if (!WholeFunction && !Choices.offloads() && !insistsOnStrips() && !IsQuiet &&
        Choices.When != Options::Step::AtLink)
      for (const Neighbours &Group : findNeighbours(F, Analyses))
        for (const Neighbours::Member &M : Group.Members)
          CostIfFused[M.L] = M.Share;
    unsigned Uncounted = 0;
    unsigned &InFile = Choices.PlansInFile && !IsQuiet ? *Choices.PlansInFile : Uncounted;
    for (Loop *L : reverse(Loops)) {
      if (InFile >= PlanBudget && !WholeFunction)
        WholeFunction = Refusal{
            "TooLarge",
            formatv("its file has used up the budget of {0} plans; split the file", PlanBudget)};
      const size_t Before = Chosen.size();
      consider(*L);
      decide(*L, nullptr);
      Outcomes.clear();
      for (const LoopPlans &Each : drop_begin(Chosen, Before))
        InFile += (Each.Lanes ? 1 : 0) + (Each.Device ? 1 : 0);
    }
    return std::move(Chosen);
  }

  std::vector<LoopPlans> runQuietly() {
    IsQuiet = true;
    return run();
  }

  std::vector<LoopPlans> runInside(Loop &Tiles, Profiles &Result) {
    IsInTiles = IsQuiet = true;
    for (Loop *L : Tiles) {
      consider(*L);
      decide(*L, nullptr);
    }
    Result = Known;
    return std::move(Chosen);
  }

private:
  /// Forced builds are tests, and those with a fixed width test the strips.
  [[nodiscard]] bool insistsOnStrips() const { return Choices.Force && Choices.Width != 0; }

  struct Outcome {
    std::unique_ptr<Candidate> Plan;
    Refusal Why;
  };

  static Refusal refuseSlow(const Candidate &C) {
    if (gainsEnough(C))
      return {"InnerLoopIsBetter", "a loop inside it gains as much from lanes"};
    if (C.Ordered)
      return {C.Ordered->Name, "too little of it could run on lanes, since " + C.Ordered->Reason};
    return {"NotProfitable",
            formatv("lanes would gain too little over Clang's code (an estimated {0:F1}x)",
                    std::max(C.Gain, 1.0))};
  }

  static std::string describeEstimate(const Candidate &C) {
    const Schedule &S = C.OnLanes;
    return formatv(
        "estimate: {0:F1} cycles an iteration on {1} lanes against {2:F1}; worth it from "
        "{3} iterations; the last ones run {4}",
        S.Cost, S.Width, S.Cost * C.Gain, S.MinCount,
        S.StepsBack        ? "in a strip that steps back"
        : S.TailWidth == 0 ? "in the original loop"
                           : "on " + std::to_string(S.TailWidth) + " masked lanes");
  }

  /// Inner loops first, since an outer plan is measured against theirs.
  void consider(Loop &L) {
    for (Loop *Inner : L)
      consider(*Inner);
    Outcome Own = plan(L);
    if (std::unique_ptr<Candidate> Tiled = tile(L, Own.Plan.get()))
      Own = {std::move(Tiled), {}};
    Outcomes[&L] = std::move(Own);
  }

  /// Tiles must beat both the plans inside the loop and its own, the `Rival`.
  std::unique_ptr<Candidate> tile(Loop &L, const Candidate *Rival) {
    if (WholeFunction || IsInTiles || insistsOnStrips() || screenForStep(L, Choices.When))
      return nullptr;
    std::unique_ptr<Candidate> C = planTiles(L, Known, Choices, Analyses);
    if (!C)
      return nullptr;
    report<OptimizationRemarkAnalysis>(
        L, "Estimate",
        formatv("estimate: {0:F1} cycles an iteration in tiles against {1:F1}", C->OnLanes.Cost,
                C->OnLanes.Cost * C->GainOverInner));
    if (!Choices.Force &&
        (C->GainOverInner < MinGain || (Rival && C->Gain < MinGainOverInner * Rival->Gain)))
      return nullptr;
    Known[L.getHeader()].BestGain = C->Gain;
    return C;
  }

  Outcome plan(Loop &L) {
    if (WholeFunction)
      return {nullptr, *WholeFunction};
    const std::optional<ClangForecast> ByClang = forecastClangVectorizer(L, Analyses);
    if (ByClang)
      Known[L.getHeader()] = {.ClangGain = ByClang->Gain, .BestGain = ByClang->Gain};
    if (Obstacle Why = screenForStep(L, Choices.When))
      return {nullptr, *Why};
    Options Own = Choices;
    Own.AsksForLanes = asksForLanes(L, Analyses.getResult<LoopAnalysis>(F));
    if (ByClang && ByClang->IsPlain && !Choices.Force)
      return {nullptr, {"LeftToClang", "Clang's own vectorizer can take it as it is"}};
    auto C = std::make_unique<Candidate>();
    if (Obstacle Why = planLoop(L, Known, Own, Analyses, *C))
      return {nullptr, *Why};
    report<OptimizationRemarkAnalysis>(L, "Estimate", describeEstimate(*C));
    verdictOn(L).Ordered = C->Ordered;
    verdictOn(L).Gain = C->Gain / (ByClang ? ByClang->Gain : 1);
    if (const auto Share = CostIfFused.find(&L);
        Share != CostIfFused.end() && Share->second < C->OnLanes.Cost)
      return {nullptr, {"FusionIsBetter", "it gains more from being fused with its neighbour"}};
    const double OverScalar = C->Gain * C->OnLanes.Cost / C->OnLanes.CostIfInner;
    // If the loop turns out short, Clang's version needs no call, but leaves more to scalar code.
    constexpr double LeftScalar = 0.2;
    if (ByClang)
      C->Gain *= C->OnLanes.Cost / C->OnLanes.CostIfShort *
                 (LeftScalar + ((1 - LeftScalar) / ByClang->Gain));
    // Even a test should not hide kernels in the ordered stage of a loop around them.
    const bool IsForced =
        Own.AsksForLanes ||
        (Choices.Force && !(Choices.offloads() && C->Ordered && !C->Copy->loop().isInnermost()));
    if (!IsForced && (!gainsEnough(*C) || C->GainOverInner < MinGainOverInner))
      return {nullptr, refuseSlow(*C)};
    Known[L.getHeader()].BestGain = std::max(OverScalar, ByClang ? ByClang->Gain : 1.0);
    return {std::move(C), {}};
  }

  /// Whether `L` may be too short for its plan, around a loop that would gain all the same.
  bool leavesShortRuns(const Loop &L, const Candidate &C) {
    return C.OnLanes.MinCount > 2 && !isa_and_nonnull<Constant>(C.Copy->Count) &&
           any_of(L, [&](const Loop *Inner) { return Outcomes[Inner].Plan != nullptr; });
  }

  /// `Covering` is a loop around `L` whose plan for lanes makes one for `L` needless.
  void decide(Loop &L, const Loop *Covering) {
    LoopPlans Own{&L, decideOnLanes(L, Covering), Choices.offloads() ? decideOnDevices(L) : nullptr,
                  Known.lookup(L.getHeader()).ClangGain};
    if (Own.Lanes && !Own.Lanes->IsDoubtful && !Choices.Force && !leavesShortRuns(L, *Own.Lanes))
      Covering = &L;
    if ((Own.Lanes || Own.Device) && (IsQuiet || mayTransformLoop(F, sourceLocationOf(L))))
      Chosen.push_back(std::move(Own));
    for (Loop *Inner : L)
      decide(*Inner, Covering);
  }

  std::unique_ptr<Candidate> decideOnLanes(const Loop &L, const Loop *Covering) {
    Outcome &Own = Outcomes[&L];
    verdictOn(L).ClangGain = Known.lookup(L.getHeader()).ClangGain;
    if (Own.Plan)
      verdictOn(L).Gain = Own.Plan->Gain;
    if (Covering) {
      report<OptimizationRemarkMissed>(
          L, "OuterLoopOnLanes",
          "each lane runs this loop for itself, since the loop around it" + lineOf(*Covering) +
              " is on lanes");
      return nullptr;
    }
    if (Own.Plan && Own.Plan->Tiles)
      report<OptimizationRemark>(L, "Tiled",
                                 formatv("loop runs {0} iterations together through the loops "
                                         "inside it{1}",
                                         Own.Plan->Tiles->Factor, Own.Plan->Description));
    else if (Own.Plan)
      report<OptimizationRemark>(
          L, "OnLanes",
          formatv("loop runs on {0} lanes{1}", Own.Plan->OnLanes.Width, Own.Plan->Description));
    else if (!CostIfFused.contains(&L))
      report<OptimizationRemarkMissed>(L, Own.Why.Name, "loop left as it is: " + Own.Why.Reason);
    return std::move(Own.Plan);
  }

  /// Every level gets a kernel, since only the running program knows which has enough iterations.
  std::unique_ptr<Offload> decideOnDevices(Loop &L) {
    const SaveAndRestore Subject(IsOnDevices, true);
    if (const Loop *Outer = CollapsedInto.lookup(L.getHeader())) {
      report<OptimizationRemark>(
          L, "Collapsed",
          "each iteration is a work-item of the kernel of the loop around it" + lineOf(*Outer));
      return nullptr;
    }
    auto O = std::make_unique<Offload>();
    if (Obstacle Why = WholeFunction ? WholeFunction
                                     : planOffload(L, Known, Choices, putOnLanes, Analyses, *O)) {
      report<OptimizationRemarkMissed>(L, Why->Name, "loop stays off devices: " + Why->Reason);
      return nullptr;
    }
    report<OptimizationRemark>(L, "OnDevices", "loop has a kernel for devices" + O->Description);
    if (!O->IsDoubtful && !Choices.Force)
      for (const BasicBlock *Header : O->Points.Originals)
        CollapsedInto[Header] = &L;
    return O;
  }

  static std::string lineOf(const Loop &L) {
    const DebugLoc Start = sourceLocationOf(L);
    return Start ? " (line " + std::to_string(Start.getLine()) + ")" : "";
  }

  Verdict &verdictOn(const Loop &L) {
    return (Choices.Record ? *Choices.Record : Unwanted)[L.getHeader()];
  }

  template <typename Remark> void report(const Loop &L, StringRef Name, const std::string &Text) {
    if (Name != "Estimate")
      (IsOnDevices ? verdictOn(L).Devices : verdictOn(L).Lanes) = {Name, Text};
    // Inlining and unswitching copy loops; one remark for each position and outcome is enough.
    const DebugLoc Start = sourceLocationOf(L);
    if (!Remarks.enabled() || IsQuiet || Name == SettledBeforeLink ||
        (directivesOf(L).Synthetic && Name != "OnLanes" && Name != "OnDevices") ||
        (Start && !Said.insert(formatv("{0}:{1}:{2}:{3}", Start->getFilename(), Start.getLine(),
                                       Start.getCol(), Text)
                                   .str())
                       .second))
      return;
    Remarks.emit([&] { return Remark(PassName, Name, Start, L.getHeader()) << Text; });
  }

  Function &F;
  const Options &Choices;
  FunctionAnalysisManager &Analyses;
  OptimizationRemarkEmitter Remarks;
  Obstacle WholeFunction;
  bool IsInTiles = false, IsQuiet = false, IsOnDevices = false;
  Verdicts Unwanted;
  Profiles Known;
  DenseMap<const Loop *, double> CostIfFused;
  DenseMap<const Loop *, Outcome> Outcomes;
  DenseMap<const BasicBlock *, const Loop *> CollapsedInto;
  StringSet<> Said;
  std::vector<LoopPlans> Chosen;
};

} // namespace

std::vector<LoopPlans> selectPlans(Function &F, const Options &Choices,
                                   FunctionAnalysisManager &Analyses) {
  return Selector(F, Choices, Analyses).run();
}

std::vector<LoopPlans> selectPlansInside(Loop &L, const Options &Choices,
                                         FunctionAnalysisManager &Analyses, Profiles &Known) {
  return Selector(*L.getHeader()->getParent(), onHost(Choices), Analyses).runInside(L, Known);
}

Verdicts judgeLoops(Function &F, Options Choices, FunctionAnalysisManager &Analyses) {
  Verdicts Found;
  Choices.Record = &Found;
  Selector(F, Choices, Analyses).runQuietly();
  return Found;
}

std::vector<LoopPlans> selectPlansQuietly(Function &F, const Options &Choices,
                                          FunctionAnalysisManager &Analyses) {
  Options ByCost = onHost(Choices);
  ByCost.Force = false;
  return Selector(F, ByCost, Analyses).runQuietly();
}

} // namespace weft
