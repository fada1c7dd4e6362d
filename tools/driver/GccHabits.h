// What the driver puts up with when `weft wrap` has it stand in for GCC.

#ifndef WEFT_DRIVER_GCCHABITS_H
#define WEFT_DRIVER_GCCHABITS_H

#include "Words.h"

#include <filesystem>
#include <optional>

namespace weft::driver {

/// Whether the driver was called by one of GCC's names.
bool isWrapped(const std::filesystem::path &CalledAs);

/// \p Line, and then the flags of `weft wrap --flags`.
Arguments withWrapFlags(Arguments Line);

/// What GCC prints if \p Line asks about its installation in a way that Clang does not know.
std::optional<std::string> answerAsGcc(const Arguments &Line);

/// Flags that turn Clang's errors for old C into warnings, as GCC 12 has them.
Arguments leniencyForOldC();

/// Flags that stop Clang from warning about GCC's flags for warnings and optimizations.
Arguments silenceOnGccFlags();

/// Respells or drops each of GCC's flags in \p Line that Clang would refuse or mistake.
Arguments inClangsWords(const Arguments &Line, const std::filesystem::path &Driver);

/// A whole line for GCC as Clang takes it, with response files expanded.
Arguments fromGcc(const Arguments &Line, const std::filesystem::path &Driver, bool Cxx);

} // namespace weft::driver

#endif
