#include "profile/Catalog.h"

#include "profile/Recurrence.h"
#include "source/Directives.h"
#include "source/Names.h"
#include "support/Symbols.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

namespace weft::profile {
namespace {

std::string text(StringRef Raw) { return json::isUTF8(Raw) ? Raw.str() : json::fixUTF8(Raw); }

/// Without parameters, and with a parallel region under the name of the function around it.
std::string plainName(StringRef Symbol) {
  const std::string Own = Symbol.take_front(Symbol.find('.', 1)).str();
  if (StringRef(Own).starts_with(".omp_"))
    return "an OpenMP task";
  return text(plainNameOf(Own));
}

std::string functionAt(const DILocation &Place, const Function &Home) {
  const DISubprogram *Own = Place.getScope()->getSubprogram();
  if (!Place.getInlinedAt() || Own->getName().empty())
    return plainName(Home.getName());
  return plainName(Own->getLinkageName().empty() ? Own->getName() : Own->getLinkageName());
}

unsigned lastLineOf(const Loop &L, const DILocation &Start) {
  unsigned Last = Start.getLine();
  auto Include = [&](const DILocation *Place) {
    while (Place && Place->getInlinedAt() != Start.getInlinedAt())
      Place = Place->getInlinedAt();
    if (Place && Place->getFile() == Start.getFile())
      Last = std::max(Last, Place->getLine());
  };
  Include(L.getLocRange().getEnd());
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      Include(I.getDebugLoc());
  return Last;
}

/// An access that LLVM has moved has lost its place in the source.
std::string nameOf(const Instruction &Access) {
  const std::string Written = accessedName(Access);
  const Value *Address = getLoadStorePointerOperand(&Access);
  const auto *Global = Address ? dyn_cast<GlobalVariable>(getUnderlyingObject(Address)) : nullptr;
  return Written.empty() && Global && !Global->hasPrivateLinkage() ? demangle(Global->getName())
                                                                   : Written;
}

json::Value remark(const Refusal &Why) {
  return json::Object{{"name", Why.Name.str()}, {"text", text(Why.Reason)}};
}

} // namespace

bool isShared(const Loop &L) {
  const Directives Words = directivesOf(L);
  return Words.FreelyShared ||
         (sourceLocationOf(L) != L.getStartLoc() &&
          (!Words.Simd || (L.getParentLoop() && directivesOf(*L.getParentLoop()).Synthetic)));
}

unsigned Catalog::fileOf(const DIScope *Scope) {
  const DIFile *File = Scope ? Scope->getFile() : nullptr;
  const auto [Entry, IsNew] = FileNumbers.try_emplace(File, Files.size());
  if (IsNew) {
    SmallString<128> Path(File ? File->getFilename() : "");
    if (!Path.empty())
      sys::path::make_absolute(File->getDirectory(), Path);
    sys::path::remove_dots(Path);
    Files.push_back(text(Path));
  }
  return Entry->second;
}

unsigned Catalog::addFunction(const Function &F) {
  const DISubprogram *Own = F.getSubprogram();
  Sites.push_back(json::Object{{"function", plainName(F.getName())},
                               {"file", fileOf(Own)},
                               {"line", Own ? Own->getLine() : 0}});
  return Sites.size() - 1;
}

unsigned Catalog::addLoop(Loop &L, unsigned Parent, const Verdict &Present,
                          const Prospects &Possible, ScalarEvolution &SE) {
  const DILocation &Start = *sourceLocationOf(L);
  json::Array Changes;
  for (const Change &Each : Possible.Changes)
    Changes.push_back(json::Object{{"kind", Each.Kind}, {"gain", Each.Gain}});
  Sites.push_back(json::Object{{"function", functionAt(Start, *L.getHeader()->getParent())},
                               {"file", fileOf(Start.getScope())},
                               {"line", Start.getLine()},
                               {"column", Start.getColumn()},
                               {"last_line", lastLineOf(L, Start)},
                               {"parent", Parent},
                               {"shared", isShared(L)},
                               {"on_lanes", Present.isTaken()},
                               {"estimate", Present.Gain},
                               {"lanes", remark(Present.Lanes)},
                               {"ordered", remark(Present.Ordered.value_or(Refusal()))},
                               {"devices", remark(Possible.OnDevices)},
                               {"recurrence", text(recurrenceOf(L, SE))},
                               {"changes", std::move(Changes)}});
  return Sites.size() - 1;
}

unsigned Catalog::addAccess(const Instruction &I) {
  const auto [Entry, IsNew] = AccessNumbers.try_emplace(&I, Accesses.size());
  if (!IsNew)
    return Entry->second;
  const DebugLoc &Place = I.getDebugLoc();
  const auto *Call = isa<MemIntrinsic>(I) ? nullptr : dyn_cast<CallBase>(&I);
  auto Add = [&](bool Writes) {
    Accesses.push_back(json::Array{text(Call ? describeCall(*Call) : nameOf(I)),
                                   fileOf(Place ? Place->getScope() : nullptr),
                                   Place ? Place.getLine() : 0, Writes});
  };
  if (isa<MemTransferInst, AtomicRMWInst>(I))
    Add(false);
  Add(I.mayWriteToMemory());
  return Entry->second;
}

unsigned Catalog::addBlock(const abi::Block &Block) {
  Blocks.push_back(Block);
  return Blocks.size() - 1;
}

std::string Catalog::description() const {
  return formatv("{0}", json::Value(json::Object{{"files", json::Array(Files)},
                                                 {"sites", json::Array(Sites)},
                                                 {"accesses", json::Array(Accesses)}}));
}

} // namespace weft::profile
