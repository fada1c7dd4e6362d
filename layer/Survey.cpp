// Each driver defines macros of its own, and a source may test them. Clang is given the version and
// the extensions of the program's device, but cannot know the rest. So it reports how it found each
// macro that the source tests, and a driver that finds one otherwise builds a kernel that names it.
// An `#error` would do as well, but some drivers would tell the program's user of that.

#include "Survey.h"

#include <fstream>
#include <sstream>

#include "Compiler.h"
#include "device/Cache.h"

namespace weft::layer {
namespace {

constexpr const char *GuardMark = "weft_differs_in_";

std::vector<std::string> optionsFor(const Source &Program, cl_device_id Device) {
  std::string Extensions = "-cl-ext=-all";
  std::istringstream Names(textOf(Below.clGetDeviceInfo, Device, CL_DEVICE_EXTENSIONS));
  for (std::string Name; Names >> Name;)
    Extensions += ",+" + Name;
  for (const cl_name_version &Feature :
       arrayOf<cl_name_version>(Below.clGetDeviceInfo, Device, CL_DEVICE_OPENCL_C_FEATURES))
    Extensions += std::string(",+") + Feature.name;
  // As in "OpenCL 3.0 ...".
  const std::string Version = textOf(Below.clGetDeviceInfo, Device, CL_DEVICE_VERSION);
  std::vector<std::string> Options{"-Xclang", Extensions, "-cl-std=CL1.2"};
  if (Version.size() >= 10)
    Options.push_back(std::string("-D__OPENCL_VERSION__=") + Version[7] + Version[9] + "0");
  if (numberOf<cl_bool>(Below.clGetDeviceInfo, Device, CL_DEVICE_IMAGE_SUPPORT))
    Options.emplace_back("-D__IMAGE_SUPPORT__=1");
  for (const std::string &Option : Program.options(/*WithVendors=*/false))
    if (Option != "-cl-opt-disable")
      Options.push_back(Option);
  return Options;
}

std::vector<std::string> includesOf(const Source &Program, std::vector<std::string> Options) {
  if (Program.Text.find("include") == std::string::npos)
    return {};
  Options.emplace_back("-MM");
  // A rule for `make`, in which a backslash protects a space or ends a line.
  std::istringstream Rule(runCompiler(Options, Program.Text));
  std::vector<std::string> Files;
  for (std::string Word, More; Rule >> Word;) {
    while (Word.size() > 1 && Word.ends_with('\\') && Rule >> More)
      Word.replace(Word.size() - 1, 1, " " + More);
    if (Word != "\\" && Word != "-" && Word != "<stdin>" && !Word.ends_with(':'))
      Files.push_back(std::filesystem::path("/") / Word);
  }
  return Files;
}

/// Only compilers define such names, and only their values can differ between devices.
bool isReserved(const std::string &Macro) { return Macro.starts_with("__"); }

std::string probesFor(const std::set<std::string> &Macros) {
  std::string Text;
  for (const std::string &Name : Macros)
    Text += "#ifdef " + Name + "\n__constant long weft_macro_" + Name + " = " +
            (isReserved(Name) ? Name : "") + " + 0;\n#endif\n";
  return Text;
}

std::string guardFor(const std::string &Macro, const std::string *Value) {
  const std::string Differs = !Value ? "defined(" + Macro + ")"
                              : isReserved(Macro)
                                  ? "!defined(" + Macro + ") || " + Macro + " + 0 != " + *Value
                                  : "!defined(" + Macro + ")";
  return "#if " + Differs + "\n__kernel void " + GuardMark + Macro + "(void) {}\n#endif\n";
}

void readFact(const std::string &Key, std::istream &Rest, KernelFacts &Facts) {
  Facts.UsesGroups |= Key == "groups";
  Facts.UsesLocalMemory |= Key == "local";
  if (Key == "whole")
    std::getline(Rest >> std::ws, Facts.WhyWhole);
  if (unsigned Parameter = 0, Grain = 1;
      (Key == "read" || Key == "write") && Rest >> Parameter >> Grain)
    Facts.Accesses.push_back({Parameter, Key == "write", Grain, Formula(Rest)});
}

Survey parse(const std::string &Report, const std::set<std::string> &Macros) {
  Survey Result;
  std::map<std::string, std::string> Values;
  KernelFacts *Current = nullptr;
  std::istringstream Lines(Report);
  for (std::string Line, Key, Name; std::getline(Lines, Line);) {
    std::istringstream Words(Line);
    Words >> Key;
    if (Key == "macro" && Words >> Name)
      Words >> Values[Name];
    else if (Key == "kernel" && Words >> Name)
      Words >> (Current = &Result.Kernels[Name])->Kinds;
    else if (Current)
      readFact(Key, Words, *Current);
  }
  for (const std::string &Macro : Macros)
    Result.Guard += guardFor(Macro, Values.contains(Macro) ? &Values[Macro] : nullptr);
  return Result;
}

} // namespace

bool KernelFacts::mayWrite(unsigned Parameter) const {
  return !WhyWhole.empty() || std::ranges::any_of(Accesses, [&](const Access &Each) {
    return Each.Writes && Each.Parameter == Parameter;
  });
}

void requireGuardHeld(const std::string &KernelNames) {
  size_t Start = KernelNames.find(GuardMark);
  if (Start == std::string::npos)
    return;
  Start += std::string_view(GuardMark).size();
  throw DeviceError("its code depends on the driver through the macro " +
                    KernelNames.substr(Start, KernelNames.find(';', Start) - Start));
}

Survey surveyOf(const Source &Program, cl_device_id Device) {
  std::vector<std::string> Options = optionsFor(Program, Device);
  const std::vector<std::string> Includes = includesOf(Program, Options);
  std::ostringstream All;
  All << Program.Text;
  for (const std::string &File : Includes)
    All << '\n' << std::string(std::istreambuf_iterator<char>(std::ifstream(File).rdbuf()), {});
  std::string Line;
  for (const std::string &Option : Options)
    Line += Option + '\n';
  // A macro from the program's options may stand for one of the driver's.
  for (const std::string &Option : Program.options(/*WithVendors=*/false))
    if (Option.starts_with("-D"))
      All << "\n#define " << Option.substr(2);
  const std::set<std::string> Macros = testedMacros(All.str());

  const CachedKernel Cached("survey " + compilerIdentity(), Line, All.str());
  std::optional<std::string> Report = Cached.load();
  if (!Report) {
    Options.insert(Options.end(), {"-O2", "-fno-unroll-loops", "-emit-llvm", "-c", "-o",
                                   "/dev/null", "-mllvm", "-weft-survey"});
    Report = runCompiler(Options, probesFor(Macros) + "#line 1\n" + Program.Text);
    if (!Report->ends_with("end\n"))
      throw DeviceError("Clang ended before it had looked at all kernels");
    Program.requireUnchanged(Includes);
    Cached.store(*Report);
  }
  Program.requireUnchanged(Includes);
  Survey Result = parse(*Report, Macros);
  Result.Includes = Includes;
  return Result;
}

} // namespace weft::layer
