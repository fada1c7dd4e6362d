// `weft wrap`: runs a build with Weft in the place of gcc, g++, cc, c++ and nvcc.

#include <cstdlib>

#include "Commands.h"
#include "Installation.h"
#include "Program.h"

namespace weft::tool {
namespace {

void putFirstOnPath(const std::string &Folder) {
  if (Folder.find(':') != std::string::npos)
    throw std::runtime_error("PATH cannot name " + Folder + "; move Weft to a path without `:`");
  const char *Path = std::getenv("PATH");
  setenv("PATH", (Folder + ":" + (Path ? Path : "/usr/bin:/bin")).c_str(), 1);
}

void appendTo(const char *Variable, const char *Default, const std::string &Words) {
  const char *Value = std::getenv(Variable);
  setenv(Variable, ((Value ? Value : Default) + (" " + Words)).c_str(), 1);
}

[[noreturn]] void wrap(const std::vector<std::string> &Program,
                       const std::vector<std::string> &Flags) {
  // Makefiles look for a toolkit's headers and libraries beside the folder that holds nvcc.
  putFirstOnPath(installedFile(WEFT_NVCC_FOLDER));
  putFirstOnPath(installedFile(WEFT_WRAP_FOLDER));
  for (const std::string &Some : Flags) {
    appendTo("WEFT_WRAP_FLAGS", "", Some);
    // ccache does not see these flags, and would mix up objects that were made with others.
    appendTo("CCACHE_NAMESPACE", "weft", Some);
  }
  becomeProgram(Program);
}

} // namespace

void addWrap(CLI::App &Weft, const std::vector<std::string> &Program) {
  const auto Flags = std::make_shared<std::vector<std::string>>();
  CLI::App &Command =
      *Weft.add_subcommand("wrap", "Run a build with Weft in the place of gcc, g++, cc and nvcc");
  Command.add_option("--flags", *Flags, "Add these to each command, as in --flags='-march=native'")
      ->allow_extra_args(false);
  Command.footer("After the options come `--`, the build command and its arguments.");
  Command.allow_extras();
  Command.callback([Flags, Program, &Command] {
    requireProgram(Command, Program);
    wrap(Program, *Flags);
  });
}

} // namespace weft::tool
