#include "source/Record.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace weft {
namespace {

/// One spelling for all the ways in which debug information splits a path in two.
SmallString<256> joinedPath(StringRef Directory, StringRef Name) {
  SmallString<256> Path(sys::path::is_absolute(Name) ? StringRef() : Directory);
  sys::path::append(Path, Name);
  sys::path::remove_dots(Path);
  return Path;
}

Directives permittedByBoth(const Directives &A, const Directives &B) {
  Directives Both;
  Both.Simd = A.Simd && B.Simd;
  if (Both.Simd)
    Both.Safelen =
        A.Safelen && B.Safelen ? std::min(A.Safelen, B.Safelen) : std::max(A.Safelen, B.Safelen);
  Both.Concurrent = A.Concurrent && B.Concurrent;
  Both.FreelyShared = A.FreelyShared && B.FreelyShared;
  Both.PrivateAggregates = A.PrivateAggregates || B.PrivateAggregates;
  return Both;
}

} // namespace

std::optional<Record> &Record::current() {
  static std::optional<Record> Current;
  return Current;
}

unsigned Record::addFile(StringRef Directory, StringRef Name) {
  return Files.try_emplace(joinedPath(Directory, Name), Files.size() + 1).first->second;
}

Position Record::positionOf(const DILocation *Location) const {
  if (!Location)
    return {};
  return {Files.lookup(joinedPath(Location->getDirectory(), Location->getFilename())),
          Location->getLine(), Location->getColumn()};
}

void Record::addLoop(Position At, const LoopRecord &Loop) {
  if (!At)
    return;
  auto [Entry, IsNew] = Loops.try_emplace(keyOf(At), Loop);
  if (IsNew)
    return;
  LoopRecord &Known = Entry->second;
  if (Known.What != Loop.What) {
    Known = {};
    return;
  }
  Known.Written = permittedByBoth(Known.Written, Loop.Written);
  if (Known.Keyword != Loop.Keyword)
    Known.Keyword = {};
}

LoopRecord Record::loopAt(Position At) const { return Loops.lookup(keyOf(At)); }

void Record::addUpdate(Position At, bool IsSimdReduction) {
  if (At)
    Updates.try_emplace(keyOf(At), true).first->second &= IsSimdReduction;
}

bool Record::isSimdReduction(Position At) const { return Updates.lookup(keyOf(At)); }

void Record::addName(NameRole Role, Position At, uint64_t Token, StringRef Text) {
  if (!At)
    return;
  auto [Entry, IsNew] = Names[static_cast<size_t>(Role)].try_emplace(keyOf(At));
  Name &Known = Entry->second;
  if (IsNew)
    Known = {Token, Texts.insert(Text).first->getKey()};
  else if (Known.Token != Token && Known.Text != Text)
    Known.Text = {};
}

StringRef Record::nameAt(NameRole Role, Position At) const {
  return Names[static_cast<size_t>(Role)].lookup(keyOf(At)).Text;
}

} // namespace weft
