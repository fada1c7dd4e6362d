#include "source/Names.h"

#include "source/Record.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace weft {

static constexpr StringLiteral AccessedTag = "weft.accessed", AssignedTag = "weft.assigned";

static std::string keptName(const Instruction &I, StringRef Tag) {
  const MDNode *Kept = I.getMetadata(Tag);
  return Kept ? cast<MDString>(Kept->getOperand(0))->getString().str() : "";
}

std::string accessedName(const Instruction &I) {
  const std::optional<Record> &Source = Record::current();
  if (!Source)
    return keptName(I, AccessedTag);
  if (!I.mayReadOrWriteMemory())
    return {};
  Position At = Source->positionOf(I.getDebugLoc());
  // The loads of a[i] and of a[i][j] have one position; their types tell them apart.
  if (isa<LoadInst>(I)) {
    NameRole Role = I.getType()->isPointerTy() ? NameRole::PointerRead : NameRole::ValueRead;
    return Source->nameAt(Role, At).str();
  }
  StringRef Name = Source->nameAt(NameRole::Written, At);
  // The copy of a structure has the position of its source.
  if (Name.empty() && !isa<StoreInst>(I))
    Name = Source->nameAt(NameRole::ValueRead, At);
  return Name.str();
}

std::string assignedName(const Instruction &I, unsigned *Line) {
  const std::optional<Record> &Source = Record::current();
  if (!Source)
    return keptName(I, AssignedTag);
  for (const DILocation *Location = I.getDebugLoc(); Location; Location = Location->getInlinedAt())
    if (StringRef Name = Source->nameAt(NameRole::Assigned, Source->positionOf(Location));
        !Name.empty()) {
      if (Line)
        *Line = Location->getLine();
      return Name.str();
    }
  return {};
}

void keepRecordInCode(Module &M) {
  const std::optional<Record> &Source = Record::current();
  if (!Source)
    return;
  LLVMContext &Context = M.getContext();
  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      keepSimdReduction(I);
      if (Source->hasNames())
        for (const auto &[Tag, Name] :
             {std::pair(AccessedTag, accessedName(I)), std::pair(AssignedTag, assignedName(I))})
          if (!Name.empty())
            I.setMetadata(Tag, MDNode::get(Context, MDString::get(Context, Name)));
    }
}

} // namespace weft
