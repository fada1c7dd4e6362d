#include "analysis/Frequency.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/ProfDataUtils.h"

namespace weft {

static constexpr StringLiteral ProfileTag = "weft.profile";

void setProfile(const Loop &L, const LoopProfile &Profile) {
  LLVMContext &Context = L.getHeader()->getContext();
  SmallVector<Metadata *> Figures;
  for (const double Figure : {Profile.Trips, Profile.ClangGain, Profile.BestGain})
    Figures.push_back(ConstantAsMetadata::get(ConstantFP::get(Context, APFloat(Figure))));
  for (Instruction &I : *L.getHeader())
    if (isa<PHINode>(I) || I.isTerminator())
      I.setMetadata(ProfileTag, MDNode::get(Context, Figures));
}

LoopProfile profileOf(const Loop &L) {
  for (const Instruction &I : *L.getHeader())
    if (const MDNode *Figures = I.getMetadata(ProfileTag)) {
      auto Figure = [&](unsigned Position) {
        return mdconst::extract<ConstantFP>(Figures->getOperand(Position))
            ->getValue()
            .convertToDouble();
      };
      return {Figure(0), Figure(1), Figure(2)};
    }
  return {};
}

/// The most that `S` is if nothing wraps, from the constants that its minima and maxima lead to.
/// That finds the size of a block in `min(start + size, n) - start`.
static double likelyMostOf(const SCEV *S, ScalarEvolution &SE, unsigned Depth = 3) {
  constexpr double Unbounded = std::numeric_limits<double>::infinity();
  auto AsInt = [&](const SCEV *Part) {
    return SE.getTruncateOrSignExtend(Part, Type::getInt32Ty(SE.getContext()));
  };
  S = AsInt(S);
  if (const auto *Fixed = dyn_cast<SCEVConstant>(S))
    return static_cast<double>(Fixed->getAPInt().getSExtValue());
  for (const SCEV *Term : isa<SCEVAddExpr>(S) ? S->operands() : ArrayRef(S)) {
    const SCEV *Bare = isa<SCEVIntegralCastExpr>(Term) ? Term->operands().front() : Term;
    if (Depth == 0 || !isa<SCEVMinMaxExpr>(Bare) || Bare->getType()->isPointerTy())
      continue;
    const SCEV *Rest = SE.getMinusSCEV(S, Term);
    const auto Cases = map_to_vector(Bare->operands(), [&](const SCEV *Case) {
      return likelyMostOf(SE.getAddExpr(Rest, AsInt(Case)), SE, Depth - 1);
    });
    return isa<SCEVSMinExpr, SCEVUMinExpr>(Bare) ? *min_element(Cases) : *max_element(Cases);
  }
  return Unbounded;
}

double estimateTrips(const Loop &L, ScalarEvolution &SE, double IfUnknown) {
  if (const unsigned Exact = SE.getSmallConstantTripCount(&L))
    return Exact;
  if (const SCEV *Last = SE.getBackedgeTakenCount(&L); !isa<SCEVCouldNotCompute>(Last))
    if (const double Block = likelyMostOf(Last, SE); Block > 0)
      IfUnknown = std::min(IfUnknown, Block + 1);
  const unsigned Most = SE.getSmallConstantMaxTripCount(&L);
  return Most == 0 ? IfUnknown : std::min<double>(Most, IfUnknown);
}

static bool leadsIntoLoop(const BasicBlock *Block, const LoopInfo &Loops) {
  const BasicBlock *Next = Block->getSingleSuccessor();
  return Next && Loops.isLoopHeader(Next) && !Loops.getLoopFor(Next)->contains(Block);
}

/// How many values a remainder goes through, also as a counter that wraps; 2 for anything else.
static uint64_t periodOf(const Value *V, bool ThroughPhi = true) {
  using namespace PatternMatch;
  constexpr uint64_t Longest = 64;
  const APInt *C = nullptr;
  uint64_t Period = 2;
  if (match(V, m_And(m_Value(), m_LowBitMask(C))))
    Period = C->getLimitedValue(Longest - 1) + 1;
  else if (match(V, m_IRem(m_Value(), m_StrictlyPositive(C))))
    Period = std::max(Period, C->getLimitedValue(Longest));
  else if (const auto *Phi = dyn_cast<PHINode>(V); Phi && ThroughPhi)
    for (const Value *From : Phi->incoming_values())
      Period = std::max(Period, periodOf(From, false));
  return Period;
}

static double chanceOf(const BranchInst &Branch, unsigned Side, const LoopInfo &Loops) {
  constexpr double LoopIsEntered = 0.9;
  uint64_t Weights[2] = {}; // NOLINT(*-c-arrays)
  if (extractBranchWeights(Branch, Weights[0], Weights[1]) && Weights[0] + Weights[1] > 0)
    return static_cast<double>(Weights[Side]) / static_cast<double>(Weights[0] + Weights[1]);
  const auto *Test = dyn_cast<ICmpInst>(Branch.getCondition());
  const bool IsEquality = Test && Test->isEquality();
  const auto IfEqual = [&](double Chance) {
    return (Test->getPredicate() == CmpInst::ICMP_EQ) == (Side == 0) ? Chance : 1 - Chance;
  };
  if (IsEquality && isa<Constant>(Test->getOperand(1)))
    if (const uint64_t Period = periodOf(Test->getOperand(0)); Period > 2)
      return IfEqual(1.0 / Period);
  const bool Enters = leadsIntoLoop(Branch.getSuccessor(Side), Loops);
  if (Enters != leadsIntoLoop(Branch.getSuccessor(1 - Side), Loops))
    return Enters ? LoopIsEntered : 1 - LoopIsEntered;
  // Two integers that both vary, as in `j == i`, are seldom equal.
  constexpr double AreEqual = 0.1;
  return IsEquality && none_of(Test->operands(), IsaPred<Constant>) ? IfEqual(AreEqual) : 0.5;
}

Frequencies estimateFrequencies(const Function &F, const LoopInfo &Loops,
                                function_ref<double(const BranchInst &, double)> Widen) {
  Frequencies Result;
  for (const BasicBlock *Block : ReversePostOrderTraversal<const Function *>(&F)) {
    const Loop *Around = Loops.getLoopFor(Block);
    const bool IsFirst = Block->isEntryBlock() || Loops.isLoopHeader(Block);
    const double Own = Result[Block] = IsFirst ? 1 : std::min(Result[Block], 1.0);
    const auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
    for (unsigned Side = 0; Branch && Side < Branch->getNumSuccessors(); ++Side) {
      const BasicBlock *To = Branch->getSuccessor(Side);
      if (Loops.isLoopHeader(To))
        continue;
      if (Around && !Around->contains(To)) {
        // The exits of a loop share the times that it is entered.
        const Loop *Left = Around;
        while (Left->getParentLoop() && !Left->getParentLoop()->contains(To))
          Left = Left->getParentLoop();
        SmallVector<BasicBlock *> Exiting;
        Left->getExitingBlocks(Exiting);
        const double Share = 1.0 / static_cast<double>(Exiting.size());
        const double Entered = Result.lookup(Left->getLoopPreheader());
        Result[To] += Entered * (Widen ? Widen(*Branch, Share) : Share);
      } else if (Branch->isUnconditional() || (Around && Around->isLoopExiting(Block))) {
        Result[To] += Own;
      } else {
        const double Chance = chanceOf(*Branch, Side, Loops);
        Result[To] += Own * (Widen ? Widen(*Branch, Chance) : Chance);
      }
    }
  }
  return Result;
}

} // namespace weft
