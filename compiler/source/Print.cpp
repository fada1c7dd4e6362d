#include "source/Print.h"

#include "source/Directives.h"
#include "source/Names.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

#include <map>

using namespace llvm;

namespace weft {
namespace {

std::string describe(const Directives &Written) {
  std::string Text;
  if (Written.Simd)
    Text += " simd";
  if (Written.Safelen)
    Text += " safelen(" + std::to_string(Written.Safelen) + ")";
  if (Written.Concurrent)
    Text += " concurrent";
  if (Written.FreelyShared)
    Text += " freely-shared";
  if (Written.PrivateAggregates)
    Text += " private-aggregates";
  if (Written.Disabled)
    Text += " disabled";
  if (Written.Synthetic)
    Text += " synthetic";
  return Text.empty() ? " none" : Text;
}

void printInstruction(const Instruction &I, raw_ostream &OS) {
  std::string Text;
  if (std::string Name = accessedName(I); !Name.empty())
    Text += " accesses '" + Name + "'";
  if (std::string Name = assignedName(I); !Name.empty())
    Text += " assigns '" + Name + "'";
  if (updatesSimdReduction(I))
    Text += " simd-reduction";
  if (!Text.empty())
    OS << "  " << I.getOpcodeName() << " at line " << I.getDebugLoc().getLine() << ':' << Text
       << '\n';
}

unsigned lineOf(const Loop *L) {
  DebugLoc Location = sourceLocationOf(*L);
  return Location ? Location.getLine() : 0;
}

} // namespace

void printDirectives(Function &F, LoopInfo &Loops, raw_ostream &OS) {
  if (Loops.empty())
    return;
  OS << "function " << F.getName() << '\n';
  std::multimap<unsigned, const Loop *> ByLine;
  for (const Loop *L : Loops.getLoopsInPreorder())
    ByLine.emplace(lineOf(L), L);
  for (const Loop *L : make_second_range(ByLine)) {
    OS << "loop ";
    if (DebugLoc Location = sourceLocationOf(*L))
      OS << sys::path::filename(Location->getFilename()) << ':' << Location.getLine() << ':'
         << Location.getCol();
    else
      OS << "nowhere";
    OS << ':' << describe(directivesOf(*L)) << '\n';
    for (const BasicBlock *Block : L->blocks())
      if (Loops.getLoopFor(Block) == L)
        for (const Instruction &I : *Block)
          printInstruction(I, OS);
  }
}

} // namespace weft
