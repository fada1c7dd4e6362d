// The driver adds its flags to every command, whichever of Clang's phases will run,
// between markers that stop Clang from warning about the ones that it has no use for.

#include "ClangCommand.h"

#include "LinkInputs.h"
#include "Toolchain.h"

#include <cstdlib>

namespace fs = std::filesystem;

namespace weft::driver {

void appendQuietly(Command &C, const Arguments &Flags) {
  if (Flags.empty())
    return;
  C.emplace_back("--start-no-unused-arguments");
  C.insert(C.end(), Flags.begin(), Flags.end());
  C.emplace_back("--end-no-unused-arguments");
}

// A plain -mllvm would also reach the assembler and an LTO link, which do not load the plugin and
// so reject its options.
Arguments pluginOption(const std::string &Option) {
  return {"-Xclang", "-mllvm", "-Xclang", Option};
}

/// Loads the plugin into the front end and into the optimizer.
static Arguments pluginFlags(const WeftFlags &Weft, const fs::path &Driver) {
  const std::string Plugin = findPlugin(Driver);
  Arguments Flags = {"-fplugin=" + Plugin, "-fpass-plugin=" + Plugin};
  Arguments Options = Weft.pluginOptions();
  if (!Weft.Offload.empty()) {
    Flags.emplace_back("-D__WEFT_OFFLOAD__");
    Options.push_back("-weft-runtime=" + runtimeLibrary(Driver).string());
  }
  for (const std::string &Option : Options)
    append(Flags, pluginOption(Option));
  return Flags;
}

/// libtool links C++ libraries with `-shared -nostdlib` and lists the default libraries itself,
/// but not OpenMP's. Clang then drops that runtime too, and no program links with the library.
static Arguments openMPRuntimeFlags(const Invocation &Call, const fs::path &Clang) {
  if (!Call.Shared || !Call.NoDefaultLibraries || !Call.OpenMPRuntime.starts_with("lib"))
    return {};
  return {"-L" + clangLibraryFolder(Clang).string(), "-l" + Call.OpenMPRuntime.substr(3)};
}

/// Whether lld can stand in for GNU ld. It ignores `LD_RUN_PATH`, and leaves `.ctors` and `.dtors`
/// where nothing runs them.
static bool suitsLld(const Invocation &Call) {
  return Call.Link.suitsAnyLinker() && !std::getenv("LD_RUN_PATH") &&
         !linksOldConstructors(Call.Expanded);
}

/// Makes Clang link with lld, with some of GNU ld's defaults.
static Arguments lldFlags() {
  Arguments Flags = {"-fuse-ld=lld"};
  // GNU ld searches these folders by itself, after those that Clang names. Under --gc-sections it
  // keeps the sections that `__start_` and `__stop_` symbols reach. It also allows relocations in
  // code, but -znotext would mark every program as having some.
  for (const char *Word : {"-L/usr/local/lib/x86_64-linux-gnu", "-L/usr/local/lib64",
                           "-L/usr/local/lib", "-znostart-stop-gc"})
    append(Flags, {"-Xlinker", Word});
  return Flags;
}

namespace {

/// What goes before the user's arguments, which can override it, and what goes after them.
struct LinkFlags {
  Arguments Defaults, Last;
};

} // namespace

/// Under LTO, loops that call other files wait for the link, and only lld can load a plugin there.
/// A flag for the linker counts as an input, so it must not be added where there is none.
static LinkFlags ltoFlags(const Invocation &Call, const fs::path &Driver, const fs::path &Clang) {
  const bool IsPlain = !Call.Link.asksForLto() && Call.Link.suitsAnyLinker();
  if (!Call.Link.links() || IsPlain || !Call.Link.targetsLinux())
    return {};
  const fs::path Lld = clangLibraryFolder(Clang).parent_path() / "bin/ld.lld";
  Arguments Flags = {"-Xlinker", "--load-pass-plugin=" + findPlugin(Driver).string()};
  // lld takes bitcode without -flto too, and opens the plugin only if it meets some.
  if (Call.Link.names(Lld))
    return {{}, Flags};
  if (!Call.Link.asksForLto())
    return {};
  std::error_code Ignored;
  if (!fs::exists(Lld, Ignored) || !suitsLld(Call))
    // Without the plugin, nothing mends what LLVM 22's SLP vectorizer can do to a guard.
    return {{"-Xlinker", "-plugin-opt=-vectorize-slp=false"}, {}};
  append(Flags, lldFlags());
  return {{}, Flags};
}

Command buildClangCommand(const Invocation &Call, const fs::path &Driver, bool Cxx) {
  fs::path Clang = findClang(Driver);
  Command C = {Clang};
  if (Cxx && !Call.RunsInnerTool)
    C.emplace_back("--driver-mode=g++");

  if ((Cxx || !Call.Weft.Off) && !Call.RunsInnerTool)
    appendQuietly(C, {"-idirafter", headerFolder(Driver)});

  Arguments Libraries;
  if (!Call.Weft.Off && !Call.RunsInnerTool) {
    appendQuietly(C, pluginFlags(Call.Weft, Driver));
    Libraries = openMPRuntimeFlags(Call, Clang);
    const LinkFlags Lto = ltoFlags(Call, Driver, Clang);
    appendQuietly(C, Lto.Defaults);
    append(Libraries, Lto.Last);
  }

  // Libraries belong after the objects that need them, but no flag can follow a `--`.
  if (Call.EndsWithInputs)
    appendQuietly(C, Libraries);
  C.insert(C.end(), Call.ClangArguments.begin(), Call.ClangArguments.end());
  if (!Call.EndsWithInputs)
    appendQuietly(C, Libraries);
  return C;
}

} // namespace weft::driver
