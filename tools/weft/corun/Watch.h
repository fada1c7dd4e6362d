// Puts one run of a program under Weft's OpenCL layer, and collects its journals.

#pragma once

#include <optional>

#include "Profile.h"
#include "Program.h"
#include "Temporary.h"

namespace weft::tool {

class Watch {
public:
  /// What the program must run with. `Share` is the first device's percentage.
  [[nodiscard]] Variables variables(std::optional<int> Share) const;

  struct Findings {
    Profile Launched;
    /// Why launches are missing, or why there may be none; empty if all is well.
    std::string Gap;
  };
  /// Throws if a journal cannot be used.
  [[nodiscard]] Findings collect(const std::string &ProgramName) const;

private:
  TemporaryFolder Journals;
};

} // namespace weft::tool
