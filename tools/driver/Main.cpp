// weftcc and weftc++: Clang with Weft's plugin loaded.
//
// The driver edits the command line and then becomes Clang by `exec`. So a compile costs no extra
// process, and the streams, the signals and the exit status are Clang's own. Only CUDA, in cuda/,
// takes several jobs.

#include "ClangCommand.h"
#include "Config.h"
#include "Error.h"
#include "GccHabits.h"
#include "Invocation.h"
#include "Process.h"
#include "Toolchain.h"
#include "cuda/Build.h"
#include "cuda/NvccFlags.h"

#include <csignal>
#include <cstdio>

namespace fs = std::filesystem;
using namespace weft::driver;

static bool namesCxx(const fs::path &Program) {
  return Program.filename().string().find("++") != std::string::npos;
}

/// Answers `--help` or `--version`. Clang's text comes first, because build systems take the first
/// version number that they see for the compiler's.
static int describe(const Invocation &Call, const Command &Clang) {
  if (int Status = runToEnd(Clang))
    return Status;
  if (Call.WantsHelp)
    std::fputs(WeftFlags::help(), stdout);
  else
    std::printf("Weft version %s (plugin %s)\n", WeftVersion, PluginDigest);
  return 0;
}

static int drive(const fs::path &CalledAs, const Arguments &Line) {
  if (const auto Answer = isWrapped(CalledAs) ? answerAsGcc(Line) : std::nullopt) {
    std::puts(Answer->c_str());
    return 0;
  }
  const bool AsNvcc = CalledAs.filename() == "nvcc";
  fs::path Driver = findDriver();
  const bool Cxx = namesCxx(Driver) || namesCxx(CalledAs);
  Invocation Call =
      parseInvocation(AsNvcc                ? withWrapFlags(cuda::withEnvironmentFlags(Line))
                      : isWrapped(CalledAs) ? fromGcc(withWrapFlags(Line), Driver, Cxx)
                                            : Line);
  if (const auto Request = cuda::readRequest(Call, Driver, AsNvcc))
    return cuda::build(*Request, Driver);
  Command Clang = buildClangCommand(Call, Driver, Cxx);
  if (!Call.Weft.Off && (Call.WantsHelp || Call.WantsVersion))
    return describe(Call, Clang);
  replaceProcess(Clang);
}

int main(int Argc, char **Argv) {
  if (Argc < 1)
    return 2;
  try {
    return drive(Argv[0], {Argv + 1, Argv + Argc});
  } catch (const Interruption &Stop) {
    std::signal(Stop.Signal, SIG_DFL);
    std::raise(Stop.Signal);
    return 128 + Stop.Signal;
  } catch (const std::exception &Failure) {
    std::fprintf(stderr, "%s: error: %s\n", fs::path(Argv[0]).filename().c_str(), Failure.what());
    return dynamic_cast<const UsageError *>(&Failure) ? 2 : 1;
  }
}
