#pragma once

#include "runtime/cuda/Abi.h"

#include "llvm/ADT/StringRef.h"

#include <array>
#include <optional>

namespace weft {

/// `#pragma weft consolidate` reaches the IR as an annotation of the level's number with this text.
/// It is also the attribute that holds a launch's level.
constexpr llvm::StringLiteral LevelMarker = "weft-consolidate";

constexpr std::array<llvm::StringLiteral, 5> LevelNames = {"auto", "off", "warp", "block", "grid"};

inline llvm::StringRef nameOf(cuda::abi::Level Gather) {
  return LevelNames[static_cast<size_t>(Gather)];
}

inline std::optional<cuda::abi::Level> levelNamed(llvm::StringRef Name) {
  for (size_t Number = 0; Number < LevelNames.size(); ++Number)
    if (LevelNames[Number] == Name)
      return static_cast<cuda::abi::Level>(Number);
  return std::nullopt;
}

} // namespace weft
