#include "analysis/Readable.h"

#include "analysis/Effects.h"

#include "llvm/Analysis/Loads.h"

namespace weft {
namespace {

/// If `I` touches a member of a struct, the members before that one exist too.
int64_t bytesOfStructBefore(const Instruction &I) {
  const MDNode *Tag = I.getMetadata(LLVMContext::MD_tbaa);
  const auto *Offset = Tag && Tag->getNumOperands() >= 3
                           ? mdconst::dyn_extract<ConstantInt>(Tag->getOperand(2))
                           : nullptr;
  if (Offset && !Offset->isZero())
    return Offset->getSExtValue();
  // The pieces of a struct copy have no such tag, but their addresses still name the struct.
  const auto *Member = dyn_cast_or_null<GEPOperator>(getLoadStorePointerOperand(&I));
  const auto *Element = Member ? dyn_cast<GEPOperator>(Member->getPointerOperand()) : nullptr;
  APInt Bytes(64, 0);
  if (!Element || !Member->isInBounds() || !Element->getResultElementType()->isStructTy() ||
      Member->getPointerAddressSpace() != 0 ||
      !Member->accumulateConstantOffset(I.getDataLayout(), Bytes) ||
      Bytes.uge(
          I.getDataLayout().getTypeAllocSize(Element->getResultElementType()).getKnownMinValue()))
    return 0;
  return Bytes.getSExtValue();
}

/// Whether every path to the end of `Start` touches the bytes, with nothing after that which could
/// free them.
bool isTouchedBefore(BasicBlock &Start, Stretch Wanted, ScalarEvolution &SE,
                     const LoopInfo &Loops) {
  constexpr unsigned Budget = 400;
  unsigned Seen = 0;
  SmallSetVector<BasicBlock *, 8> Blocks;
  Blocks.insert(&Start);
  for (unsigned Next = 0; Next < Blocks.size(); ++Next) {
    BasicBlock *Block = Blocks[Next];
    bool IsTouched = false;
    for (Instruction &I : reverse(*Block)) {
      IsTouched = provesReadable(I, Wanted, SE);
      if (IsTouched)
        break;
      const auto *Call = dyn_cast<CallBase>(&I);
      if (++Seen > Budget || I.isAtomic() || I.isLifetimeStartOrEnd() ||
          (Call && !Call->onlyReadsMemory() && !Call->hasFnAttr(Attribute::NoFree)))
        return false;
    }
    if (IsTouched)
      continue;
    // Further back, the same expression would stand for another address.
    if (Block->isEntryBlock() || !SE.properlyDominates(Wanted.Base, Block) ||
        (Loops.isLoopHeader(Block) && !SE.isLoopInvariant(Wanted.Base, Loops.getLoopFor(Block))))
      return false;
    Blocks.insert_range(predecessors(Block));
  }
  return true;
}

} // namespace

bool provesReadable(Instruction &I, Stretch Wanted, ScalarEvolution &SE) {
  constexpr unsigned MaxBits = 32;
  return isa<LoadInst, StoreInst, MemIntrinsic>(I) && !I.isVolatile() && !Draft::neverRuns(I) &&
         any_of(accessesOf(I), [&](const Access &A) {
           const auto *Size = dyn_cast_or_null<ConstantInt>(A.Size);
           if (!Size || Size->isZero() || !Size->getValue().isIntN(MaxBits) ||
               A.Pointer->getType() != Wanted.Base->getType())
             return false;
           const std::optional<APInt> Shift =
               SE.computeConstantDifference(SE.getSCEV(A.Pointer), Wanted.Base);
           return Shift && Shift->isSignedIntN(MaxBits) &&
                  Shift->getSExtValue() - bytesOfStructBefore(I) <= Wanted.Offset &&
                  Wanted.Offset + Wanted.Length <= Shift->getSExtValue() + Size->getSExtValue();
         });
}

bool isAlwaysReadable(const Draft &D, Value &Pointer, uint64_t Size) {
  const DataLayout &Layout = D.function().getDataLayout();
  const auto Length = static_cast<int64_t>(Size);
  if (isTouchedBefore(*D.loop().getLoopPreheader(), {D.evolution().getSCEV(&Pointer), 0, Length},
                      D.evolution(), D.loops()))
    return true;
  APInt Offset(Layout.getIndexTypeSizeInBits(Pointer.getType()), 0);
  Value *Base = Pointer.stripAndAccumulateConstantOffsets(Layout, Offset, true);
  if (!isa<Constant>(Base))
    Base = D.originOf(Base);
  if (!Base || !D.Source.isLoopInvariant(Base))
    return false;
  Base = Base->stripAndAccumulateConstantOffsets(Layout, Offset, true);
  ScalarEvolution &SE = D.ofSource<ScalarEvolutionAnalysis>();
  return (!Offset.isNegative() &&
          isDereferenceableAndAlignedPointer(Base, Align(1), Offset + Size, Layout)) ||
         // What a trace leaves out may free the memory before the draft runs again.
         ((!D.Path || D.Path->Cut.empty()) &&
          isTouchedBefore(*D.Where.Preheader, {SE.getSCEV(Base), Offset.getSExtValue(), Length}, SE,
                          D.ofSource<LoopAnalysis>()));
}

bool isReachedInFirstIteration(const Draft &D, const Instruction &I) {
  SmallVector<BasicBlock *> Ends{D.loop().getLoopLatch()};
  D.loop().getExitingBlocks(Ends);
  return all_of(
      Ends, [&](const BasicBlock *End) { return D.dominators().dominates(I.getParent(), End); });
}

} // namespace weft
