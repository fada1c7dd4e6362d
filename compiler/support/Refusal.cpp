#include "support/Refusal.h"

#include "source/Names.h"

#include "llvm/Demangle/Demangle.h"

namespace weft {

std::string describeLine(const Instruction &I) {
  const DebugLoc &Location = I.getDebugLoc();
  if (!Location || Location.getLine() == 0)
    return "";
  return " (line " + std::to_string(Location.getLine()) + ")";
}

std::string describeCall(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee)
    return (Call.isInlineAsm() ? "inline assembly" : "a function pointer") + describeLine(Call);
  if (Callee->getName().starts_with("__kmpc_"))
    return (Callee->getName().contains("critical") ? "an `omp critical` section"
                                                   : "the OpenMP runtime") +
           describeLine(Call);
  const std::string Signature = demangle(Callee->getName());
  return "`" + Signature.substr(0, Signature.find('(', 1)) + "`" + describeLine(Call);
}

std::string describeAccess(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallBase>(&I); Call && !isa<MemIntrinsic>(I))
    return "the call to " + describeCall(*Call);
  const std::string Name = accessedName(I);
  if (!Name.empty())
    return "`" + Name + "`" + describeLine(I);
  return (I.mayWriteToMemory() ? "a store" : "a load") + describeLine(I);
}

std::string describeCarried(const PHINode &Phi) {
  // Phis have no position of their own, so look for the nearest statement that assigns to this one.
  SmallSetVector<const Instruction *, 16> Feeding;
  Feeding.insert(&Phi);
  const Instruction *Located = nullptr;
  for (unsigned Next = 0; Next < Feeding.size() && Next < 16; ++Next) {
    const Instruction *I = Feeding[Next];
    if (!isa<PHINode>(I)) {
      unsigned Line = 0;
      if (const std::string Name = assignedName(*I, &Line); !Name.empty())
        return "`" + Name + "`" +
               (Line == 0 ? describeLine(*I) : " (line " + std::to_string(Line) + ")");
      if (!Located && !describeLine(*I).empty())
        Located = I;
    }
    // Anything further back is computed for another variable.
    if (!isa<PHINode, SelectInst>(I))
      continue;
    for (const Value *Operand : I->operands())
      if (const auto *Source = dyn_cast<Instruction>(Operand);
          Source && Source->getType() == Phi.getType())
        Feeding.insert(Source);
  }
  return "a variable" + (Located ? describeLine(*Located) : "");
}

} // namespace weft
