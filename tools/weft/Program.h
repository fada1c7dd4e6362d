// Runs the user's program and takes its time.

#pragma once

#include <map>
#include <string>
#include <vector>

namespace weft::tool {

/// Changes to the environment; an empty value removes the variable.
using Variables = std::map<std::string, std::string>;

struct Outcome {
  double Seconds = 0, CpuSeconds = 0;
  /// Of the standard output.
  size_t OutputHash = 0;
  /// The end of the standard error.
  std::string Messages = "";
};

/// Runs `Command`, looked up in PATH, with the file `Input` as its standard input. Throws if it
/// cannot be started or does not exit with 0, with the end of its standard error in the message.
/// Throws an Ending if a SignalRelay has caught a signal.
Outcome runProgram(const std::vector<std::string> &Command, const Variables &Changes,
                   const std::string &Input);

/// Runs `Command` on this process's own streams, and returns its status as `wait` gives it.
int runAttached(const std::vector<std::string> &Command, const Variables &Changes);

/// Turns this process into `Command`, looked up in PATH. Throws if it cannot be started.
[[noreturn]] void becomeProgram(std::vector<std::string> Command);

/// As one would type it to a shell.
std::string shellText(const std::vector<std::string> &Command);

} // namespace weft::tool
