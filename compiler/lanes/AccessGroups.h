#pragma once

#include "lanes/Linearize.h"
#include "lanes/Lookups.h"
#include "support/Scratch.h"

namespace weft {

/// Loads, or stores, that lanes make together: fields of one record, or neighbours in one row.
struct AccessGroup {
  enum class Kind : uint8_t {
    /// One address for all lanes.
    Uniform,
    /// A private array that is laid out by lane.
    Private,
    /// The lanes' records follow each other, up or down, and are used densely enough to be moved
    /// whole and taken apart by shuffles. A plain array is the case of one field.
    Records,
    /// Each lane has its own address; the members are consecutive, so each lane moves them as one
    /// short vector, and the vectors are transposed.
    Rows,
    /// A load from a small table that all lanes share.
    Table,
  };

  struct Member {
    Instruction *I;
    /// In elements from the first member.
    unsigned Field;
  };

  Kind How;
  /// By field.
  SmallVector<Member, 4> Members;
  /// Loads happen where the first of them stood, and stores where the last did.
  Instruction *Place;
  unsigned ElementBytes;
  /// For records: the distance between two lanes' records, in elements; negative if they descend.
  int64_t Fields = 0;
  /// Whether lanes that are off here may load too, because they have touched the same record.
  bool IsSafeForAll = false;
  /// For records: whether each half of a register gets records of its own, so that no shuffle has
  /// to cross between the halves, which is slow before AVX-512.
  bool InHalves = false;
  std::optional<Lookup> InTable = std::nullopt;

  [[nodiscard]] bool isStore() const { return isa<StoreInst>(Place); }
  [[nodiscard]] bool hasGaps() const {
    return Members.size() < static_cast<size_t>(std::abs(Fields));
  }
  /// Whether each record is used whole and fits in an integer, which shifts can take apart.
  [[nodiscard]] bool isPacked() const {
    return Fields > 1 && !hasGaps() && ElementBytes < 4 && isPowerOf2_64(Fields) &&
           Fields * ElementBytes <= 8;
  }
  /// The size of the elements in which records are moved.
  [[nodiscard]] unsigned movedBytes() const {
    return isPacked() ? static_cast<unsigned>(Fields) * ElementBytes : ElementBytes;
  }
  /// The position of `Place` among the members.
  [[nodiscard]] const Member &placed() const {
    return *find_if(Members, [&](const Member &M) { return M.I == Place; });
  }
};

/// Whether the two accesses of a kernel are known never to meet, in any iterations.
bool areInSeparateRegions(const Instruction &A, const Instruction &B);

/// The groups of a function, by their places. Every load and store is a member of exactly one.
using AccessGroups = DenseMap<const Instruction *, AccessGroup>;

AccessGroups groupAccesses(const Scratch &Code, const Shapes &Values, const Linearization &Order,
                           const Machine &Target);

} // namespace weft
