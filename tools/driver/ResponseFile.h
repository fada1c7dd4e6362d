// Reads and writes Clang's response files (`@FILE`).

#ifndef WEFT_DRIVER_RESPONSEFILE_H
#define WEFT_DRIVER_RESPONSEFILE_H

#include "Words.h"

#include <optional>
#include <string>
#include <vector>

namespace weft::driver {

/// One argument in a response file.
struct Word {
  std::string Value;
  /// As written, with its quotes and backslashes.
  std::string Spelling;
};

struct ResponseFile {
  /// The arguments, with nested response files expanded.
  std::vector<Word> Words;
  /// Some of it came from a pipe, so Clang cannot read it again.
  bool Consumed = false;
};

/// The flags in the environment's \p Variable, which are quoted as in a response file.
Arguments flagsIn(const char *Variable);

/// Expands \p Argument if it is `@FILE`. A file that is unreadable or includes itself stays
/// unexpanded, so that Clang reports it.
std::optional<ResponseFile> readResponseFile(const std::string &Argument);

/// Returns an `@FILE` argument that stands for \p Words. The file lives in memory and survives
/// `exec`, so nothing is left to clean up.
std::string writeResponseFile(const std::vector<Word> &Words);

} // namespace weft::driver

#endif
