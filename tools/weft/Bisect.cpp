// `weft bisect`: finds the transformation that makes the user's test fail.
// compiler/support/Suspects.h is the other side of the two files that it uses.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <span>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "Commands.h"
#include "JsonFile.h"
#include "Program.h"
#include "Signals.h"
#include "Temporary.h"
#include "Text.h"

namespace weft::tool {
namespace {

using Suspects = std::vector<std::string>;

/// How often the verdict is tested again, in both directions. A test that fails at random every
/// other time survives that once in 16.
constexpr int Confirmations = 2;

std::string kindOf(const std::string &Suspect) { return Suspect.substr(0, Suspect.find(' ')); }
std::string locationOf(const std::string &Suspect) { return Suspect.substr(Suspect.find(' ') + 1); }

class Bisection {
public:
  explicit Bisection(const std::vector<std::string> &Command) : Command(Command) {}

  /// A set of suspects that makes the test fail, of which none can be spared.
  Suspects run() {
    const bool Fails = failsWithAll();
    Suspects Others = seen(), Guilty;
    if (Others.empty())
      throw std::runtime_error("the command compiled nothing that Weft transforms; it must rebuild "
                               "the program, with weftcc or weftc++ at -O2 or above");
    if (!Fails)
      throw std::runtime_error("the command succeeds with every transformation");
    if (failsWith({}, {}))
      giveUp("the command fails without any of Weft's transformations too");
    do {
      // The shortest prefix that still fails ends in one that is needed.
      size_t Passes = 0, Failing = Others.size();
      while (Failing - Passes > 1) {
        const size_t Middle = (Passes + Failing) / 2;
        (failsWith(Guilty, std::span(Others).first(Middle)) ? Failing : Passes) = Middle;
      }
      if (Others.empty())
        giveUp("the failure does not repeat: the command must fail reliably");
      Guilty.push_back(Others[Passes]);
      Others.resize(Passes);
    } while (!failsWith(Guilty, {}));
    for (int Round = 0; Round < Confirmations; ++Round)
      if (failsWith({}, {}) || !failsWith(Guilty, {}))
        giveUp("the failure comes and goes: the command must fail reliably, so let it repeat its "
               "test; the search had led to the " +
               kindOf(Guilty[0]) + " at " + locationOf(Guilty[0]));
    return Guilty;
  }

private:
  /// What the last run with every transformation compiled.
  [[nodiscard]] Suspects seen() const {
    std::ifstream Log(Folder.path() + "/seen");
    std::set<std::string> Seen;
    for (std::string Line; std::getline(Log, Line);)
      Seen.insert(Line);
    return {Seen.begin(), Seen.end()};
  }

  /// Results make no sense either if the command tests a stale program, so that is ruled out first.
  [[noreturn]] void giveUp(const std::string &Why) {
    const Suspects First = seen();
    failsWithAll();
    if (!std::ranges::includes(seen(), First))
      throw std::runtime_error("the command did not compile the same files again; it must rebuild "
                               "everything each time, as `make -B` does, from the same paths");
    throw std::runtime_error(Why);
  }

  bool failsWithAll() {
    std::filesystem::remove(Folder.path() + "/allowed");
    std::filesystem::remove(Folder.path() + "/seen");
    return fails("every transformation");
  }

  bool failsWith(const Suspects &Guilty, std::span<const std::string> Others) {
    writeFile(Folder.path() + "/allowed", joined(Guilty, "\n") + "\n" + joined(Others, "\n"));
    return fails(counted(Guilty.size() + Others.size(), "transformation"));
  }

  bool fails(const std::string &With) {
    // Each run reads the same input, if that is a file.
    if (InputStart >= 0)
      lseek(STDIN_FILENO, InputStart, SEEK_SET);
    const int Status =
        runAttached(Command, {{"WEFT_BISECT", Folder.path()}, {"CCACHE_DISABLE", "1"}});
    SignalRelay::throwIfCaught();
    notify("with " + With + (Status == 0 ? ": passes" : ": fails"));
    return Status != 0;
  }

  const std::vector<std::string> &Command;
  const off_t InputStart = lseek(STDIN_FILENO, 0, SEEK_CUR);
  const SignalRelay Relay;
  const TemporaryFolder Folder;
};

void bisect(const std::vector<std::string> &Command, const std::string &JsonPath) {
  const Suspects Guilty = Bisection(Command).run();
  std::puts(Guilty.size() == 1 ? "The command fails when Weft transforms"
                               : "The command fails when Weft transforms all of");
  Json List = Json::array();
  for (const std::string &Each : Guilty) {
    const std::string Kind = kindOf(Each), Location = locationOf(Each);
    std::printf("  the %s at %s\n", Kind.c_str(), Location.c_str());
    List.push_back({{"kind", Kind}, {"location", Location}});
  }
  std::puts("`#pragma clang loop vectorize(disable)` keeps Weft from a loop, and --weft-off from a "
            "file.");
  if (!JsonPath.empty())
    writeJson(JsonPath, {{"format", "weft-bisection"}, {"version", 1}, {"culprits", List}});
}

} // namespace

void addBisect(CLI::App &Weft, const std::vector<std::string> &Program) {
  const auto JsonPath = std::make_shared<std::string>();
  CLI::App &Command =
      *Weft.add_subcommand("bisect", "Find the transformed loop that makes a test fail");
  addJsonOption(Command, *JsonPath);
  Command.footer(
      "After the options come `--` and a command that rebuilds the program and tests it, "
      "as in: sh -c 'make -B && make check'");
  Command.allow_extras();
  Command.callback([JsonPath, Program, &Command] {
    requireProgram(Command, Program);
    bisect(Program, *JsonPath);
  });
}

} // namespace weft::tool
