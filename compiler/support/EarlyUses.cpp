#include "support/EarlyUses.h"

namespace weft {
namespace {

class Mender {
public:
  explicit Mender(Function &F) : Dominators(F) {}

  /// Returns whether all the operands of `User` are now there before it.
  bool mend(Instruction &User) {
    return all_of(User.operands(), [&](Use &Operand) {
      return !isa<Instruction>(Operand) || Dominators.dominates(Operand.get(), Operand) ||
             computeAgain(Operand);
    });
  }

private:
  bool computeAgain(Use &Operand) {
    auto *Late = cast<Instruction>(Operand);
    if (isa<FreezeInst>(Late) || Late->mayReadFromMemory() || !isSafeToSpeculativelyExecute(Late) ||
        !Begun.insert(Late))
      return false;
    Instruction *Copy = Late->clone();
    if (auto *Phi = dyn_cast<PHINode>(Operand.getUser())) {
      BasicBlock *From = Phi->getIncomingBlock(Operand);
      Copy->insertBefore(From->getTerminator()->getIterator());
      Phi->setIncomingValueForBlock(From, Copy);
    } else {
      Copy->insertBefore(cast<Instruction>(Operand.getUser())->getIterator());
      Operand = Copy;
    }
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
                            "; compile with -fno-slp-vectorize, or under LTO link with "
                            "-Wl,-mllvm,-vectorize-slp=false");
}

} // namespace weft
