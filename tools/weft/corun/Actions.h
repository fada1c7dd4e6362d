// The subcommands of `weft corun`, apart from the parsing of their options.

#pragma once

#include <optional>
#include <string>
#include <vector>

namespace weft::tool {

/// A path that is empty was not given.
struct CorunOptions {
  std::vector<std::string> Command;
  std::string Input = "/dev/null", JsonPath;

  /// For `run`.
  std::optional<int> Share;

  /// For `sweep`.
  int Rounds = 3;
  bool SkipsTurns = false;
  std::string Chart, Resumed;

  /// What `sweep` shows or `predict` reads in place of running a program.
  std::string Saved;
  /// What `train` learns from.
  std::vector<std::string> Sweeps;
  /// What `train` writes and `predict` reads.
  std::string Model;
};

/// Throws the program's Ending.
[[noreturn]] void runAndReport(const CorunOptions &O);
void sweep(const CorunOptions &O);
void showSweep(const CorunOptions &O);
void train(const CorunOptions &O);
void predict(const CorunOptions &O);

} // namespace weft::tool
