#include "Invocation.h"

#include "ResponseFile.h"

#include <string_view>
#include <utility>

namespace weft::driver {

bool takesValue(std::string_view Flag) {
  bool Forwards = Flag.starts_with("-X") && Flag != "-X" &&
                  (Flag.find('=') == std::string_view::npos || Flag.starts_with("-Xopenmp-target"));
  return Forwards || isOneOf(Flag, {"-B",
                                    "-D",
                                    "-F",
                                    "-I",
                                    "-L",
                                    "-MF",
                                    "-MJ",
                                    "-MQ",
                                    "-MT",
                                    "-U",
                                    "-idirafter",
                                    "-imacros",
                                    "-include",
                                    "-include-pch",
                                    "-iprefix",
                                    "-iquote",
                                    "-isysroot",
                                    "-isystem",
                                    "-iwithprefix",
                                    "-mllvm",
                                    "-o",
                                    "-resource-dir",
                                    "-rpath",
                                    "-target",
                                    "--config",
                                    "--for-linker",
                                    "--output",
                                    "--param",
                                    "--serialize-diagnostics"});
}

namespace {

/// Sees each argument once, in the order in which Clang will see it.
class Scanner {
public:
  explicit Scanner(Invocation &Result) : Result(Result) {}

  /// Returns whether Clang should get \p Argument.
  bool scan(std::string_view Argument) {
    const bool IsClangs = classify(Argument);
    if (IsClangs)
      Result.Expanded.emplace_back(Argument);
    return IsClangs;
  }

private:
  bool classify(std::string_view Argument) {
    if (std::exchange(IsFirst, false))
      Result.RunsInnerTool = Argument.starts_with("-cc1");
    if (Result.RunsInnerTool)
      return true;
    if (!Unfinished.empty()) {
      Result.Link.noteValue(std::exchange(Unfinished, ""), Argument);
      return true;
    }
    Result.Link.note(Argument);
    if (Result.EndsWithInputs)
      return true;
    if (Result.Weft.accept(Argument))
      return false;
    if (takesValue(Argument))
      Unfinished = Argument;
    noteClangFlag(Argument);
    return true;
  }

  void noteClangFlag(std::string_view Flag) {
    constexpr std::string_view RuntimePrefix = "-fopenmp=";
    if (Flag == "--help" || Flag == "-help" || Flag == "--help-hidden")
      Result.WantsHelp = true;
    else if (Flag == "--version")
      Result.WantsVersion = true;
    else if (Flag == "--")
      Result.EndsWithInputs = true;
    else if (Flag == "-shared" || Flag == "--shared")
      Result.Shared = true;
    else if (Flag == "-nostdlib" || Flag == "--no-standard-libraries" || Flag == "-nodefaultlibs")
      Result.NoDefaultLibraries = true;
    else if (Flag == "-fno-openmp")
      Result.OpenMPRuntime.clear();
    else if (Flag == "-fopenmp")
      Result.OpenMPRuntime = ChosenRuntime;
    else if (Flag.starts_with(RuntimePrefix))
      Result.OpenMPRuntime = ChosenRuntime = Flag.substr(RuntimePrefix.size());
  }

  Invocation &Result;
  std::string ChosenRuntime = "libomp";
  bool IsFirst = true;
  /// The last argument, if its value comes next.
  std::string Unfinished;
};

} // namespace

/// Scans a response file, and returns the argument that gives Clang its share of it.
static std::string filterResponseFile(const std::string &Argument, const ResponseFile &File,
                                      Scanner &Scan) {
  std::vector<Word> Kept;
  for (const Word &W : File.Words)
    if (Scan.scan(W.Value))
      Kept.push_back(W);
  bool IsIntact = Kept.size() == File.Words.size() && !File.Consumed;
  return IsIntact ? Argument : writeResponseFile(Kept);
}

Invocation parseInvocation(const Arguments &Line) {
  Invocation Result;
  Scanner Scan(Result);
  for (std::string Argument : Line) {
    if (std::optional<ResponseFile> File = readResponseFile(Argument))
      Result.ClangArguments.push_back(filterResponseFile(Argument, *File, Scan));
    else if (Scan.scan(Argument))
      Result.ClangArguments.push_back(std::move(Argument));
  }
  return Result;
}

} // namespace weft::driver
