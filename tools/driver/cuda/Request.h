// A command line that has to do with CUDA, taken apart.

#ifndef WEFT_DRIVER_CUDA_REQUEST_H
#define WEFT_DRIVER_CUDA_REQUEST_H

#include "Invocation.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>

namespace weft::driver::cuda {

/// The last step to take. Of several, the first here wins.
enum class Goal : uint8_t {
  Dependencies,
  Preprocess,
  Check,
  Assemble,
  /// nvcc's `-cuda`: a file for any C++ compiler.
  Translate,
  Compile,
  DeviceLink,
  Archive,
  Link,
};

/// A flag in Clang's spelling, with its value; or an input.
struct Item {
  enum Role : uint8_t { Flag, Source, LinkInput };
  Role Is;
  Arguments Text;
  /// Of a source, as for `-x`; empty if its name tells.
  std::string Language;
};

struct Request {
  WeftFlags Weft;
  /// In order, without the flags that the members below stand for.
  std::vector<Item> Items;
  Goal Wanted = Goal::Link;
  std::string Output, OutputFolder;

  /// `-M`, `-MM`, `-MD` or `-MMD`; the flags that name its targets; its file.
  std::string DependencyFlag;
  Arguments DependencyTargets;
  std::string DependencyFile;

  /// Those named: "75", "90a", "native", "all" or "all-major".
  std::set<std::string> Architectures;
  /// The value of `--cuda-path=`.
  std::string Toolkit;
  Arguments PtxasFlags;
  bool Relocatable = false, DebugsDevice = false, FastMath = false, FusesMultiplyAdd = true;

  /// The last `-x`, in Clang's spelling.
  std::string Language;
  /// The driver was called by the name `nvcc`.
  bool AsNvcc = false;
  bool WantsVersion = false, WantsHelp = false, Verbose = false;

  /// Whether some flag starts with one of \p Starts.
  [[nodiscard]] bool hasFlag(Words Starts) const;
};

/// Adds the flags and inputs in \p Line, which may be nvcc's or Clang's, to \p Result.
void readFlags(const Arguments &Line, Request &Result);

/// Returns nothing if \p Call is Clang's alone: it has no CUDA source, no object that Weft made
/// from one, and no flag that only nvcc knows.
std::optional<Request> readRequest(const Invocation &Call, const std::filesystem::path &Driver,
                                   bool AsNvcc);

} // namespace weft::driver::cuda

#endif
