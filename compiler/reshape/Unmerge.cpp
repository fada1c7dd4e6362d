#include "reshape/Unmerge.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace weft {
namespace {

/// An address that is a choice between different arrays, perhaps with offsets added after that.
struct ChosenAddress {
  Instruction *Choice;
  /// Outermost first.
  SmallVector<GetElementPtrInst *, 2> Offsets;
};

bool isChoice(const Draft &D, const Value *V) {
  const auto *I = dyn_cast_or_null<Instruction>(V);
  return I && D.loop().contains(I) &&
         (isa<SelectInst>(I) || (isa<PHINode>(I) && !D.loops().isLoopHeader(I->getParent())));
}

/// The arrays that `Choice` and the choices that feed it pick from; 0 if one is not a fixed array.
size_t countArrays(const Draft &D, Instruction &Choice) {
  SmallSetVector<Instruction *, 4> Choices;
  SmallPtrSet<const Value *, 4> Arrays;
  Choices.insert(&Choice);
  for (size_t Next = 0; Next < Choices.size(); ++Next)
    for (Value *Option : drop_begin(Choices[Next]->operands(), isa<SelectInst>(Choices[Next]))) {
      if (!D.dominators().dominates(Option, Choices[Next]))
        return 0;
      if (isChoice(D, Option))
        Choices.insert(cast<Instruction>(Option));
      else if (const Value *Array = getUnderlyingObject(Option); D.loop().isLoopInvariant(Array))
        Arrays.insert(Array);
      else
        return 0;
    }
  return Arrays.size();
}

std::optional<ChosenAddress> chosenAddress(const Draft &D, Instruction &Access) {
  // Beyond these, moving each lane's element by itself is cheaper than one masked access an array.
  constexpr size_t MostLoaded = 6, MostStored = 2;
  ChosenAddress Found{};
  Value *Address = getLoadStorePointerOperand(&Access);
  while (auto *Offset = dyn_cast_or_null<GetElementPtrInst>(Address)) {
    Found.Offsets.push_back(Offset);
    Address = Offset->getPointerOperand();
  }
  if (!isChoice(D, Address))
    return std::nullopt;
  Found.Choice = cast<Instruction>(Address);
  const size_t Arrays = countArrays(D, *Found.Choice);
  if (Arrays < 2 || Arrays > (isa<LoadInst>(Access) ? MostLoaded : MostStored))
    return std::nullopt;
  return Found;
}

/// A choice as a test between its first option and all the others.
struct Fork {
  Value *TakesFirst;
  std::array<Value *, 2> Options;
};

Fork forkOf(Instruction &Choice) {
  auto *Phi = dyn_cast<PHINode>(&Choice);
  if (!Phi)
    return {Choice.getOperand(0), {Choice.getOperand(1), Choice.getOperand(2)}};
  Value *First = Phi->getIncomingValue(0);
  const auto *Second = find_if(Phi->incoming_values(), [&](Value *V) { return V != First; });
  if (Second == Phi->op_end())
    return {ConstantInt::getTrue(Phi->getContext()), {First, First}};
  IRBuilder<> Builder(Phi);
  PHINode *Flag = Builder.CreatePHI(Builder.getInt1Ty(), Phi->getNumOperands());
  PHINode *Rest = Builder.CreatePHI(Phi->getType(), Phi->getNumOperands());
  for (auto [Option, From] : zip(Phi->incoming_values(), Phi->blocks())) {
    Flag->addIncoming(Builder.getInt1(Option == First), From);
    Rest->addIncoming(Option == First ? *Second : Option, From);
  }
  Value *Only = Rest->hasConstantValue();
  return {Flag, {First, Only ? Only : Rest}};
}

/// Returns the two accesses that replace `Access`.
SmallVector<Instruction *, 2> unmerge(Instruction &Access, const ChosenAddress &Address) {
  const Fork Ways = forkOf(*Address.Choice);
  SmallVector<Instruction *, 2> Copies;
  std::array<Instruction *, 2> Sides{};
  SplitBlockAndInsertIfThenElse(Ways.TakesFirst, Access.getIterator(), Sides.data(), &Sides[1]);
  PHINode *Loaded =
      isa<LoadInst>(Access) ? IRBuilder<>(&Access).CreatePHI(Access.getType(), 2) : nullptr;
  for (auto [Side, Array] : zip(Sides, Ways.Options)) {
    Value *Pointer = Array;
    for (const GetElementPtrInst *Offset : reverse(Address.Offsets)) {
      Instruction *Copy = Offset->clone();
      Copy->setOperand(0, Pointer);
      Copy->insertBefore(Side->getIterator());
      Pointer = Copy;
    }
    Instruction *Copy = Access.clone();
    Copy->setOperand(Loaded ? 0 : 1, Pointer);
    Copy->insertBefore(Side->getIterator());
    Copies.push_back(Copy);
    if (Loaded)
      Loaded->addIncoming(Copy, Side->getParent());
  }
  if (Loaded)
    Access.replaceAllUsesWith(Loaded);
  Access.eraseFromParent();
  return Copies;
}

} // namespace

void unmergeAccesses(Draft &D) {
  constexpr unsigned Budget = 16;
  unsigned Done = 0;
  SmallVector<Instruction *> Work = D.body();
  for (size_t Next = 0; Next < Work.size() && Done < Budget; ++Next)
    if (const std::optional<ChosenAddress> Address = chosenAddress(D, *Work[Next])) {
      append_range(Work, unmerge(*Work[Next], *Address));
      D.changed();
      ++Done;
    }
  if (Done > 0)
    D.tidy();
}

} // namespace weft
