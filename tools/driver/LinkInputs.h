// Looks into the files that a link reads.

#ifndef WEFT_DRIVER_LINKINPUTS_H
#define WEFT_DRIVER_LINKINPUTS_H

#include "Words.h"

namespace weft::driver {

/// Whether Clang compiles a file of this name, CUDA aside.
bool hasSourceSuffix(const std::string &Name);

/// Whether an object or static library that \p Line names, by its path or by `-L` and `-l`, holds
/// the bytes \p Mark.
bool linksObjectWith(std::string_view Mark, const Arguments &Line);

/// Whether one of those, or a source that \p Line names, mentions the sections `.ctors` or
/// `.dtors`.
bool linksOldConstructors(const Arguments &Line);

} // namespace weft::driver

#endif
