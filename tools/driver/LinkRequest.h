// What a command line says about linking, as far as that decides whether the linker can run Weft.

#ifndef WEFT_DRIVER_LINKREQUEST_H
#define WEFT_DRIVER_LINKREQUEST_H

#include <string>
#include <string_view>

namespace weft::driver {

class LinkRequest {
public:
  /// \p Argument is an input or a flag, but not the value of the flag before it.
  void note(std::string_view Argument);
  /// \p Word goes to the linker as it is.
  void noteLinkerWord(std::string_view Word);

  [[nodiscard]] bool links() const { return HasInputs && !StopsEarly; }
  [[nodiscard]] bool asksForLto() const { return UsesLto; }
  /// False also for a target that is not known to use ELF.
  [[nodiscard]] bool makesElf() const;
  [[nodiscard]] bool namesLld() const;
  /// Whether the command names no linker, and asks for nothing that lld might take differently.
  [[nodiscard]] bool suitsAnyLinker() const {
    return Linker.empty() && LinkerPath.empty() && Target.empty() && !IsUnusual;
  }

private:
  bool UsesLto = false;
  bool HasInputs = false;
  bool StopsEarly = false;
  bool IsUnusual = false;
  /// Whether the linker's next word is the value of an option.
  bool ExpectsValue = false;
  /// Whether the last argument was `-target`.
  bool ExpectsTarget = false;
  /// The values of `-fuse-ld=`, `--ld-path=` and `--target=`.
  std::string Linker, LinkerPath, Target;
};

} // namespace weft::driver

#endif
