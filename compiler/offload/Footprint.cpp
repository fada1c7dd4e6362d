#include "offload/Footprint.h"

#include "support/Expand.h"
#include "support/Variables.h"

namespace weft {
namespace {

/// The number of an instruction's first reference; and for each access, its extent or -1.
constexpr StringLiteral ReferenceTag = "weft.reference", ExtentsTag = "weft.extents";

void setNumbers(Instruction &I, StringRef Tag, ArrayRef<int> Numbers) {
  SmallVector<Metadata *> Operands;
  for (const int Number : Numbers)
    Operands.push_back(
        ConstantAsMetadata::get(ConstantInt::getSigned(Type::getInt32Ty(I.getContext()), Number)));
  I.setMetadata(Tag, MDNode::get(I.getContext(), Operands));
}

std::optional<unsigned> numberOf(const Instruction &I, StringRef Tag, unsigned Position) {
  const MDNode *Numbers = I.getMetadata(Tag);
  if (!Numbers)
    return std::nullopt;
  const auto *Number = mdconst::extract<ConstantInt>(Numbers->getOperand(Position));
  return Number->isNegative() ? std::nullopt : std::optional<unsigned>(Number->getZExtValue());
}

uint32_t narrowness(const Access &A) {
  const auto *Store = dyn_cast<StoreInst>(A.I);
  const bool IsWide =
      Store && Store->getAlign() >= 4 && cast<ConstantInt>(A.Size)->getZExtValue() % 4 == 0;
  return A.Writes && !IsWide ? abi::HasNarrowStores : 0U;
}

class Surveyor {
public:
  Surveyor(Study &S, const Collapse &Points, const Kernel &K)
      : S(S), Points(Points), K(K), SE(S.D.evolution()) {}

  SmallVector<Extent> run() {
    for (Instruction &I : instructions(K.function())) {
      SmallVector<int, 2> Numbers;
      const std::optional<unsigned> First = numberOf(I, ReferenceTag, 0);
      for (const Access &A : accessesOf(I))
        if (AllocaInst *Buffer = bufferOf(A))
          Numbers.push_back(addBufferAccess(*Buffer, A));
        else
          Numbers.push_back(First ? add(S.Memory.References[*First + Numbers.size()]) : -1);
      if (!Numbers.empty())
        setNumbers(I, ExtentsTag, Numbers);
    }
    for (auto &[Number, G] : Groups) {
      const Interval Addresses = addressesOf(SE, G.Members.front()->Base, G.Bytes);
      Result[Number].Low = expandAt(SE, Addresses.Low, S.D.guardEnd());
      Result[Number].High = expandAt(SE, Addresses.High, S.D.guardEnd());
      Result[Number].Kind.BytesPerPoint = certainBytes(G.Members);
      Result[Number].Kind.Step = ownPart(G.Members);
      if (all_of(G.Members, [&](const Reference *R) { return isExact(*R); }))
        Result[Number].Kind.Flags |= abi::IsExact;
    }
    return Result;
  }

private:
  struct Group {
    Interval Bytes;
    SmallVector<const Reference *> Members;
  };

  [[nodiscard]] AllocaInst *bufferOf(const Access &A) const {
    SmallVector<const Value *, 2> Objects;
    if (A.Pointer)
      getUnderlyingObjects(A.Pointer, Objects, nullptr, /*MaxLookup=*/0);
    const auto *Parameter = Objects.size() == 1 ? dyn_cast<Argument>(Objects.front()) : nullptr;
    const size_t FirstInput = Stage::FirstCarried + K.Carried.size();
    if (!Parameter || Parameter->getArgNo() < FirstInput)
      return nullptr;
    return dyn_cast<AllocaInst>(K.Inputs[Parameter->getArgNo() - FirstInput]);
  }

  int addBufferAccess(AllocaInst &Buffer, const Access &A) {
    const auto [Entry, IsNew] = Numbers.try_emplace({&Buffer, false}, Result.size());
    if (IsNew)
      Result.push_back(
          {.Kind = {.Step = static_cast<uint32_t>(laneStrideOf(Buffer))}, .Buffer = &Buffer});
    Result[Entry->second].Kind.Flags |= (A.Writes ? abi::IsWritten : abi::IsRead) |
                                        (isStripBufferAccess(*A.I) ? abi::IsScratch : 0U) |
                                        abi::IsExact | narrowness(A);
    return Entry->second;
  }

  /// An index from data can only reach as far as a global array does.
  [[nodiscard]] std::optional<Interval> bytesOf(const Reference &R) const {
    const auto *Base = dyn_cast_or_null<SCEVUnknown>(R.Base);
    const auto *Global = Base ? dyn_cast<GlobalVariable>(Base->getValue()) : nullptr;
    if (R.Whole || !Global || Global->isDeclaration() || Global->isInterposable())
      return R.Whole;
    Type *Wide = R.Offset->getType();
    return Interval{SE.getZero(Wide), SE.getSizeOfExpr(Wide, Global->getValueType())};
  }

  int add(const Reference &R) {
    const std::optional<Interval> Bytes = bytesOf(R);
    if (!Bytes || S.Memory.Aliases.mayBePrivate(R))
      return -1;
    const auto [Entry, IsNew] = Numbers.try_emplace({R.Base, R.Writes}, Result.size());
    if (IsNew)
      Result.push_back({.Kind = {.Flags = R.Writes ? abi::IsWritten : abi::IsRead}});
    Group &G = Groups.try_emplace(Entry->second, Group{*Bytes, {}}).first->second;
    G.Bytes = hull(SE, G.Bytes, *Bytes);
    G.Members.push_back(&R);
    Result[Entry->second].Kind.Flags |= narrowness(R);
    return Entry->second;
  }

  [[nodiscard]] bool isExact(const Reference &R) const {
    const SCEV *Start = R.Offset;
    while (const auto *Sequence = dyn_cast<SCEVAddRecExpr>(Start)) {
      if (!Sequence->isAffine() || !SE.isLoopInvariant(Sequence->getOperand(1), &S.D.loop()))
        return false;
      Start = Sequence->getStart();
    }
    return R.Whole && !S.D.Path && isa<LoadInst, StoreInst>(R.I) &&
           SE.isLoopInvariant(Start, &S.D.loop()) && Points.OncePerPoint.contains(R.I->getParent());
  }

  /// The size of an array's elements, if iteration `i` stores to element `i` alone.
  [[nodiscard]] uint32_t ownPart(ArrayRef<const Reference *> Members) const {
    const Reference &First = *Members.front();
    const auto *Step = dyn_cast_or_null<SCEVConstant>(First.Step);
    auto IsElement = [&](const Reference *R) {
      return isa<StoreInst>(R->I) && R->Whole && R->Origin && !R->IsNested && R->Strides.empty() &&
             R->Offset == First.Offset &&
             Step->getAPInt() == cast<ConstantInt>(R->Size)->getZExtValue();
    };
    return Step && !S.D.LeavesLast && all_of(Members, IsElement) ? Step->getAPInt().getZExtValue()
                                                                 : 0;
  }

  /// Stores that every point makes, at fixed distances from each other.
  uint32_t certainBytes(ArrayRef<const Reference *> Members) {
    SmallVector<const Reference *> Counted;
    uint32_t Total = 0;
    auto SizeOf = [](const Reference *R) { return cast<ConstantInt>(R->Size)->getSExtValue(); };
    for (const Reference *R : Members) {
      auto IsApart = [&](const Reference *Other) {
        const std::optional<APInt> Gap = SE.computeConstantDifference(R->Offset, Other->Offset);
        return Gap && (Gap->sge(SizeOf(Other)) || Gap->sle(-SizeOf(R)));
      };
      if (isa<StoreInst>(R->I) && R->Whole && R->Origin &&
          Points.OncePerPoint.contains(R->I->getParent()) && all_of(Counted, IsApart)) {
        Counted.push_back(R);
        Total += SizeOf(R);
      }
    }
    return S.Why.TrustsDirective ? 0 : Total;
  }

  Study &S;
  const Collapse &Points;
  const Kernel &K;
  ScalarEvolution &SE;
  DenseMap<std::pair<const void *, unsigned>, int> Numbers;
  MapVector<int, Group> Groups;
  SmallVector<Extent> Result;
};

} // namespace

void numberAccesses(const Study &S) {
  for (auto [Number, R] : enumerate(S.Memory.References))
    if (S.D.loop().contains(R.I) && !R.I->hasMetadata(ReferenceTag))
      setNumbers(*R.I, ReferenceTag, static_cast<int>(Number));
}

SmallVector<Extent> findExtents(Study &S, const Collapse &Points, const Kernel &K) {
  return Surveyor(S, Points, K).run();
}

void setExtent(LoadInst &Load, unsigned Position) {
  setNumbers(Load, ExtentsTag, static_cast<int>(Position));
}

std::optional<unsigned> extentOf(const Instruction &I, unsigned Which) {
  return numberOf(I, ExtentsTag, Which);
}

} // namespace weft
