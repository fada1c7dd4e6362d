// The command line of `weft corun`.

#include <filesystem>

#include "Actions.h"
#include "Commands.h"
#include "JsonFile.h"
#include "Sweep.h"

namespace weft::tool {
namespace {

using Shared = std::shared_ptr<CorunOptions>;

CLI::App &addRunning(CLI::App &Corun, const Shared &O, const char *Name, const char *Help) {
  CLI::App &Command = *Corun.add_subcommand(Name, Help);
  addJsonOption(Command, O->JsonPath);
  Command.footer("After the options come `--`, a program that uses OpenCL or was built with "
                 "--weft-offload, and its arguments.");
  Command.allow_extras();
  return Command;
}

CLI::Option *addInput(CLI::App &Command, const Shared &O) {
  return Command.add_option("--input", O->Input, "The program's standard input in each run")
      ->check(CLI::ExistingFile);
}

CLI::Option *addFile(CLI::App &Command, const char *Name, std::string &Path, const char *Help) {
  return Command.add_option(Name, Path, Help)->type_name("FILE");
}

void refuseProgram(const CLI::App &Command, const Shared &O, const std::string &Who) {
  if (const std::vector<std::string> Extras = Command.remaining(); !Extras.empty())
    throw CLI::ValidationError("unexpected '" + Extras.front() + "'");
  if (!O->Command.empty())
    throw CLI::ValidationError(Who + " runs no program, so `--` must not follow");
}

void keepApart(const std::vector<std::string> &Inputs, const std::vector<std::string> &Outputs) {
  for (const std::string &In : Inputs)
    for (const std::string &Out : Outputs)
      if (std::error_code Missing; std::filesystem::equivalent(In, Out, Missing))
        throw CLI::ValidationError("'" + Out + "' is an input, and would be overwritten");
}

/// CLI11 would read "050" as an octal number.
std::string makeDecimal(std::string Number) {
  while (Number.size() > 1 && Number.front() == '0')
    Number.erase(0, 1);
  return Number;
}

void addRun(CLI::App &Corun, const Shared &O) {
  CLI::App &Command =
      addRunning(Corun, O, "run", "Run a program with its kernels split, and report each part");
  Command.add_option("--share", O->Share, "Fix the first device's percentage of each launch")
      ->transform(makeDecimal)
      ->check(CLI::Range(0, 100));
  Command.callback([O, &Command] {
    requireProgram(Command, O->Command);
    runAndReport(*O);
  });
}

void addSweep(CLI::App &Corun, const Shared &O) {
  CLI::App &Command = addRunning(Corun, O, "sweep",
                                 "Time a program at shares from 0 to 100%, and class its kernels");
  addOutputOption(Command, "--html", O->Chart, "Write the chart here, not beside the kept sweep");
  CLI::Option *const Plan[] = {
      Command.add_option("--runs", O->Rounds, "Runs at each share, of which the shortest counts")
          ->transform(makeDecimal)
          ->check(CLI::Range(1, Sweep::MaxRounds))
          ->capture_default_str(),
      Command.add_flag("--no-turns", O->SkipsTurns,
                       "Leave out the runs that show what contention costs"),
      addInput(Command, O)};
  CLI::Option *const Resume =
      addFile(Command, "--resume", O->Resumed, "Finish this sweep of the same program");
  CLI::Option *const Show =
      addFile(Command, "--show", O->Saved, "Report on this sweep, and run nothing")
          ->excludes(Resume);
  for (CLI::Option *Each : Plan)
    Each->excludes(Resume, Show);
  Command.callback([O, &Command] {
    keepApart({O->Saved, O->Resumed, O->Input}, {O->Chart});
    keepApart({O->Input}, {O->JsonPath});
    if (O->Saved.empty()) {
      requireProgram(Command, O->Command);
      sweep(*O);
    } else {
      refuseProgram(Command, O, "--show");
      showSweep(*O);
    }
  });
}

void addTrain(CLI::App &Corun, const Shared &O) {
  CLI::App &Command = *Corun.add_subcommand("train", "Learn a decision tree from sweeps");
  Command
      .add_option("sweeps", O->Sweeps, "Sweeps or feature files; by default, this host's sweeps")
      ->type_name("FILE");
  addOutputOption(Command, "-o,--output", O->Model, "Write the model here, not as the default one");
  addJsonOption(Command, O->JsonPath);
  Command.callback([O, &Command] {
    refuseProgram(Command, O, "train");
    keepApart(O->Sweeps, {O->Model, O->JsonPath});
    train(*O);
  });
}

void addPredict(CLI::App &Corun, const Shared &O) {
  CLI::App &Command = addRunning(Corun, O, "predict",
                                 "Give each kernel's class and share from one run on each device");
  addFile(Command, "--model", O->Model, "Use this model, not WEFT_MODEL's or the default one");
  addFile(Command, "--from", O->Saved, "Take the features from a sweep or a feature file")
      ->excludes(addInput(Command, O));
  Command.callback([O, &Command] {
    if (O->Saved.empty())
      requireProgram(Command, O->Command);
    else
      refuseProgram(Command, O, "--from");
    keepApart({O->Saved, O->Model, O->Input}, {O->JsonPath});
    predict(*O);
  });
}

} // namespace

void addCorun(CLI::App &Weft, const std::vector<std::string> &Program) {
  const auto O = std::make_shared<CorunOptions>();
  O->Command = Program;
  CLI::App &Corun = *Weft.add_subcommand("corun", "Run kernels on a CPU and a GPU together");
  Corun.require_subcommand(0, 1);
  for (const auto Add : {addRun, addSweep, addTrain, addPredict})
    Add(Corun, O);
  Corun.callback([&Corun] {
    if (Corun.get_subcommands().empty())
      throw CLI::ValidationError("`weft corun` needs one of run, sweep, train and predict");
  });
}

} // namespace weft::tool
