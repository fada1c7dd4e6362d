// Runs the user's program and takes its time.

#pragma once

#include <map>
#include <string>
#include <vector>

namespace weft::tool {

/// Removed when it goes out of scope.
class TemporaryFile {
public:
  TemporaryFile();
  TemporaryFile(const TemporaryFile &) = delete;
  TemporaryFile &operator=(const TemporaryFile &) = delete;
  ~TemporaryFile();

  [[nodiscard]] const std::string &path() const { return Path; }

private:
  std::string Path;
};

/// Changes to the environment; an empty value removes the variable.
using Variables = std::map<std::string, std::string>;

struct Outcome {
  double Seconds, CpuSeconds;
  /// Of the standard output.
  size_t OutputHash;
};

/// Runs `Command`, looked up in PATH, with the file `Input` as its standard input. Throws if it
/// cannot be started or does not exit with 0, with the end of its standard error in the message.
Outcome runProgram(const std::vector<std::string> &Command, const Variables &Changes,
                   const std::string &Input);

} // namespace weft::tool
