#include "support/EarlyUses.h"

namespace weft {
namespace {

class Mender {
public:
  explicit Mender(Function &F) : Dominators(F) {}

  /// Returns whether all the operands of `User` are now there before it.
  bool mend(Instruction &User) {
    return all_of(User.operands(), [&](Use &Operand) {
      return Dominators.dominates(Operand.get(), Operand) || computeAgain(Operand);
    });
  }

private:
  bool computeAgain(Use &Operand) {
    auto *Late = cast<Instruction>(Operand);
    auto *Before = cast<Instruction>(Operand.getUser());
    if (isa<FreezeInst>(Late) || Late->mayReadFromMemory() || !isSafeToSpeculativelyExecute(Late) ||
        !Begun.insert(Late))
      return false;
    if (auto *Phi = dyn_cast<PHINode>(Before))
      Before = Phi->getIncomingBlock(Operand)->getTerminator();
    Instruction *Copy = Late->clone();
    Copy->insertBefore(Before->getIterator());
    Operand = Copy;
    const bool Mended = mend(*Copy);
    Begun.pop_back();
    return Mended;
  }

  DominatorTree Dominators;
  /// The values that wait for their own operands. One that comes up again depends on itself.
  SetVector<Instruction *> Begun;
};

} // namespace

void mendEarlyUses(Function &F) {
  Mender Uses(F);
  for (Instruction &I : instructions(F))
    if (!Uses.mend(I))
      reportFatalUsageError("LLVM's SLP vectorizer made invalid code of " + F.getName() +
                            "; build with -fno-slp-vectorize");
}

} // namespace weft
