// `weft corun run`. It is to look like the program itself, but for a report on standard error.

#include <sys/wait.h>

#include <nlohmann/json.hpp>

#include "Actions.h"
#include "Signals.h"
#include "Text.h"
#include "Watch.h"

namespace weft::tool {
namespace {

constexpr int ReportVersion = 1;

std::string describe(const KernelProfile &Kernel) {
  std::string Text = Kernel.Name + ": " + counted(Kernel.Launches, "launch", "es") + ", " +
                     std::to_string(Kernel.SplitLaunches) + " split, " + duration(Kernel.Seconds) +
                     "\n";
  for (size_t At = 0; At < Kernel.Parts.size(); ++At) {
    const PartProfile &Part = Kernel.Parts[At];
    Text += printed("  %-9s %4s of the work-items, %10s, %.1f MB moved\n", Part.Id.c_str(),
                    percent(Kernel.partOf(At)).c_str(), duration(Part.Seconds).c_str(),
                    static_cast<double>(Part.BytesMoved) / 1e6);
  }
  for (const auto &[Reason, Count] : Kernel.WhyWhole)
    Text += "  " + counted(Count, "launch", "es") + " ran whole: " + Reason + "\n";
  return Text;
}

void print(const Watch::Findings &Found) {
  if (!Found.Launched.Kernels.empty())
    notify("launches on " + joined(Found.Launched.devices(), " and "));
  for (const KernelProfile *Kernel : Found.Launched.longestFirst())
    std::fputs(describe(*Kernel).c_str(), stderr);
  if (!Found.Gap.empty())
    notify(Found.Gap);
}

} // namespace

void runAndReport(const CorunOptions &O) {
  const SignalRelay Relay;
  const Watch Watching;
  const int Status = runAttached(O.Command, Watching.variables(O.Share));
  // A reader of the messages that has gone must not change how this ends.
  std::signal(SIGPIPE, SIG_IGN);
  Watch::Findings Found;
  try {
    Found = Watching.collect(O.Command.front());
  } catch (const std::runtime_error &Error) {
    Found.Gap = Error.what();
  }
  print(Found);
  writeJson(O.JsonPath, {{"format", "weft-run"},
                         {"version", ReportVersion},
                         {"command", O.Command},
                         {"share", O.Share ? Json(*O.Share) : Json()},
                         {"status", WIFEXITED(Status) ? Json(WEXITSTATUS(Status)) : Json()},
                         {"signal", WIFSIGNALED(Status) ? Json(WTERMSIG(Status)) : Json()},
                         {"problem", Found.Gap.empty() ? Json() : Json(Found.Gap)},
                         {"kernels", Found.Launched.toJson()}});
  throw Ending{Status};
}

} // namespace weft::tool
