#include "lanes/AccessGroups.h"

#include "analysis/Readable.h"

#include "llvm/Analysis/ScopedNoAliasAA.h"

namespace weft {
namespace {

using Kind = AccessGroup::Kind;

struct Candidate {
  Instruction *I;
  int64_t Offset;
};

class Grouper {
public:
  Grouper(const Scratch &Code, const Shapes &Values, const Machine &Target)
      : SE(Code.evolution()), Layout(Code.function().getDataLayout()), Values(Values),
        Target(Target) {}

  void group(BasicBlock &Block) {
    Accesses.clear();
    for (Instruction &I : Block)
      if (I.mayReadOrWriteMemory())
        Accesses.push_back(&I);
    auto IsLeft = [&](const Instruction *I) {
      return isa<LoadInst, StoreInst>(I) && !Taken.contains(I);
    };
    for (auto *Next = find_if(Accesses, IsLeft); Next != Accesses.end();
         Next = find_if(Accesses, IsLeft))
      groupFrom(Next - Accesses.begin());
  }

  AccessGroups Result;

private:
  [[nodiscard]] int64_t sizeOf(const Instruction *I) const {
    return static_cast<int64_t>(Layout.getTypeStoreSize(getLoadStoreType(I)).getFixedValue());
  }
  [[nodiscard]] Shape shapeOf(const Instruction *I) const {
    return Values.of(getLoadStorePointerOperand(I));
  }

  std::optional<int64_t> offsetBetween(Instruction *From, Instruction *To) {
    constexpr unsigned MaxBits = 20;
    const std::optional<APInt> Offset = SE.computeConstantDifference(
        SE.getSCEV(getLoadStorePointerOperand(To)), SE.getSCEV(getLoadStorePointerOperand(From)));
    if (!Offset || !Offset->isSignedIntN(MaxBits))
      return std::nullopt;
    return Offset->getSExtValue();
  }

  /// Whether no lane of `A` can touch what any lane of `B` touches, or both only read.
  bool commute(Instruction *A, Instruction *B) {
    if (!A->mayWriteToMemory() && !B->mayWriteToMemory())
      return true;
    if (!isa<LoadInst, StoreInst>(A) || !isa<LoadInst, StoreInst>(B))
      return false;
    if (areInSeparateRegions(*A, *B))
      return true;
    // Different fields of the lanes' own records.
    const std::optional<int64_t> Offset = offsetBetween(A, B);
    if (!Offset || (*Offset < sizeOf(A) && *Offset > -sizeOf(B)))
      return false;
    const int64_t Extent = std::max(sizeOf(A), *Offset + sizeOf(B)) - std::min<int64_t>(0, *Offset);
    return Extent <= std::abs(shapeOf(A).stride());
  }

  /// The later accesses that could be made together with the one at `Position`.
  SmallVector<Candidate> companionsOf(size_t Position) {
    constexpr size_t Window = 256;
    constexpr int64_t Reach = 128;
    Instruction *First = Accesses[Position];
    SmallVector<Candidate> Found{{First, 0}};
    SmallVector<Instruction *> Passed;
    for (Instruction *Next : ArrayRef(Accesses).drop_front(Position + 1).take_front(Window)) {
      const bool IsAlike = Next->getOpcode() == First->getOpcode() && !Taken.contains(Next) &&
                           sizeOf(Next) == sizeOf(First) && shapeOf(Next) == shapeOf(First);
      const std::optional<int64_t> Offset = IsAlike ? offsetBetween(First, Next) : std::nullopt;
      const bool Fits = Offset && *Offset % sizeOf(First) == 0 && std::abs(*Offset) < Reach &&
                        none_of(Found, [&](const Candidate &C) { return C.Offset == *Offset; });
      if (isa<StoreInst>(First) &&
          !all_of(Found, [&](const Candidate &C) { return commute(C.I, Next); }))
        break;
      if (Fits && (isa<StoreInst>(First) ||
                   all_of(Passed, [&](Instruction *Other) { return commute(Other, Next); })))
        Found.push_back({Next, *Offset});
      else if (Next->mayWriteToMemory())
        Passed.push_back(Next);
    }
    sort(Found, [](const Candidate &A, const Candidate &B) { return A.Offset < B.Offset; });
    return Found;
  }

  void groupFrom(size_t Position) {
    Instruction *I = Accesses[Position];
    const int64_t Size = sizeOf(I);
    const int64_t Stride = shapeOf(I).stride();
    if (Values.interleavedArrayOf(*I))
      return add(Kind::Private, {{I, 0}});
    if (shapeOf(I).isUniform())
      return add(Kind::Uniform, {{I, 0}});
    if (std::abs(Stride) == Size)
      return add(Kind::Records, {{I, 0}}, Stride / Size);
    if (const std::optional<Lookup> Found = lookupOf(*I, Values, Target)) {
      add(Kind::Table, {{I, 0}});
      Result.find(I)->second.InTable = Found;
      return;
    }

    const SmallVector<Candidate> Near = companionsOf(Position);
    const size_t Own = find_if(Near, [&](const Candidate &C) { return C.I == I; }) - Near.begin();
    if (Stride > Size && Stride % Size == 0) {
      const ArrayRef<Candidate> Record = widestWindow(Near, Own, Stride);
      if (suitsShuffles(*I, static_cast<int64_t>(Record.size()), Stride / Size))
        return add(Kind::Records, Record, Stride / Size);
    }
    add(Kind::Rows, runAround(Near, Own, Size));
  }

  static ArrayRef<Candidate> widestWindow(ArrayRef<Candidate> Near, size_t Own, int64_t Bytes) {
    ArrayRef<Candidate> Best = Near.slice(Own, 1);
    for (size_t Start = 0; Start <= Own; ++Start) {
      const ArrayRef<Candidate> Window = Near.drop_front(Start).take_while(
          [&](const Candidate &C) { return C.Offset < Near[Start].Offset + Bytes; });
      if (Start + Window.size() > Own && Window.size() > Best.size())
        Best = Window;
    }
    return Best;
  }

  [[nodiscard]] bool suitsShuffles(const Instruction &I, int64_t Used, int64_t Fields) const {
    constexpr int64_t MaxSparseFields = 4;
    if (isa<StoreInst>(I) && Used < Fields)
      return Fields <= MaxSparseFields && Target.HasMaskRegisters &&
             Target.masksMemory(getLoadStoreType(&I));
    return Fields <= MaxSparseFields || Fields * sizeOf(&I) <= 8;
  }

  /// A power of two of consecutive accesses that includes number `Own`, of at most 16 bytes.
  static ArrayRef<Candidate> runAround(ArrayRef<Candidate> Near, size_t Own, int64_t Size) {
    constexpr int64_t ChunkBytes = 16;
    size_t Start = Own;
    size_t End = Own + 1;
    while (Start > 0 && Near[Start - 1].Offset + Size == Near[Start].Offset)
      --Start;
    while (End < Near.size() && Near[End - 1].Offset + Size == Near[End].Offset)
      ++End;
    while (true) {
      const size_t Length =
          bit_floor(std::min<size_t>(End - Start, std::max<int64_t>(ChunkBytes / Size, 1)));
      if (Own < Start + Length)
        return Near.slice(Start, Length);
      Start += Length;
    }
  }

  void add(Kind How, ArrayRef<Candidate> Members, int64_t Fields = 0) {
    AccessGroup Group{
        How, {}, Members.front().I, static_cast<unsigned>(sizeOf(Members.front().I)), Fields};
    for (const auto &[I, Offset] : Members) {
      Group.Members.push_back(
          {I, static_cast<unsigned>((Offset - Members.front().Offset) / Group.ElementBytes)});
      if (I != Group.Place && I->comesBefore(Group.Place) != Group.isStore())
        Group.Place = I;
      Taken.insert(I);
    }
    for (const Candidate &Member : Members)
      if (Member.I != Group.Place) {
        erase(Accesses, Member.I);
        Accesses.insert(find(Accesses, Group.Place), Member.I);
      }
    Group.InHalves = Fields > 1 && Group.ElementBytes >= 4 && Group.ElementBytes <= 8 &&
                     Target.RegisterBits == 256 && !Target.HasMaskRegisters;
    Result.try_emplace(Group.Place, std::move(Group));
  }

  ScalarEvolution &SE;
  const DataLayout &Layout;
  const Shapes &Values;
  const Machine &Target;
  /// In the order in which lanes will make them, given the groups so far.
  SmallVector<Instruction *> Accesses;
  SmallPtrSet<const Instruction *, 32> Taken;
};

bool isSafeForAll(const AccessGroup &Group, const Scratch &Code, const Shapes &Values,
                  const Linearization &Order) {
  // What is computed under a mask means nothing in the lanes that are off.
  const Value *Pointer = getLoadStorePointerOperand(Group.Place);
  const auto *Base = dyn_cast<Instruction>(Pointer->stripInBoundsConstantOffsets());
  if (Values.of(Pointer).isVarying() && Base && !Order.stepOf(*Base->getParent()).HasAllLanes)
    return false;
  ScalarEvolution &SE = Code.evolution();
  const BasicBlock *Own = Group.Place->getParent();
  const Stretch Wanted{SE.getSCEV(getLoadStorePointerOperand(Group.Members.front().I)), 0,
                       int64_t{Group.Members.back().Field + 1} * Group.ElementBytes};
  for (const DomTreeNode *Above = Code.dominators().getNode(Own)->getIDom(); Above;
       Above = Above->getIDom()) {
    BasicBlock &Block = *Above->getBlock();
    const Loop *Around = Code.loops().getLoopFor(&Block);
    if (Order.stepOf(Block).HasAllLanes && (!Around || Around->contains(Own)) &&
        any_of(Block, [&](Instruction &I) { return provesReadable(I, Wanted, SE); }))
      return true;
  }
  return false;
}

} // namespace

bool areInSeparateRegions(const Instruction &A, const Instruction &B) {
  return !ScopedNoAliasAAResult::mayAliasInScopes(A.getMetadata(LLVMContext::MD_alias_scope),
                                                  B.getMetadata(LLVMContext::MD_noalias));
}

AccessGroups groupAccesses(const Scratch &Code, const Shapes &Values, const Linearization &Order,
                           const Machine &Target) {
  Grouper Groups(Code, Values, Target);
  for (BasicBlock &Block : Code.function())
    Groups.group(Block);
  for (auto &[Place, Group] : Groups.Result)
    Group.IsSafeForAll = !Group.isStore() && !Order.stepOf(*Place->getParent()).HasAllLanes &&
                         isSafeForAll(Group, Code, Values, Order);
  return std::move(Groups.Result);
}

} // namespace weft
