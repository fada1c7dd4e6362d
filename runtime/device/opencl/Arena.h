// A kernel may follow a pointer only into an allocation of shared virtual memory that one of its
// arguments points into. So on a GPU, all that a resident kernel reaches is a part of one.

#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <mutex>
#include <vector>

namespace weft::runtime::opencl {

class Arena {
public:
  static constexpr uint64_t Bytes = 32 << 20;

  explicit Arena(char *Start) : Start(Start) {}

  /// Null if there is no room.
  char *take(uint64_t Size) {
    const std::scoped_lock Hold(Lock);
    if (std::vector<char *> &Spare = Free[orderOf(Size)]; !Spare.empty()) {
      char *Piece = Spare.back();
      Spare.pop_back();
      return Piece;
    }
    const uint64_t Length = uint64_t{1} << orderOf(Size);
    if (Length > Bytes - Used)
      return nullptr;
    Used += Length;
    return Start + (Used - Length);
  }

  void giveBack(char *Piece, uint64_t Size) {
    const std::scoped_lock Hold(Lock);
    Free[orderOf(Size)].push_back(Piece);
  }

private:
  /// Pieces are powers of two, and as aligned as any type needs.
  static unsigned orderOf(uint64_t Size) {
    return std::bit_width(std::max<uint64_t>(Size, 128) - 1);
  }

  char *const Start;
  std::mutex Lock;
  uint64_t Used = 0;
  std::array<std::vector<char *>, 64> Free;
};

} // namespace weft::runtime::opencl
