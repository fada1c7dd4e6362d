#include "GccHabits.h"

#include "Config.h"
#include "Invocation.h"
#include "LinkInputs.h"
#include "ResponseFile.h"
#include "Toolchain.h"

#include <ranges>

namespace fs = std::filesystem;

namespace weft::driver {
namespace {

/// Flags that tune GCC's own passes or reports. None changes what a program means.
bool isOnlyForGcc(std::string_view Flag) {
  const auto Is = [Flag](std::string_view Group, Words Names) {
    if (!Flag.starts_with(Group))
      return false;
    const std::string_view Name = Flag.substr(Group.size());
    return startsWithOneOf(Name.substr(Name.starts_with("no-") ? 3 : 0), Names);
  };
  if (Is("-f", {"tree-vectorize", "tree-slp-vectorize"}) && Flag.ends_with("vectorize"))
    return false;
  return Is("-m",
            {"accumulate-outgoing-args", "align-data=", "avx256-split-unaligned-", "tune=intel"}) ||
         Is("-g", {"inline-points", "statement-frontiers", "variable-location-views"}) ||
         // clang-format off
         Is("-f", {
             "aggressive-loop-optimizations", "allow-store-data-races", "analyzer",
             "canonical-system-headers", "code-hoisting", "compare-elim", "conserve-stack",
             "cprop-", "crossjumping", "cse-", "dce", "devirtualize-at-ltrans",
             "diagnostics-generate-patch", "diagnostics-plain-output", "diagnostics-show-caret",
             "diagnostics-urls", "dse", "dump-", "early-inlining", "forward-propagate", "gcse",
             "gnu-unique", "graphite", "guess-branch-probability", "hoist-adjacent-loads",
             "if-conversion", "indirect-inlining", "ipa-", "ira-", "isolate-erroneous-paths",
             "lifetime-dse", "live-range-shrinkage", "loop-", "lra-", "lto-compression-level",
             "lto-partition", "move-loop-", "opt-info", "optimize-strlen", "partial-inlining",
             "peephole", "predictive-commoning", "printf-return-value", "reorder-", "rerun-",
             "sched", "sel-sched", "selective-sched", "shrink-wrap", "simd-cost-model",
             "split-ivs-", "split-loops", "split-paths", "split-wide-types", "ssa-",
             "store-merging", "thread-jumps", "track-macro-expansion", "tree-", "var-tracking",
             "vect-cost-model", "version-loops-"});
  // clang-format on
}

bool namesLibgomp(std::string_view Word) {
  const bool IsSearched = Word.starts_with("-l:");
  const fs::path File = Word.substr(IsSearched ? 3 : 0);
  const std::string Name = File.filename();
  std::error_code Ignored;
  return Word == "-lgomp" || ((Name == "libgomp.a" || Name.starts_with("libgomp.so")) &&
                              (IsSearched || fs::exists(File, Ignored)));
}

/// Clang's code needs LLVM's OpenMP runtime. With GCC's beside it, `omp_get_thread_num` and its kin
/// would answer for a team that does not exist. \p Flag includes its value.
Arguments withoutLibgomp(const Arguments &Flag, const fs::path &Driver) {
  Arguments Made = Flag;
  if (namesLibgomp(Flag[0]) || (Flag[0] == "-l" && namesLibgomp("-l" + Flag.back()))) {
    Made = {"-lomp"};
  } else if (Flag[0] == "-Xlinker" && namesLibgomp(Flag.back())) {
    Made.back() = "-lomp";
  } else if (Flag[0].starts_with("-Wl,")) {
    Made[0] = "-Wl";
    for (const auto Part : std::views::split(Flag[0], ',') | std::views::drop(1)) {
      const std::string Word(Part.begin(), Part.end());
      Made[0] += "," + (namesLibgomp(Word) ? "-lomp" : Word);
    }
  }
  if (Made != Flag)
    Made.insert(Made.begin(), "-L" + clangLibraryFolder(findClang(Driver)).string());
  return Made;
}

std::string respelled(const std::string &Flag) {
  if (Flag.starts_with("-O") && isNumber(Flag.substr(2))) {
    const std::string Level =
        Flag.substr(std::min(Flag.find_first_not_of('0', 2), Flag.size() - 1));
    return isOneOf(Level, {"0", "1", "2"}) ? "-O" + Level : "-O3";
  }
  if (Flag.starts_with("-flto=") && isNumber(Flag.substr(6)))
    return "-flto";
  if (Flag.starts_with("-falign-"))
    return Flag.substr(0, Flag.find(':'));
  return Flag == "-dumpfullversion" ? "-dumpversion" : Flag;
}

bool has(const Arguments &Line, Words Starts) {
  return std::ranges::any_of(Line,
                             [&](const std::string &W) { return startsWithOneOf(W, Starts); });
}

bool warningsAreErrors(const Arguments &Line) {
  bool Are = false;
  for (const std::string &Word : Line) {
    if (Word == "-w")
      return false;
    if (isOneOf(Word, {"-Werror", "-Wno-error"}))
      Are = Word == "-Werror";
  }
  return Are;
}

/// Turns into warnings what GCC 12 only warns about, and silences what it does not mention.
Arguments leniency(const Arguments &Line, bool Cxx) {
  Arguments Flags = silenceOnGccFlags();
  append(Flags, {"-Qunused-arguments", "-Wno-deprecated-ofast", "-Wno-deprecated-non-prototype"});
  // A configure script that looks for a declaration with -Werror must not find a missing one.
  if (!warningsAreErrors(Line))
    append(Flags, leniencyForOldC());
  for (const char *Warning :
       {"register", "c++11-narrowing", "reserved-user-defined-literal", "non-pod-varargs"})
    Flags.push_back(std::string("-Wno-error=") + Warning);
  // g++ takes a .c file for C++ without a word.
  if (Cxx)
    Flags.emplace_back("-Wno-deprecated");
  return Flags;
}

Arguments expanded(const Arguments &Line) {
  Arguments All;
  for (const std::string &Argument : Line)
    if (const std::optional<ResponseFile> File = readResponseFile(Argument))
      for (const Word &Each : File->Words)
        All.push_back(Each.Value);
    else
      All.push_back(Argument);
  return All;
}

} // namespace

bool isWrapped(const fs::path &CalledAs) {
  const std::string Name = CalledAs.filename();
  return isOneOf(Name, {"cc", "c++", "gcc", "g++"}) || Name.ends_with("-gcc") ||
         Name.ends_with("-g++");
}

Arguments withWrapFlags(Arguments Line) {
  // With a library among those flags, this request for the version would become a link.
  if (Line != Arguments{"-v"})
    append(Line, flagsIn("WEFT_WRAP_FLAGS"));
  return Line;
}

std::optional<std::string> answerAsGcc(const Arguments &Line) {
  // The answers hold for the default target.
  if (has(Line, {"-m32", "-mx32", "--sysroot", "--target", "-target"}))
    return std::nullopt;
  if (has(Line, {"-print-multiarch", "--print-multiarch"}))
    return Multiarch;
  if (has(Line, {"-print-multi-os-directory", "--print-multi-os-directory"}))
    return *Multiarch != '\0' ? "../lib" : "../lib64";
  if (has(Line, {"-print-sysroot", "--print-sysroot"}))
    return "";
  return std::nullopt;
}

Arguments leniencyForOldC() {
  return {"-Wno-error=implicit-function-declaration",
          "-Wno-error=implicit-int",
          "-Wno-error=int-conversion",
          "-Wno-error=incompatible-pointer-types",
          "-Wno-error=incompatible-function-pointer-types",
          "-Wno-error=return-mismatch"};
}

Arguments silenceOnGccFlags() {
  return {"-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument"};
}

Arguments inClangsWords(const Arguments &Line, const fs::path &Driver) {
  Arguments Made;
  for (size_t At = 0; At < Line.size(); ++At) {
    Arguments Flag = {respelled(Line[At])};
    if ((takesValue(Line[At]) || Line[At] == "-l") && At + 1 < Line.size())
      Flag.push_back(Line[++At]);
    if (!isOnlyForGcc(Flag[0]))
      append(Made, withoutLibgomp(Flag, Driver));
  }
  return Made;
}

Arguments fromGcc(const Arguments &Line, const fs::path &Driver, bool Cxx) {
  constexpr std::string_view StartOfBitcode = "BC\xc0\xde\x35\x14";
  const Arguments Given = inClangsWords(expanded(Line), Driver);
  Arguments Made = leniency(Given, Cxx);
  // GCC links objects that were compiled with -flto without being told so again.
  if (!has(Given, {"-flto", "-fno-lto"}) && linksObjectWith(StartOfBitcode, Given))
    Made.emplace_back("-flto");
  append(Made, Given);
  return Made;
}

} // namespace weft::driver
