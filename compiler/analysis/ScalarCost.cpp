#include "analysis/ScalarCost.h"

#include "analysis/Machine.h"
#include "math/Routine.h"
#include "support/Collectives.h"

#include "llvm/Analysis/LoopIterator.h"

#include <cmath>

namespace weft {
namespace {

constexpr double CallCost = 40, MispredictionCost = 2;

bool isSquareRoot(const Instruction &I) {
  return PatternMatch::match(&I, PatternMatch::m_Sqrt(PatternMatch::m_Value()));
}

double latencyOf(const Instruction &I) {
  if (isSquareRoot(I))
    return 18;
  if (I.getOpcode() == Instruction::FDiv || I.isIntDivRem())
    return 12;
  if (isa<LoadInst>(I))
    return 5;
  if (isa<PHINode, FreezeInst, TruncInst, BitCastInst>(I) || I.getOpcode() == Instruction::FNeg)
    return 0;
  if (isa<CallBase>(I) && !Machine::computesInline(cast<CallBase>(I)))
    return CallCost;
  if (I.getType()->isFloatingPointTy() && !isa<SelectInst>(I))
    return isa<CallBase>(I) ? 4 : 3;
  return I.getOpcode() == Instruction::Mul || isa<FCmpInst>(I) ? 3 : 1;
}

/// Whether the branch tests data, which the processor will sometimes guess wrong.
bool testsData(const BranchInst &Branch, const LoopInfo &Loops) {
  const Loop *Around = Loops.getLoopFor(Branch.getParent());
  if (Branch.isUnconditional() || Branch.hasMetadata(LLVMContext::MD_prof) ||
      (Around && Around->isLoopExiting(Branch.getParent())))
    return false;
  SmallSetVector<const Instruction *, 8> Feeding;
  Feeding.insert(&Branch);
  for (unsigned Next = 0; Next < Feeding.size() && Next < 8; ++Next) {
    if (isa<LoadInst, FCmpInst>(Feeding[Next]))
      return true;
    for (const Value *Operand : Feeding[Next]->operands())
      if (const auto *I = dyn_cast<Instruction>(Operand); I && (!Around || Around->contains(I)))
        Feeding.insert(I);
  }
  return false;
}

/// How many of the block's loads, or stores, touch the element after that of another.
unsigned neighbours(const BasicBlock &Block, unsigned Opcode) {
  const DataLayout &Layout = Block.getDataLayout();
  DenseSet<std::pair<const Value *, int64_t>> Starts;
  SmallVector<std::pair<const Value *, int64_t>> Ends;
  for (const Instruction &I : Block)
    if (I.getOpcode() == Opcode) {
      int64_t Offset = 0;
      const Value *Base =
          GetPointerBaseWithConstantOffset(getLoadStorePointerOperand(&I), Offset, Layout);
      Starts.insert({Base, Offset});
      Ends.emplace_back(Base,
                        Offset + Layout.getTypeStoreSize(getLoadStoreType(&I)).getKnownMinValue());
    }
  return count_if(Ends, [&](const auto &End) { return Starts.contains(End); });
}

/// Clang packs like operations on neighbouring fields into short vectors, starting from stores or
/// from several running sums.
double packingFactor(const BasicBlock &Block) {
  const bool HasSums = count_if(Block.phis(), [](const PHINode &Phi) {
                         return Phi.getType()->isFloatingPointTy();
                       }) > 1;
  const unsigned Loads = neighbours(Block, Instruction::Load);
  const unsigned Stores = neighbours(Block, Instruction::Store);
  if (std::max(Stores, HasSums ? Loads : 0) >= 3)
    return 0.55;
  return Loads > 0 && (HasSums || Stores > 0) ? 0.75 : 1;
}

double bodyCost(const Function &F, const LoopInfo &Loops, const Loop *L, const Frequencies &Often,
                InnerLoops Credit) {
  double Total = 0;
  double Divider = 0;
  for (const BasicBlock &Block : F) {
    if (Loops.getLoopFor(&Block) != L)
      continue;
    double Own = 0;
    for (const Instruction &I : Block)
      if (usesDivider(I))
        Divider += Often.lookup(&Block) * scalarCost(I);
      else
        Own += scalarCost(I);
    Own *= packingFactor(Block);
    if (const auto *Branch = dyn_cast<BranchInst>(Block.getTerminator()))
      Own += testsData(*Branch, Loops) ? MispredictionCost : 0;
    Total += Often.lookup(&Block) * Own;
  }
  Total = std::hypot(Total, Divider);
  for (const Loop *Inner : L ? L->getSubLoops() : Loops.getTopLevelLoops()) {
    constexpr double Entering = 3;
    const LoopProfile Profile = profileOf(*Inner);
    const double Gain = Credit == InnerLoops::Scalar    ? 1
                        : Credit == InnerLoops::ByClang ? Profile.ClangGain
                                                        : Profile.BestGain;
    // A gain is over the loop as Clang compiles the loops inside it.
    const InnerLoops Deeper = Gain > 1 ? InnerLoops::ByClang : Credit;
    Total += Often.lookup(Inner->getLoopPreheader()) *
             (Entering + (Profile.Trips * bodyCost(F, Loops, Inner, Often, Deeper) / Gain));
  }
  return L ? std::max(Total, recurrenceLatency(*L, Loops, Often)) : Total;
}

} // namespace

bool usesDivider(const Instruction &I) {
  return isSquareRoot(I) || I.getOpcode() == Instruction::FDiv;
}

double scalarCost(const Instruction &I) {
  const bool IsDouble = I.getType()->isDoubleTy();
  if (isSquareRoot(I))
    return IsDouble ? 8.5 : 5;
  if (I.getOpcode() == Instruction::FDiv)
    return IsDouble ? 4.5 : 3;
  if (I.getOpcode() == Instruction::FRem)
    return CallCost;
  if (I.isIntDivRem())
    return isa<Constant>(I.getOperand(1)) ? 1.2 : 6;
  if (isa<PHINode, GetElementPtrInst, FreezeInst, TruncInst, SExtInst, ZExtInst, BitCastInst,
          PtrToIntInst, IntToPtrInst, ExtractValueInst, InsertValueInst, AllocaInst, ReturnInst>(
          I) ||
      I.getOpcode() == Instruction::FNeg)
    return 0;
  if (collectiveOf(I))
    return 0.5;
  if (const auto *Call = dyn_cast<CallBase>(&I); Call && !Machine::computesInline(*Call)) {
    const Function *Callee = Call->getCalledFunction();
    if (Callee && Callee->getName() == "weft.state")
      return 0;
    if (const std::optional<math::LibmCall> Math = math::libmCallOf(I))
      return math::libmCost(Math->Computes) / static_cast<double>(Math->Calls.size());
    return isa<MemIntrinsic>(I) ? CallCost / 2 : CallCost;
  }
  if (const auto *Branch = dyn_cast<BranchInst>(&I))
    return Branch->isConditional() ? 0.5 : 0;
  if (isa<StoreInst>(I))
    return 0.7;
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I))
    return getAtomicSyncScopeID(&I) == SyncScope::SingleThread ? 1.5 : 10;
  if (isa<CastInst, FCmpInst>(I))
    return 0.8;
  return isa<LoadInst>(I) || I.getType()->isFloatingPointTy() ? 0.45 : 0.28;
}

double recurrenceLatency(const PHINode &Phi, const LoopInfo &Loops, const Frequencies &Often) {
  Loop &L = *Loops.getLoopFor(Phi.getParent());
  LoopBlocksRPO Order(&L);
  Order.perform(&Loops);
  DenseMap<const Value *, double> Ready{{&Phi, 0}};
  for (const BasicBlock *Block : Order)
    for (const Instruction &I : *Block)
      for (const Value *Operand : I.operands())
        if (const auto Entry = Ready.find(Operand);
            Entry != Ready.end() && !(isa<PHINode>(I) && Loops.isLoopHeader(Block))) {
          const double Done = Entry->second + (latencyOf(I) * Often.lookup(Block));
          const double Before = Ready.lookup(&I);
          Ready[&I] = std::max(Before, Done);
        }
  return Ready.lookup(Phi.getIncomingValueForBlock(L.getLoopLatch()));
}

double recurrenceLatency(const Loop &L, const LoopInfo &Loops, const Frequencies &Often) {
  double Longest = 0;
  for (const PHINode &Phi : L.getHeader()->phis())
    Longest = std::max(Longest, recurrenceLatency(Phi, Loops, Often));
  return Longest;
}

double scalarCost(const Function &F, const LoopInfo &Loops, const Loop *L, InnerLoops Credit) {
  return bodyCost(F, Loops, L, estimateFrequencies(F, Loops), Credit);
}

unsigned instructionCount(const Loop &L) {
  unsigned Count = 0;
  for (const BasicBlock *Block : L.blocks())
    Count += Block->size();
  return Count;
}

} // namespace weft
