// What a command line says about linking, as far as that decides whether the linker can run Weft.

#ifndef WEFT_DRIVER_LINKREQUEST_H
#define WEFT_DRIVER_LINKREQUEST_H

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace weft::driver {

class LinkRequest {
public:
  /// \p Argument is an input or a flag, but not the value of the flag before it.
  void note(std::string_view Argument);
  /// \p Value is the argument after \p Flag, and belongs to it.
  void noteValue(std::string_view Flag, std::string_view Value);

  [[nodiscard]] bool links() const { return HasInputs && !StopsEarly; }
  [[nodiscard]] bool asksForLto() const { return UsesLto; }
  [[nodiscard]] bool targetsLinux() const;
  /// Whether the command names the linker \p Lld, which lies beside Clang. The plugin suits no
  /// other.
  [[nodiscard]] bool names(const std::filesystem::path &Lld) const;
  /// Whether the command names no linker, and asks for nothing that lld might take differently.
  [[nodiscard]] bool suitsAnyLinker() const {
    return Linker.empty() && LinkerPath.empty() && Target.empty() && ToolFolders.empty() &&
           !IsUnusual;
  }

private:
  /// \p Word goes to the linker as it is.
  void noteLinkerWord(std::string_view Word);

  bool UsesLto = false;
  bool HasInputs = false;
  bool StopsEarly = false;
  bool IsUnusual = false;
  /// Whether the linker's next word is the value of an option.
  bool ExpectsValue = false;
  /// The values of `-fuse-ld=`, `--ld-path=` and `--target=`.
  std::string Linker, LinkerPath, Target;
  /// The values of `-B`, where Clang looks for the linker first.
  std::vector<std::filesystem::path> ToolFolders;
};

} // namespace weft::driver

#endif
