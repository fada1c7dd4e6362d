// Each source is compiled by itself, in its own language, and one more job links the results.

#include "Build.h"

#include "Chevrons.h"
#include "Error.h"
#include "Files.h"
#include "GccHabits.h"
#include "LookAlike.h"
#include "Target.h"
#include "Toolchain.h"

#include <unistd.h>

namespace fs = std::filesystem;

namespace weft::driver::cuda {

Arguments Unit::line() const {
  Arguments Line;
  for (const Arguments &Flag : Flags)
    append(Line, Flag);
  append(Line, Step);
  append(Line, Dependencies);
  if (!Dependencies.empty())
    append(Line, {"-MF", DependencyFile});
  if (!Output.empty())
    append(Line, {"-o", Output});
  return Line;
}

/// What nvcc and the GCC behind it let pass, and Clang does not.
static Arguments leniency(const Item &Source) {
  if (Source.Language == "c")
    return leniencyForOldC();
  return {"-fno-strict-return", "-Wno-c++11-narrowing", "-Wno-register",
          "-Wno-reserved-user-defined-literal"};
}

/// Whether \p Flag puts the headers of a toolkit other than \p Toolkit before those of \p Toolkit.
static bool namesOtherToolkit(const std::string &Flag, const fs::path &Toolkit) {
  std::error_code Ignored;
  return Flag.starts_with("-I") &&
         fs::exists(fs::path(Flag.substr(2)) / "crt/host_config.h", Ignored) &&
         !fs::equivalent(Flag.substr(2), Toolkit / "include", Ignored);
}

static std::vector<Arguments> flagsFor(const Item &Source, const Request &Asked,
                                       const fs::path &Toolkit) {
  std::vector<Arguments> Flags = {leniency(Source), {"-isystem", Toolkit / "include"}};
  for (const Item &I : Asked.Items) {
    const std::string &Flag = I.Text[0];
    const bool IsOtherStandard = Flag.starts_with("-std=") &&
                                 (Flag.find("++") == std::string::npos) != (Source.Language == "c");
    if (I.Is != Item::Flag || IsOtherStandard)
      continue;
    Flags.push_back(namesOtherToolkit(Flag, Toolkit) ? Arguments{"-idirafter", Flag.substr(2)}
                                                     : I.Text);
  }
  return Flags;
}

static std::string outputOr(const Request &Asked, const fs::path &Default) {
  return Asked.Output.empty() ? (Asked.OutputFolder / Default).string() : Asked.Output;
}

static std::string translationOf(const Item &Source, const Request &Asked) {
  return outputOr(Asked, fs::path(Source.Text[0]).filename() += ".cpp.ii");
}

/// A C++ source that holds nothing but \p Assembly.
static std::string asCxx(const std::string &Assembly) {
  std::string Text = R"(asm(".pushsection .text\n)";
  for (const char Letter : Assembly) {
    if (Letter == '"' || Letter == '\\' || Letter == '?')
      Text += '\\';
    Text += Letter == '\n' ? "\\n\"\n\"" : std::string(1, Letter);
  }
  return Text + ".popsection\");\n";
}

static Unit unitFor(const Item &Source, Jobs &Run, const Target &For) {
  const Request &Asked = Run.Asked;
  const std::string Stem = fs::path(Source.Text[0]).stem();
  const bool EmitsIr = Asked.hasFlag({"-emit-llvm"});
  Unit Work;
  Work.Source = Source.Text[0];
  Work.Flags = flagsFor(Source, Asked, For.toolkit());
  if (Source.Language == "cuda")
    if (Arguments Copies = mendChevrons(Work.Source, Run); !Copies.empty())
      Work.Flags.push_back(std::move(Copies));
  // What a rule for make is named after.
  std::string Product = Stem + ".o";
  switch (Asked.Wanted) {
  case Goal::Dependencies:
    Work.DependencyFile = Asked.Output.empty() ? "-" : Asked.Output;
    break;
  case Goal::Preprocess:
    Work.Step = {"-E"};
    Work.Output = Asked.Output.empty() ? "-" : Asked.Output;
    break;
  case Goal::Check:
    Work.Step = {"-fsyntax-only"};
    break;
  case Goal::Assemble:
    Work.Step = {"-S"};
    Work.Output = Product = outputOr(Asked, Stem + (EmitsIr ? ".ll" : ".s"));
    break;
  case Goal::Translate:
    // The text has to suit the GNU assembler too.
    Work.Step = {"-S", "-fno-integrated-as", "-fno-addrsig", "-fno-lto", "-g0"};
    Work.Output = Run.temporary(Stem + ".s");
    Product = translationOf(Source, Asked);
    break;
  case Goal::Compile:
    Work.Step = {"-c"};
    Work.Output = Product = outputOr(Asked, Stem + (EmitsIr ? ".bc" : ".o"));
    break;
  default:
    Work.Step = {"-c"};
    Work.Output = Run.temporary(Stem + ".o");
    Product = outputOr(Asked, Product);
    // Coverage notes and split debug information would be removed with the object.
    if (Asked.hasFlag(
            {"--coverage", "-coverage", "-ftest-coverage", "-fprofile-arcs", "-gsplit-dwarf"}))
      Work.Step.insert(Work.Step.end(), {"-dumpdir", outputOr(Asked, "a") + "-"});
    if (Asked.hasFlag({"-fsave-optimization-record"}) &&
        !Asked.hasFlag({"-foptimization-record-file"}))
      Work.Flags.push_back({"-foptimization-record-file=" + Stem + ".opt.yaml"});
  }
  if (Asked.DependencyFlag.empty())
    return Work;
  Work.Dependencies =
      Asked.DependencyTargets.empty() ? Arguments{"-MQ", Product} : Asked.DependencyTargets;
  Work.Dependencies.push_back(Asked.DependencyFlag);
  if (!Asked.DependencyFile.empty())
    Work.DependencyFile = Asked.DependencyFile;
  else if (Work.DependencyFile.empty())
    Work.DependencyFile = fs::path(Product).replace_extension(".d");
  return Work;
}

/// Returns the file that it made.
static std::string compile(const Item &Source, Jobs &Run, Target &For) {
  const Unit Work = unitFor(Source, Run, For);
  if (Source.Language == "cuda")
    For.compile(Work);
  else if (Source.Language.empty())
    Run.runWithPlugin(Work.line(), {Work.Source});
  else
    Run.runWithPlugin(Work.line(), {"-x", Source.Language, Work.Source}, Source.Language != "c");
  if (Run.Asked.Wanted == Goal::Translate && !Run.Asked.hasFlag({"-###"}))
    writeFile(translationOf(Source, Run.Asked), asCxx(contentsOf(Work.Output)));
  return Work.Output;
}

static void archive(const std::string &Library, const Arguments &Objects) {
  for (const fs::path &Program : onPath("ar")) {
    if (access(Program.c_str(), X_OK) != 0)
      continue;
    Arguments Line = {Program, "qcs", Library};
    append(Line, Objects);
    fs::remove(Library);
    Jobs::run(Line);
    return;
  }
  throw Error("-lib needs the program ar, which is not on PATH");
}

static void runJobs(Jobs &Run, Target &For) {
  const Request &Asked = Run.Asked;
  Arguments Line, Objects;
  for (const Item &I : Asked.Items) {
    append(Line, I.Is == Item::Source ? Arguments{compile(I, Run, For)} : I.Text);
    if (I.Is != Item::Flag)
      Objects.push_back(Line.back());
  }
  if (Asked.Wanted == Goal::Archive) {
    if (!Asked.hasFlag({"-###"}))
      archive(outputOr(Asked, "a.a"), Objects);
  } else if (Asked.Wanted == Goal::DeviceLink) {
    // Device code is linked with the rest, so this step only has to leave an object.
    Run.runWithoutPlugin({"-c", "-w", "-o", outputOr(Asked, "a_dlink.o")},
                         {"-x", "c", "/dev/null"});
  } else if (Asked.Wanted == Goal::Link) {
    if (std::ranges::find(Line, "-r") == Line.end())
      For.completeLink(Line);
    if (Asked.Verbose)
      describeLink(Run.Driver, For.toolkit(), Objects);
    Run.runWithPlugin(Line, {"-o", outputOr(Asked, "a.out")});
  }
}

int build(const Request &Asked, const fs::path &Driver) {
  if (Asked.WantsVersion || Asked.WantsHelp) {
    describeSelf(Asked.WantsHelp);
    return 0;
  }
  Jobs Run(Asked, Driver);
  const std::unique_ptr<Target> For = Asked.Weft.Cuda == "gpu" ? gpuTarget(Run) : cpuTarget(Run);
  if (Asked.Verbose)
    describeToolkit(For->toolkit());

  const auto Sources = std::ranges::count(Asked.Items, Item::Source, &Item::Is);
  const bool Links = Asked.Wanted > Goal::Compile;
  if (Sources == 0 && !(Links && std::ranges::count(Asked.Items, Item::LinkInput, &Item::Is) > 0))
    throw Error("no input files");
  if (Sources > 1 && !Links && !Asked.Output.empty())
    throw Error("cannot specify -o when generating multiple output files");
  try {
    runJobs(Run, *For);
  } catch (const JobFailure &Failure) {
    return Failure.Status;
  }
  return 0;
}

} // namespace weft::driver::cuda
