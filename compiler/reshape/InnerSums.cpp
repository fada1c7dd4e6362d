#include "reshape/InnerSums.h"

#include "analysis/Effects.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

namespace weft {
namespace {

class Holder {
public:
  explicit Holder(const Scratch &Code)
      : F(Code.function()), SE(Code.evolution()), Dominators(Code.dominators()),
        Aliases(Code.get<AAManager>()) {}

  /// Returns the variables that now stand for elements.
  SmallVector<AllocaInst *> run(const LoopInfo &Loops) {
    // More would be spilled.
    constexpr unsigned MaxElements = 8;
    SmallVector<AllocaInst *> Registers;
    for (Loop *L : Loops.getLoopsInPreorder())
      for (BasicBlock *Block : L->blocks())
        for (Instruction &I : make_early_inc_range(*Block))
          if (Value *Address = Registers.size() < MaxElements ? earlierAddress(*L, I) : nullptr)
            if (const SmallVector<Instruction *> Uses = usesOfElement(*L, cast<StoreInst>(I));
                !Uses.empty())
              Registers.push_back(hold(*L, Address, Uses));
    return Registers;
  }

private:
  /// Where the bytes of `Other` start, counted from those of `Store`.
  std::optional<int64_t> offsetOf(Instruction &Other, StoreInst &Store) {
    if (getLoadStoreAddressSpace(&Other) != Store.getPointerAddressSpace())
      return std::nullopt;
    const std::optional<APInt> Offset = SE.computeConstantDifference(
        SE.getSCEV(getLoadStorePointerOperand(&Other)), SE.getSCEV(Store.getPointerOperand()));
    return Offset ? Offset->trySExtValue() : std::nullopt;
  }

  [[nodiscard]] int64_t bytesOf(const Instruction &Access) const {
    return F.getDataLayout().getTypeStoreSize(getLoadStoreType(&Access)).getFixedValue();
  }

  /// If `I` stores to one element throughout `L`, the address at which the iteration has stored to
  /// it before. That makes it safe to load and store even if the loop never touches it.
  Value *earlierAddress(const Loop &L, Instruction &I) {
    auto *Store = dyn_cast<StoreInst>(&I);
    if (!Store || !Store->isSimple() || getLoadStoreType(Store)->isPointerTy() ||
        !L.isLoopSimplifyForm() ||
        isa<AllocaInst>(getUnderlyingObject(Store->getPointerOperand(), /*MaxLookup=*/0)) ||
        !SE.isLoopInvariant(SE.getSCEV(Store->getPointerOperand()), &L))
      return nullptr;
    for (Instruction &Earlier : instructions(F))
      if (isa<StoreInst>(Earlier) && !L.contains(&Earlier) &&
          Dominators.dominates(&Earlier, L.getHeader()) && offsetOf(Earlier, *Store) == 0 &&
          bytesOf(Earlier) >= bytesOf(I))
        return getLoadStorePointerOperand(&Earlier);
    return nullptr;
  }

  /// The loads and stores of the element in `L`; empty if anything else there may touch it.
  SmallVector<Instruction *> usesOfElement(const Loop &L, StoreInst &Store) {
    SmallVector<Instruction *> Uses;
    SmallVector<Instruction *> Strangers;
    for (BasicBlock *Block : L.blocks())
      for (Instruction &I : *Block) {
        if (accessesOf(I).empty())
          continue;
        if (!isa<LoadInst, StoreInst>(I) || I.isAtomic() || I.isVolatile())
          return {};
        const std::optional<int64_t> Offset = offsetOf(I, Store);
        if (!Offset)
          Strangers.push_back(&I);
        else if (*Offset == 0 && getLoadStoreType(&I) == getLoadStoreType(&Store))
          Uses.push_back(&I);
        else if (*Offset < bytesOf(Store) && *Offset > -bytesOf(I))
          return {};
      }
    MemoryLocation Element = MemoryLocation::get(&Store);
    Element.AATags = tagsOf(Uses);
    if (any_of(Strangers, [&](const Instruction *I) {
          // If the update never runs, a store of another type may be to the same bytes.
          const bool MayRetype =
              isa<StoreInst>(I) &&
              !isa<AllocaInst>(getUnderlyingObject(getLoadStorePointerOperand(I))) &&
              I->getAAMetadata().TBAA != Store.getAAMetadata().TBAA;
          return MayRetype || !Aliases.isNoAlias(Element, MemoryLocation::get(I));
        }))
      return {};
    return Uses;
  }

  /// Just the scopes, which the evidence backs.
  static AAMDNodes tagsOf(ArrayRef<Instruction *> Uses) {
    AAMDNodes Tags = Uses.front()->getAAMetadata();
    for (const Instruction *I : Uses)
      Tags = Tags.merge(I->getAAMetadata());
    Tags.TBAA = Tags.TBAAStruct = nullptr;
    return Tags;
  }

  AllocaInst *hold(const Loop &L, Value *Pointer, ArrayRef<Instruction *> Uses) {
    Type *Ty = getLoadStoreType(Uses.front());
    const AAMDNodes Tags = tagsOf(Uses);
    IRBuilder<> Builder(&*F.getEntryBlock().begin());
    AllocaInst *Register = Builder.CreateAlloca(Ty);
    for (Instruction *I : Uses) {
      I->setOperand(isa<StoreInst>(I) ? 1 : 0, Register);
      I->dropUnknownNonDebugMetadata();
    }
    Builder.SetInsertPoint(L.getLoopPreheader()->getTerminator());
    LoadInst *Initial = Builder.CreateAlignedLoad(Ty, Pointer, Align(1));
    Initial->setAAMetadata(Tags);
    Builder.CreateStore(Initial, Register);
    SmallVector<BasicBlock *> Exits;
    L.getUniqueExitBlocks(Exits);
    for (BasicBlock *Exit : Exits) {
      Builder.SetInsertPoint(Exit->getFirstInsertionPt());
      Builder.CreateAlignedStore(Builder.CreateLoad(Ty, Register), Pointer, Align(1))
          ->setAAMetadata(Tags);
    }
    return Register;
  }

  Function &F;
  ScalarEvolution &SE;
  DominatorTree &Dominators;
  AAResults &Aliases;
};

} // namespace

std::string holdInnerSums(const Scratch &Code) {
  Code.changed();
  if (Code.loops().empty())
    return "";
  Code.canonicalizeLoops();
  const SmallVector<AllocaInst *> Registers = Holder(Code).run(Code.loops());
  PromoteMemToReg(Registers, Code.dominators());
  Code.changed();
  return Registers.empty() ? "" : "; elements that an inner loop updates stay in registers";
}

} // namespace weft
