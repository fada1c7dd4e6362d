// A thread that the sieve stops has, in effect, run before the others of its strip. One that passes
// runs the whole region, tests included, when its turn comes.

#include "cuda/Sieve.h"

#include "cuda/Simplify.h"
#include "cuda/Strides.h"
#include "cuda/Thread.h"
#include "prepare/Screen.h"
#include "support/Scratch.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

namespace weft::cuda {
namespace {

bool onlyTests(const BasicBlock &Block, const LoopInfo &Loops) {
  return !Loops.getLoopFor(&Block) && isa<BranchInst, ReturnInst>(Block.getTerminator()) &&
         none_of(Block, [](const Instruction &I) {
           return I.mayHaveSideEffects() || screenTypes(I) ||
                  (isa<CallBase>(I) && !Machine::computesInline(cast<CallBase>(I)));
         });
}

/// The blocks from which a thread may get to the end without doing anything.
BlockSet idleWays(const Scratch &Code) {
  BlockSet Idle;
  for (const BasicBlock *Block : post_order(&Code.function()))
    if (onlyTests(*Block, Code.loops()) &&
        (succ_empty(Block) ||
         any_of(successors(Block), [&](const BasicBlock *To) { return Idle.contains(To); })))
      Idle.insert(Block);
  return Idle;
}

std::unique_ptr<Scratch> testsOf(const Scratch &Region, const BlockSet &Idle) {
  Function &Whole = Region.function();
  LLVMContext &Context = Whole.getContext();
  auto Code = std::make_unique<Scratch>(
      FunctionType::get(Type::getInt1Ty(Context), Whole.getFunctionType()->params(), false),
      Whole.getName() + ".sieve", Whole, Region.analyses());
  Function &F = Code->function();
  copyBody(Whole, F);
  F.setAttributes(Whole.getAttributes());
  BasicBlock *Busy = BasicBlock::Create(Context, "", &F);
  IRBuilder<>(Busy).CreateRet(ConstantInt::getTrue(Context));
  // The copy has the same blocks in the same order.
  for (auto [Original, Copy] : zip(Whole, F)) {
    Instruction *End = Copy.getTerminator();
    if (isa<ReturnInst>(End))
      ReplaceInstWithInst(End, ReturnInst::Create(Context, ConstantInt::getFalse(Context)));
    else if (Idle.contains(&Original))
      for (auto [Side, To] : enumerate(successors(&Original)))
        if (!Idle.contains(To)) {
          End->getSuccessor(Side)->removePredecessor(&Copy, /*KeepOneInputPHIs=*/true);
          End->setSuccessor(Side, Busy);
        }
  }
  removeUnreachableBlocks(F);
  Code->tidy();
  straighten(*Code);
  return Code;
}

} // namespace

std::optional<Sieve> sieveOf(const Scratch &Region, unsigned MaxWidth) {
  constexpr unsigned MostInstructions = 80, Narrowest = 8;
  const BlockSet Idle = idleWays(Region);
  if (!Idle.contains(&Region.function().getEntryBlock()))
    return std::nullopt;
  std::unique_ptr<Scratch> Code = testsOf(Region, Idle);
  if (Code->function().getInstructionCount() > MostInstructions)
    return std::nullopt;
  const StrideTerms Terms = findStrides(*Code, Narrowest, /*IsExact=*/false);
  std::unique_ptr<Spmd> Lanes = Spmd::of(*Code, shapesInRow(Code->function()));
  auto Has = [&](AccessGroup::Kind How) {
    return any_of(Lanes->Groups, [&](const auto &Entry) { return Entry.second.How == How; });
  };
  if (!Has(AccessGroup::Kind::Records) || Has(AccessGroup::Kind::Rows))
    return std::nullopt;
  return Sieve{std::move(Code), std::move(Lanes), std::min(MaxWidth, Terms.MaxWidth),
               Terms.LargestAllocation};
}

} // namespace weft::cuda
