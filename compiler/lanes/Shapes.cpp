#include "lanes/Shapes.h"

#include "analysis/OpenMP.h"
#include "lanes/Batches.h"
#include "support/Collectives.h"
#include "support/ErrnoMarks.h"
#include "support/Variables.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"

namespace weft {

static constexpr StringLiteral PromiseTag = "weft.shape";

void promiseShape(Instruction &I, Promise What) {
  Constant *Number = ConstantInt::get(Type::getInt8Ty(I.getContext()), static_cast<unsigned>(What));
  I.setMetadata(PromiseTag, MDNode::get(I.getContext(), ConstantAsMetadata::get(Number)));
}

std::optional<Promise> promiseOf(const Instruction &I) {
  const MDNode *Tag = I.getMetadata(PromiseTag);
  if (!Tag)
    return std::nullopt;
  return static_cast<Promise>(mdconst::extract<ConstantInt>(Tag->getOperand(0))->getZExtValue());
}

SmallVector<const Instruction *> plainAccessesOf(const AllocaInst &Array) {
  SmallSetVector<const Value *, 16> Addresses;
  SmallVector<const Instruction *> Accesses;
  Addresses.insert(&Array);
  for (unsigned Next = 0; Next < Addresses.size(); ++Next)
    for (const Use &U : Addresses[Next]->uses())
      if (isa<GetElementPtrInst, PHINode, SelectInst>(U.getUser()))
        Addresses.insert(U.getUser());
      else if (isa<LoadInst>(U.getUser()) || (isa<StoreInst>(U.getUser()) && U.getOperandNo() == 1))
        Accesses.push_back(cast<Instruction>(U.getUser()));
      else
        return {};
  for (const Value *Address : drop_begin(Addresses))
    for (const Value *Operand : cast<User>(Address)->operands())
      if (Operand->getType()->isPointerTy() && !Addresses.contains(Operand))
        return {};
  return Accesses;
}

Shapes::Shapes(const Function &F, ArrayRef<Shape> Parameters, bool MayShare) : F(F) {
  for (auto [Parameter, Given] : zip_equal(F.args(), Parameters))
    Known.try_emplace(&Parameter, Given);
  for (const Instruction &I : F.getEntryBlock())
    if (const auto *Array = dyn_cast<AllocaInst>(&I);
        Array && MayShare && !plainAccessesOf(*Array).empty())
      Shared.insert(Array);
    else if (Array)
      tryToInterleave(*Array);
}

/// That needs every access to be of one size and aligned to it.
void Shapes::tryToInterleave(const AllocaInst &Array) {
  const SmallVector<const Instruction *> Accesses = plainAccessesOf(Array);
  auto SizeOf = [&](const Instruction *I) {
    return F.getDataLayout().getTypeStoreSize(getLoadStoreType(I)).getFixedValue();
  };
  if (Accesses.empty() || !all_of(Accesses, [&](const Instruction *I) {
        return SizeOf(I) == SizeOf(Accesses.front()) && getLoadStoreAlignment(I) >= SizeOf(I);
      }))
    return;
  InterleavedArrays.insert(&Array);
  for (const Instruction *I : Accesses)
    InterleavedAccesses[I] = &Array;
}

bool Shapes::unshare(function_ref<bool(const BasicBlock &)> HasAllLanes) {
  auto SetsLanesApart = [&](const Instruction *I) {
    return I->isVolatile() || I->isAtomic() ||
           (isa<StoreInst>(I) &&
            !(HasAllLanes(*I->getParent()) && of(I->getOperand(0)).isUniform() &&
              of(I->getOperand(1)).isUniform()));
  };
  const bool Changed = Shared.remove_if([&](const AllocaInst *Array) {
    const bool Differs = any_of(plainAccessesOf(*Array), SetsLanesApart);
    if (Differs)
      tryToInterleave(*Array);
    return Differs;
  });
  if (Changed)
    for (const Instruction &I : instructions(F))
      Known.erase(&I);
  return Changed;
}

std::optional<Shape> Shapes::find(const Value *V) const {
  if (!isa<Instruction, Argument>(V))
    return Shape::uniform();
  const auto Entry = Known.find(V);
  return Entry == Known.end() ? std::nullopt : std::optional(Entry->second);
}

static Shape stridedIn(Type *Ty, uint64_t Stride) {
  const unsigned Bits = Ty->isPointerTy() ? 64 : Ty->getIntegerBitWidth();
  if (Bits < 8 || Bits > 64)
    return Shape::varying();
  return Shape::strided(SignExtend64(Stride, Bits));
}

Shape Shapes::ofAddress(const GetElementPtrInst &Address) const {
  uint64_t Stride = of(Address.getPointerOperand()).stride();
  for (auto Step = gep_type_begin(Address); Step != gep_type_end(Address); ++Step) {
    const Shape Index = of(Step.getOperand());
    if (Index.isUniform())
      continue;
    if (!Step.getOperand()->getType()->isIntegerTy(64))
      return Shape::varying();
    Stride += Index.stride() * Step.getSequentialElementStride(F.getDataLayout()).getFixedValue();
  }
  return stridedIn(Address.getType(), Stride);
}

/// For an instruction with no varying operand and at least one strided one.
Shape Shapes::ofArithmetic(const Instruction &I) const {
  using namespace PatternMatch;
  if (const std::optional<Promise> Given = promiseOf(I))
    return *Given == Promise::Uniform ? Shape::uniform() : of(I.getOperand(0));
  if (const auto *Address = dyn_cast<GetElementPtrInst>(&I))
    return ofAddress(*Address);
  auto StrideOf = [&](const Value *V) { return static_cast<uint64_t>(of(V).stride()); };
  const Value *X = nullptr;
  const Value *Y = nullptr;
  const APInt *Factor = nullptr;
  if (match(&I, m_AddLike(m_Value(X), m_Value(Y))))
    return stridedIn(I.getType(), StrideOf(X) + StrideOf(Y));
  if (match(&I, m_Sub(m_Value(X), m_Value(Y))))
    return stridedIn(I.getType(), StrideOf(X) - StrideOf(Y));
  if (match(&I, m_Not(m_Value(X))))
    return stridedIn(I.getType(), -StrideOf(X));
  if (match(&I, m_c_Mul(m_Value(X), m_APInt(Factor))))
    return stridedIn(I.getType(), StrideOf(X) * Factor->getZExtValue());
  if (match(&I, m_Shl(m_Value(X), m_APInt(Factor))) && Factor->ult(Factor->getBitWidth()))
    return stridedIn(I.getType(), StrideOf(X) << Factor->getZExtValue());
  if (isa<TruncInst, PtrToIntInst>(I) && !I.getType()->isIntegerTy(128))
    return stridedIn(I.getType(), StrideOf(I.getOperand(0)));
  if (isa<SelectInst>(I) && of(I.getOperand(0)).isUniform() &&
      of(I.getOperand(1)) == of(I.getOperand(2)))
    return of(I.getOperand(1));
  return Shape::varying();
}

Shape Shapes::transfer(const Instruction &I, const BlockSet &Joins) const {
  if (isa<PHINode>(I)) {
    if (Joins.contains(I.getParent()))
      return Shape::varying();
    std::optional<Shape> Common;
    for (const Value *Incoming : I.operands())
      if (const std::optional<Shape> Next = find(Incoming); Next && !isa<PoisonValue>(Incoming))
        Common = Common && Common != Next ? Shape::varying() : Next;
    return Common.value_or(Shape::uniform());
  }
  if (const auto *Array = dyn_cast<AllocaInst>(&I))
    return isInterleaved(*Array) || isShared(*Array)
               ? Shape::uniform()
               : Shape::strided(static_cast<int64_t>(laneStrideOf(*Array)));
  if (collectiveOf(I) == Collective::Votes)
    return Shape::uniform();
  // A call that writes is made once a lane, whatever its arguments.
  const auto *Call = dyn_cast<CallBase>(&I);
  if (interleavedArrayOf(I) || shelfOpOf(I) || isa<AtomicRMWInst, AtomicCmpXchgInst>(I) ||
      I.isVolatile() ||
      (Call && Call->mayWriteToMemory() && !checkedFunction(*Call) && !isTeamQuery(*Call)) ||
      any_of(I.operands(), [&](const Value *V) { return of(V).isVarying(); }))
    return Shape::varying();
  if (all_of(I.operands(), [&](const Value *V) { return of(V).isUniform(); }))
    return Shape::uniform();
  return ofArithmetic(I);
}

void Shapes::solve(const BlockSet &Joins) {
  const ReversePostOrderTraversal<const Function *> Order(&F);
  for (bool Changed = true; std::exchange(Changed, false);)
    for (const BasicBlock *Block : Order)
      for (const Instruction &I : *Block) {
        const Shape Next = transfer(I, Joins);
        const auto [Entry, IsNew] = Known.try_emplace(&I, Next);
        // A shape may change only once, to varying, which is what makes this end.
        const bool Widens = Entry->second != Next && !Entry->second.isVarying();
        if (Widens)
          Entry->second = Shape::varying();
        Changed |= IsNew || Widens;
      }
}

} // namespace weft
