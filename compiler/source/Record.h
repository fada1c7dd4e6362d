#pragma once

#include "source/Directives.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <tuple>

namespace llvm {
class DILocation;
} // namespace llvm

namespace weft {

/// A place in the source as a debug location gives it. The default is nowhere.
struct Position {
  unsigned File = 0;
  unsigned Line = 0;
  unsigned Column = 0;

  explicit operator bool() const { return File && Line; }
  auto operator<=>(const Position &) const = default;
};

/// What stands at the position that Clang gives a loop.
struct LoopRecord {
  enum class Kind {
    /// A loop statement, or several things that cannot be told apart.
    Statement,
    /// A loop directive. All loops that Clang makes of it have the position of its pragma.
    Directive,
    /// A directive, such as `omp sections`, that is no loop in the source but is one in the IR.
    Synthetic,
  };

  Kind What = Kind::Statement;
  Directives Written;
  /// For a directive, the position of the `for` under it.
  Position Keyword;
};

/// The ways in which an instruction at some position can relate to a name.
enum class NameRole { ValueRead, PointerRead, Written, Assigned };

/// What the front end saw in one translation unit, by position. It outlives the AST and depends on
/// nothing of Clang's. Macros, templates and `#line` can put several things at one position; only
/// what holds for all of them is kept.
class Record {
public:
  /// The record of the translation unit being compiled; empty where Clang parsed none.
  static std::optional<Record> &current();

  /// Whether names are wanted even without remarks.
  static inline bool AlwaysHasNames = false; // NOLINT(*-non-const-global-variables)

  /// The number for `Position::File` of a file name, which may be relative to `Directory`.
  unsigned addFile(llvm::StringRef Directory, llvm::StringRef Name);
  Position positionOf(const llvm::DILocation *Location) const;

  void addLoop(Position At, const LoopRecord &Loop);
  LoopRecord loopAt(Position At) const;

  /// Notes a floating-point update, and whether its target is that of an `omp simd reduction`.
  void addUpdate(Position At, bool IsSimdReduction);
  bool isSimdReduction(Position At) const;

  /// `Token` identifies the token that `At` stands for. The first name given for a token stays;
  /// different names for different tokens at one position cancel each other.
  void addName(NameRole Role, Position At, uint64_t Token, llvm::StringRef Text);
  llvm::StringRef nameAt(NameRole Role, Position At) const;
  bool hasNames() const { return !Texts.empty(); }

  /// Whether some expression names a struct inside a union, which may be read as another type.
  bool UsesStructsInUnions = false;
  /// Whether the code has debug locations only because Weft asked for them.
  bool OwnsLocations = false;

private:
  using Key = std::tuple<unsigned, unsigned, unsigned>;
  static Key keyOf(Position At) { return {At.File, At.Line, At.Column}; }

  struct Name {
    uint64_t Token = 0;
    llvm::StringRef Text;
  };

  llvm::StringMap<unsigned> Files;
  llvm::DenseMap<Key, LoopRecord> Loops;
  llvm::DenseMap<Key, bool> Updates;
  llvm::StringSet<> Texts;
  std::array<llvm::DenseMap<Key, Name>, static_cast<size_t>(NameRole::Assigned) + 1> Names;
};

/// Makes updatesSimdReduction() give the same answer where there is no record.
void keepSimdReduction(llvm::Instruction &Update);

} // namespace weft
