// A kernel's fire-and-forget launches, its private streams, its implicit stream and its tail stream
// do not wait for each other, except that CUDA itself holds tails back. So each of these is
// gathered or left as a whole.

#include "consolidate/Choices.h"

#include "consolidate/Kernels.h"
#include "source/LevelNames.h"

#include "llvm/IR/DiagnosticInfo.h"

namespace weft::consolidate {
namespace {

using cuda::abi::Level;

std::string quoted(const Function &Kernel) { return "`" + cuda::sourceNameOf(Kernel) + "` "; }

Level wantedBy(const Launch &L) {
  return levelOf(*L.Call) == Level::Auto ? Level::Grid : levelOf(*L.Call);
}

std::string whyNotMerged(const Body &Kernel) {
  constexpr uint64_t MostArgumentBytes = 1024;
  constexpr Align MostAlignment = Align::Constant<16>();
  const Function &F = *Kernel.Kernel;
  if (!Kernel.WhyNotMerged.empty())
    return Kernel.WhyNotMerged;
  if (Kernel.ArgumentBytes > MostArgumentBytes || any_of(F.args(), [&](const Argument &Each) {
        return Each.hasByValAttr() && Each.getParamAlign().valueOrOne() > MostAlignment;
      }))
    return "has over 1024 bytes of parameters, or one that is aligned to over 16";
  if (sharedRoomOf(Kernel) < 0)
    return "leaves too little shared memory";
  if (any_of(F.getAttributes().getFnAttrs(), [](Attribute Each) {
        return Each.isStringAttribute() && (Each.getKindAsString().contains("cluster") ||
                                            Each.getKindAsString() == "nvvm.reqntid");
      }))
    return "asks for clusters or a fixed shape";
  return "";
}

class Chooser {
public:
  Chooser(const Body &Parent, Bodies &All) : Parent(Parent), All(All) {}

  Gathering choose(bool HasSupport) {
    const std::string Reason =
        Parent.WhyNotGathering.empty() ? whyNotMerged(Parent) : Parent.WhyNotGathering;
    for (const Launch &L : Parent.Launches)
      if (!HasSupport)
        keep(L, "consolidation needs CUDA 12's device runtime, and sm_70 or later");
      else if (!Reason.empty())
        keep(L, quoted(*Parent.Kernel) + Reason);
      else
        checkChild(L);
    for (const Launch &L : Parent.Launches)
      if (L.In != Stream::FireAndForget && any_of(Parent.Launches, [&](const Launch &Other) {
            return Other.In == L.In && !isGathered(Other);
          }))
        keep(L, "it must stay in order with a launch that is not consolidated");

    WhyInTurns = whyInTurns();
    // Children that take turns have only other blocks' children for company.
    for (const Launch &L : Parent.Launches)
      if (takesTurns(L) && narrowest(L.In) != Level::Grid)
        keepInTurns(L);
    const Level Used = narrowest(std::nullopt);
    Gathering Chosen;
    for (const Launch &L : Parent.Launches) {
      if (takesTurns(L) && Used != Level::Grid)
        keepInTurns(L);
      report(L, Used);
      if (isGathered(L))
        Chosen.Launches.emplace_back(L, queueOf(L));
    }
    Chosen.Level = Chosen.Launches.empty() ? Level::Off : Used;
    return Chosen;
  }

private:
  void keep(const Launch &L, const std::string &Reason) { Kept.try_emplace(L.Call, Reason); }

  void keepInTurns(const Launch &L) {
    keep(L, L.In == Stream::Tail
                ? "tail launches take turns, so only grid level gathers them"
                : "a block's children take turns, so only grid level gathers them: " + WhyInTurns);
  }

  [[nodiscard]] bool isGathered(const Launch &L) const {
    return wantedBy(L) != Level::Off && !Kept.contains(L.Call);
  }

  [[nodiscard]] bool takesTurns(const Launch &L) const {
    return L.In == Stream::Tail || (L.In == Stream::Null && !WhyInTurns.empty());
  }

  [[nodiscard]] Queue queueOf(const Launch &L) const {
    if (takesTurns(L))
      return L.In == Stream::Tail ? Queue::Tail : Queue::OfBlock;
    return L.In == Stream::FireAndForget ? Queue::None : Queue::OfThread;
  }

  [[nodiscard]] Level narrowest(std::optional<Stream> In) const {
    Level Least = Level::Grid;
    for (const Launch &L : Parent.Launches)
      if (isGathered(L) && (!In || L.In == In))
        Least = std::min(Least, wantedBy(L));
    return Least;
  }

  static bool isVisible(const Function *Child) {
    return Child && !Child->isDeclaration() && !Child->isInterposable();
  }

  void checkChild(const Launch &L) {
    if (!L.Child)
      keep(L, "its kernel is chosen at run time");
    else if (!isVisible(L.Child))
      keep(L, quoted(*L.Child) + "may be defined in another file");
    else if (const std::string Reason = whyNotMerged(All.of(*L.Child)); !Reason.empty())
      keep(L, quoted(*L.Child) + Reason);
  }

  bool onlyAccumulates(Function *Kernel, SmallPtrSetImpl<Function *> &Seen) {
    if (!isVisible(Kernel))
      return false;
    if (!Seen.insert(Kernel).second)
      return true;
    const Body &Code = All.of(*Kernel);
    return Code.WhyNotMerged.empty() && Code.OnlyAccumulates &&
           all_of(Code.Launches, [&](const Launch &L) { return onlyAccumulates(L.Child, Seen); });
  }

  /// CUDA runs the children in a block's implicit stream one at a time. Empty if those of different
  /// threads may overlap all the same.
  std::string whyInTurns() {
    const auto InStream = make_filter_range(
        Parent.Launches, [&](const Launch &L) { return L.In == Stream::Null && isGathered(L); });
    SmallPtrSet<Function *, 8> Seen;
    for (const Launch &L : InStream)
      if (!onlyAccumulates(L.Child, Seen))
        return quoted(*L.Child) + "may do more than update memory atomically; if they are " +
               "independent, launch them into cudaStreamFireAndForget";
    if (Parent.Listens)
      return "the threads of " + quoted(*Parent.Kernel) + "may order their launches";
    if (any_of(InStream, [](const Launch &L) { return levelOf(*L.Call) == Level::Auto; }))
      return "name a level to let those of different threads overlap";
    return "";
  }

  void report(const Launch &L, Level Used) const {
    if (wantedBy(L) == Level::Off)
      return;
    LLVMContext &Context = L.Call->getContext();
    const BasicBlock *Where = &Parent.Kernel->getEntryBlock();
    if (!isGathered(L))
      return Context.diagnose(
          OptimizationRemarkMissed("weft", "NotConsolidated", L.Call->getDebugLoc(), Where)
          << "launch not consolidated: " << Kept.lookup(L.Call));
    OptimizationRemark Remark("weft", "Consolidated", L.Call->getDebugLoc(), Where);
    Remark << "launches of " << quoted(*L.Child) << "consolidated at " << nameOf(Used) << " level";
    if (Used != wantedBy(L))
      Remark << ", which another launch of this kernel asks for";
    if (L.In == Stream::Null && takesTurns(L))
      Remark << "; a block's children take turns: " << WhyInTurns;
    else if (L.In == Stream::Null)
      Remark << "; assumed that those of different threads may overlap";
    Context.diagnose(Remark);
  }

  const Body &Parent;
  Bodies &All;
  DenseMap<const CallBase *, std::string> Kept;
  std::string WhyInTurns;
};

} // namespace

Bodies::~Bodies() {
  for (auto &[Kernel, Studied] : Known)
    if (Studied.Code->use_empty())
      Studied.Code->eraseFromParent();
}

const Body &Bodies::of(Function &Kernel) {
  auto [Place, IsNew] = Known.try_emplace(&Kernel);
  if (IsNew)
    Place->second = studyKernel(Kernel);
  return Place->second;
}

int64_t sharedRoomOf(const Body &Kernel) {
  // A kernel gets more only if the host asks for it, which it cannot do for a merged one.
  constexpr int64_t UsualLimit = 48 << 10, Bookkeeping = 1024;
  return UsualLimit - Bookkeeping -
         static_cast<int64_t>(Kernel.StaticSharedBytes + Kernel.ArgumentBytes);
}

Gathering chooseLaunches(const Body &Parent, Bodies &All, bool HasSupport) {
  return Chooser(Parent, All).choose(HasSupport);
}

} // namespace weft::consolidate
