#include "reshape/Unmerge.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace weft {
namespace {

/// An address that is a choice between two different arrays, perhaps with offsets added after that.
struct ChosenAddress {
  Instruction *Choice;
  std::array<Value *, 2> Arrays;
  /// Outermost first.
  SmallVector<GetElementPtrInst *, 2> Offsets;
};

std::optional<ChosenAddress> chosenAddress(const Draft &D, Instruction &Access) {
  const Loop &L = D.loop();
  ChosenAddress Found{};
  Value *Address = getLoadStorePointerOperand(&Access);
  while (auto *Offset = dyn_cast_or_null<GetElementPtrInst>(Address)) {
    Found.Offsets.push_back(Offset);
    Address = Offset->getPointerOperand();
  }
  Found.Choice = dyn_cast_or_null<Instruction>(Address);
  if (!Found.Choice || !L.contains(Found.Choice) ||
      (isa<PHINode>(Address) && D.loops().isLoopHeader(Found.Choice->getParent())))
    return std::nullopt;
  if (isa<SelectInst>(Address))
    Found.Arrays = {Found.Choice->getOperand(1), Found.Choice->getOperand(2)};
  else if (isa<PHINode>(Address) && Found.Choice->getNumOperands() == 2)
    Found.Arrays = {Found.Choice->getOperand(0), Found.Choice->getOperand(1)};
  else
    return std::nullopt;
  auto IsUsable = [&](Value *Array) {
    return L.isLoopInvariant(getUnderlyingObject(Array)) &&
           D.dominators().dominates(Array, Found.Choice);
  };
  if (!all_of(Found.Arrays, IsUsable) ||
      getUnderlyingObject(Found.Arrays[0]) == getUnderlyingObject(Found.Arrays[1]))
    return std::nullopt;
  return Found;
}

Value *choosesFirst(Instruction &Choice) {
  auto *Phi = dyn_cast<PHINode>(&Choice);
  if (!Phi)
    return Choice.getOperand(0);
  IRBuilder<> Builder(Phi);
  PHINode *Flag = Builder.CreatePHI(Builder.getInt1Ty(), 2);
  Flag->addIncoming(Builder.getTrue(), Phi->getIncomingBlock(0));
  Flag->addIncoming(Builder.getFalse(), Phi->getIncomingBlock(1));
  return Flag;
}

void unmerge(Instruction &Access, const ChosenAddress &Address) {
  std::array<Instruction *, 2> Sides{};
  SplitBlockAndInsertIfThenElse(choosesFirst(*Address.Choice), Access.getIterator(), Sides.data(),
                                &Sides[1]);
  PHINode *Loaded =
      isa<LoadInst>(Access) ? IRBuilder<>(&Access).CreatePHI(Access.getType(), 2) : nullptr;
  for (auto [Side, Array] : zip(Sides, Address.Arrays)) {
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
    if (Loaded)
      Loaded->addIncoming(Copy, Side->getParent());
  }
  if (Loaded)
    Access.replaceAllUsesWith(Loaded);
  Access.eraseFromParent();
}

} // namespace

void unmergeAccesses(Draft &D) {
  constexpr unsigned Budget = 16;
  unsigned Done = 0;
  for (Instruction *I : D.body())
    if (const std::optional<ChosenAddress> Address =
            Done < Budget ? chosenAddress(D, *I) : std::nullopt) {
      unmerge(*I, *Address);
      D.changed();
      ++Done;
    }
  if (Done > 0)
    D.tidy();
}

} // namespace weft
