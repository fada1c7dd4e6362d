#include "support/Duplicates.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/StructuralHash.h"
#include "llvm/Transforms/Utils/FunctionComparator.h"

#include <algorithm>
#include <map>

namespace weft {
namespace {

/// Pairs the metadata of two functions, each of which has its own nodes for loops and alias scopes.
class Pairing {
public:
  bool match(const Instruction &I, const Instruction &J) {
    // As an operand, such as the id of a type, a node may stand for something outside the function.
    for (const auto [A, B] : zip(I.operand_values(), J.operand_values()))
      if (const auto *Node = dyn_cast<MetadataAsValue>(A);
          Node && !(isa<NoAliasScopeDeclInst>(I)
                        ? match(Node->getMetadata(), cast<MetadataAsValue>(B)->getMetadata())
                        : A == B))
        return false;
    SmallVector<std::pair<unsigned, MDNode *>> Left, Right;
    I.getAllMetadataOtherThanDebugLoc(Left);
    J.getAllMetadataOtherThanDebugLoc(Right);
    return std::ranges::equal(Left, Right, [&](const auto &A, const auto &B) {
      return A.first == B.first && match(A.second, B.second);
    });
  }

private:
  bool match(const Metadata *A, const Metadata *B) {
    if (isa_and_nonnull<DILocation>(A) && isa_and_nonnull<DILocation>(B))
      return true;
    const auto *Left = dyn_cast_or_null<MDTuple>(A);
    const auto *Right = dyn_cast_or_null<MDTuple>(B);
    if (!Left || !Right)
      return A == B;
    if (const auto [Known, IsNew] = Partners.try_emplace(Left, Right); !IsNew)
      return Known->second == Right;
    return Taken.insert(Right).second &&
           std::ranges::equal(Left->operands(), Right->operands(),
                              [&](const Metadata *X, const Metadata *Y) { return match(X, Y); });
  }

  DenseMap<const MDTuple *, const MDTuple *> Partners;
  SmallPtrSet<const MDTuple *, 16> Taken;
};

/// LLVM's comparison takes pointers for integers, and does not look into nested metadata, such as
/// the types for alias analysis. It pairs blocks by their place in the flow of control, and so does
/// a walk in depth.
bool areSame(const Function &A, const Function &B) {
  GlobalNumberState Numbers;
  // The linker may drop one group of sections and keep another.
  if (A.getComdat() != B.getComdat() || A.getFunctionType() != B.getFunctionType() ||
      FunctionComparator(&A, &B, &Numbers).compare() != 0)
    return false;
  Pairing Notes;
  for (const auto [Left, Right] : zip(depth_first(&A), depth_first(&B)))
    for (const auto [I, J] : zip(*Left, *Right))
      if (!I.isSameOperationAs(&J) || !I.hasSameSubclassOptionalData(&J) || !Notes.match(I, J))
        return false;
  return true;
}

bool mayMerge(const Function &F) {
  const DISubprogram *Source = F.getSubprogram();
  return F.hasLocalLinkage() && !F.isDeclaration() && !F.use_empty() && !F.hasAddressTaken() &&
         (!Source || Source->getUnit()->getEmissionKind() == DICompileUnit::NoDebug);
}

} // namespace

void mergeDuplicates(ArrayRef<Function *> Functions) {
  std::map<stable_hash, SmallVector<Function *, 1>> Kept;
  for (Function *F : Functions) {
    if (!mayMerge(*F))
      continue;
    SmallVector<Function *, 1> &Alike = Kept[StructuralHash(*F)];
    const auto *Same = find_if(Alike, [&](const Function *Other) { return areSame(*F, *Other); });
    if (Same == Alike.end())
      Alike.push_back(F);
    else
      F->replaceAllUsesWith(*Same);
  }
}

} // namespace weft
