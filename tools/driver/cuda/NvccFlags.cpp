#include "NvccFlags.h"

#include "Error.h"
#include "ResponseFile.h"

#include <utility>

namespace weft::driver::cuda {

namespace {

enum class Effect : uint8_t {
  Ignore,
  Refuse,
  /// `Option::Clang` takes its place, joined to each element of the value if there is one.
  Rename,
  /// `Option::Clang` takes its place, followed by the value.
  RenameSeparate,
  HostFlags,
  PtxasFlags,
  OptionsFile,
  Architecture,
  Relocatable,
  DeviceCompile,
  DeviceLink,
  Translate,
  Archive,
  DebugDevice,
  FastMath,
  Fuse,
  DefaultStream,
  OutputFolder,
};

enum Trait : uint8_t {
  /// As `-flag value` or `-flag=value`.
  Valued = 1,
  /// Clang accepts one of its spellings too, so it does not show that the command is about CUDA.
  Shared = 2,
};

struct Option {
  std::string_view Short, Long;
  unsigned Traits;
  Effect Does;
  std::string_view Clang = {}; // NOLINT(readability-redundant-member-init)
};

using enum Effect;

// NOLINTNEXTLINE(modernize-avoid-c-arrays)
constexpr Option Options[] = {
    {"-arch", "--gpu-architecture", Valued, Architecture},
    {"-code", "--gpu-code", Valued, Architecture},
    {"-gencode", "--generate-code", Valued, Architecture},
    {"--cuda-gpu-arch", "--offload-arch", Valued | Shared, Architecture},
    {"-Xcompiler", "--compiler-options", Valued, HostFlags},
    {"-Xptxas", "--ptxas-options", Valued, PtxasFlags},
    {"-Xlinker", "--linker-options", Valued | Shared, Rename, "-Xlinker"},
    {"-optf", "--options-file", Valued | Shared, OptionsFile},
    {"-rdc", "--relocatable-device-code", Valued, Relocatable},
    {"-fgpu-rdc", "-fcuda-rdc", Shared, Relocatable},
    {"-dc", "--device-c", Shared, DeviceCompile},
    {"-dw", "--device-w", Shared, Rename, "-c"},
    {"-dlink", "--device-link", 0, DeviceLink},
    {"-cuda", "--cuda", 0, Translate},
    {"-lib", "--lib", Shared, Archive},
    {"-G", "--device-debug", Shared, DebugDevice},
    {"-use_fast_math", "--use_fast_math", 0, FastMath},
    {"-fmad", "--fmad", Valued, Fuse},
    {"-default-stream", "--default-stream", Valued, DefaultStream},
    {"-odir", "--output-directory", Valued | Shared, OutputFolder},

    {"", "--output-file", Valued, RenameSeparate, "-o"},
    {"", "--x", Valued, RenameSeparate, "-x"},
    {"-isystem", "--system-include", Valued | Shared, Rename, "-isystem"},
    {"-include", "--pre-include", Valued | Shared, Rename, "-include"},
    {"-I", "--include-path", Valued | Shared, Rename, "-I"},
    {"-L", "--library-path", Valued | Shared, Rename, "-L"},
    {"-l", "--library", Valued | Shared, Rename, "-l"},
    {"", "--define-macro", Valued | Shared, Rename, "-D"},
    {"", "--undefine-macro", Valued | Shared, Rename, "-U"},
    {"-std", "--std", Valued | Shared, Rename, "-std="},
    {"", "--optimize", Valued | Shared, Rename, "-O"},
    {"", "--machine", Valued, Rename, "-m"},
    {"", "--m64", 0, Rename, "-m64"},
    {"", "--debug", Shared, Rename, "-g"},
    {"", "--profile", Shared, Rename, "-pg"},
    {"", "--disable-warnings", 0, Rename, "-w"},
    {"-dryrun", "--dryrun", Shared, Rename, "-###"},
    {"", "--generate-dependencies", 0, Rename, "-M"},
    {"", "--generate-nonsystem-dependencies", 0, Rename, "-MM"},
    {"", "--generate-dependencies-with-compile", 0, Rename, "-MD"},
    {"", "--generate-nonsystem-dependencies-with-compile", 0, Rename, "-MMD"},
    {"", "--generate-dependency-targets", 0, Rename, "-MP"},
    {"", "--dependency-output", Valued, RenameSeparate, "-MF"},
    {"", "--dependency-target-name", Valued, RenameSeparate, "-MT"},
    {"-V", "", Shared, Rename, "--version"},
    {"-h", "", Shared, Rename, "--help"},

    {"-ccbin", "--compiler-bindir", Valued, Ignore},
    {"-cudart", "--cudart", Valued, Ignore},
    {"-cudadevrt", "--cudadevrt", Valued, Ignore},
    {"-ftz", "--ftz", Valued, Ignore},
    {"-prec-div", "--prec-div", Valued, Ignore},
    {"-prec-sqrt", "--prec-sqrt", Valued, Ignore},
    {"-maxrregcount", "--maxrregcount", Valued, Ignore},
    {"-t", "--threads", Valued | Shared, Ignore},
    {"-split-compile", "--split-compile", Valued, Ignore},
    {"-dopt", "--dopt", Valued, Ignore},
    {"-keep-dir", "--keep-dir", Valued, Ignore},
    {"-diag-suppress", "--diag-suppress", Valued, Ignore},
    {"-diag-warn", "--diag-warn", Valued, Ignore},
    {"-diag-error", "--diag-error", Valued, Ignore},
    {"-compress-mode", "--compress-mode", Valued, Ignore},
    {"-static-global-template-stub", "--static-global-template-stub", Valued, Ignore},
    {"-Xcudafe", "", Valued, Ignore},
    {"-Xcicc", "", Valued, Ignore},
    {"-Xfatbin", "--fatbin-options", Valued, Ignore},
    {"-Xnvlink", "--nvlink-options", Valued, Ignore},
    {"-Xarchive", "--archive-options", Valued, Ignore},
    {"-Xopencc", "--opencc-options", Valued, Ignore},
    {"-nohdmoveforward", "--no-host-device-move-forward", 0, Ignore},
    {"-nohdinitlist", "--no-host-device-initializer-list", 0, Ignore},
    {"-keep", "--keep", 0, Ignore},
    {"-link", "--link", Shared, Ignore},
    {"-lineinfo", "--generate-line-info", Shared, Ignore},
    {"-src-in-ptx", "--source-in-ptx", 0, Ignore},
    {"-res-usage", "--resource-usage", 0, Ignore},
    {"-restrict", "--restrict", 0, Ignore},
    {"-dlto", "--dlink-time-opt", Shared, Ignore},
    {"-err-no", "--display-error-number", Shared, Ignore},
    {"-extended-lambda", "--extended-lambda", 0, Ignore},
    {"-expt-extended-lambda", "--expt-extended-lambda", 0, Ignore},
    {"-expt-relaxed-constexpr", "--expt-relaxed-constexpr", 0, Ignore},
    {"-extra-device-vectorization", "--extra-device-vectorization", 0, Ignore},
    {"-allow-unsupported-compiler", "--allow-unsupported-compiler", 0, Ignore},
    {"-forward-unknown-to-host-compiler", "--forward-unknown-to-host-compiler", 0, Ignore},
    {"-forward-unknown-to-host-linker", "--forward-unknown-to-host-linker", 0, Ignore},
    {"-forward-unknown-opts", "--forward-unknown-opts", 0, Ignore},
    {"-Wno-deprecated-gpu-targets", "--Wno-deprecated-gpu-targets", Shared, Ignore},
    {"-Wext-lambda-captures-this", "--Wext-lambda-captures-this", Shared, Ignore},

    {"-ptx", "--ptx", 0, Refuse},
    {"-cubin", "--cubin", 0, Refuse},
    {"-fatbin", "--fatbin", 0, Refuse},
    {"-optix-ir", "--optix-ir", Shared, Refuse},
    {"-m32", "", Shared, Refuse},
    {"-arch-ls", "--list-gpu-arch", 0, Refuse},
    {"-code-ls", "--list-gpu-code", 0, Refuse},
    {"-run", "--run", 0, Refuse},
};

struct Match {
  const Option *Found = nullptr;
  std::string Name, Value;
  /// How many words it takes, which may be more than there are.
  size_t Length = 1;
};

} // namespace

static Match match(std::span<const std::string> Line) {
  std::string Word = Line.front();
  // To Clang, `-O` alone is a whole flag.
  if (Word == "-O" && Line.size() > 1 && isNumber(Line[1]))
    Word = "--optimize";
  if (Word.starts_with("-t") && isNumber(Word.substr(2)))
    Word.insert(2, "=");
  const size_t Equals = Word.find('=');
  const std::string Name = Word.substr(0, Equals);
  for (const Option &O : Options) {
    if (Name.empty() || (Name != O.Short && Name != O.Long))
      continue;
    if (!(O.Traits & Valued))
      return Equals == std::string::npos ? Match{&O, Name, ""} : Match{};
    if (Equals != std::string::npos)
      return {&O, Name, Word.substr(Equals + 1)};
    return {&O, Name, Line.size() > 1 ? Line[1] : "", 2};
  }
  return {};
}

/// Splits at any of \p Separators, unless that is in quotes or follows a backslash.
static Arguments split(std::string_view List, std::string_view Separators) {
  Arguments Elements(1);
  bool Quoted = false;
  for (size_t I = 0; I < List.size(); ++I) {
    if (List[I] == '\\' && I + 1 < List.size())
      Elements.back() += List[++I];
    else if (List[I] == '"')
      Quoted = !Quoted;
    else if (Quoted || Separators.find(List[I]) == std::string_view::npos)
      Elements.back() += List[I];
    else
      Elements.emplace_back();
  }
  std::erase(Elements, "");
  return Elements;
}

/// nvcc hands these to a shell, so spaces separate them too. A comma that no flag follows belongs
/// to a value, as in `-fsanitize=address,undefined`.
static Arguments splitFlags(std::string_view List) {
  if (List.size() > 1 && List.front() == '"' && List.find('"', 1) == List.size() - 1)
    List = List.substr(1, List.size() - 2);
  Arguments Flags;
  for (const std::string &Word : split(List, " \t")) {
    bool IsFirst = true;
    for (const std::string &Part : split(Word, ",")) {
      const bool Continues =
          !std::exchange(IsFirst, false) &&
          (startsWithOneOf(Flags.back() + ",", {"-Wl,", "-Wa,", "-Wp,"}) ||
           (!Part.starts_with('-') && Flags.back().find('=') != std::string::npos));
      if (Continues)
        Flags.back() += "," + Part;
      else
        Flags.push_back(Part);
    }
  }
  return Flags;
}

/// As Request::Architectures has them.
static std::set<std::string> architecturesIn(std::string_view Value) {
  if (isOneOf(Value, {"native", "all", "all-major"}))
    return {std::string(Value)};
  std::set<std::string> Names;
  for (const std::string_view Prefix : {"sm_", "compute_", "lto_"})
    for (size_t At = 0; (At = Value.find(Prefix, At)) != std::string_view::npos;) {
      At += Prefix.size();
      const std::string_view Name =
          Value.substr(At, Value.find_first_not_of("0123456789af", At) - At);
      if (isNumber(Name.substr(0, 1)))
        Names.emplace(Name);
    }
  return Names;
}

static bool namesArchitecture(std::string_view Value) { return !architecturesIn(Value).empty(); }

[[noreturn]] static void rejectValue(const Match &Flag, const std::string &Valid) {
  throw UsageError("invalid value '" + Flag.Value + "' in '" + Flag.Name + "'; valid values are " +
                   Valid);
}

static bool isTrue(const Match &Flag) {
  if (!isOneOf(Flag.Value, {"true", "false", "1", "0"}))
    rejectValue(Flag, "true, false");
  return isOneOf(Flag.Value, {"true", "1"});
}

static Arguments renamed(const Match &Flag) {
  const std::string Clang(Flag.Found->Clang);
  if (!(Flag.Found->Traits & Valued))
    return {Clang};
  Arguments Flags;
  for (const std::string &Element :
       split(Flag.Value, Clang == "-Xlinker" && Flag.Value.starts_with('-') ? ", " : ","))
    append(Flags, takesValue(Clang) ? Arguments{Clang, Element} : Arguments{Clang + Element});
  return Flags;
}

static Arguments readOptionsFiles(const Match &Flag) {
  Arguments Flags;
  for (const std::string &Name : split(Flag.Value, ",")) {
    const std::optional<ResponseFile> File = readResponseFile("@" + Name);
    if (!File)
      throw Error("cannot read the options file " + Name);
    for (const Word &W : File->Words) {
      if (isOneOf(W.Value.substr(0, W.Value.find('=')), {Flag.Found->Short, Flag.Found->Long}))
        throw Error("the options file " + Name + " names another, which is not supported");
      Flags.push_back(W.Value);
    }
  }
  return Flags;
}

static Arguments apply(const Match &Flag, Request &Result) {
  switch (Flag.Found->Does) {
  case Ignore:
    break;
  case Refuse:
    throw Error("nvcc's flag '" + Flag.Name + "' is not supported");
  case Rename:
    return renamed(Flag);
  case RenameSeparate:
    return {std::string(Flag.Found->Clang), Flag.Value};
  case HostFlags:
    return splitFlags(Flag.Value);
  case PtxasFlags:
    append(Result.PtxasFlags, splitFlags(Flag.Value));
    break;
  case OptionsFile:
    readFlags(readOptionsFiles(Flag), Result);
    break;
  case Architecture:
    if (!namesArchitecture(Flag.Value))
      rejectValue(Flag, "sm_NN, compute_NN, native, all, all-major");
    Result.Architectures.merge(architecturesIn(Flag.Value));
    break;
  case Relocatable:
    Result.Relocatable = !(Flag.Found->Traits & Valued) || isTrue(Flag);
    break;
  case DeviceCompile:
    Result.Relocatable = true;
    return {"-c"};
  case DeviceLink:
    Result.Wanted = std::min(Result.Wanted, Goal::DeviceLink);
    break;
  case Translate:
    Result.Wanted = std::min(Result.Wanted, Goal::Translate);
    break;
  case Archive:
    Result.Wanted = std::min(Result.Wanted, Goal::Archive);
    break;
  case DebugDevice:
    Result.DebugsDevice = true;
    break;
  case FastMath:
    Result.FastMath = true;
    break;
  case Fuse:
    Result.FusesMultiplyAdd = isTrue(Flag);
    break;
  case DefaultStream:
    if (Flag.Value == "per-thread")
      return {"-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1"};
    if (!isOneOf(Flag.Value, {"legacy", "null"}))
      rejectValue(Flag, "legacy, null, per-thread");
    break;
  case OutputFolder:
    Result.OutputFolder = Flag.Value;
    break;
  }
  return {};
}

Arguments withEnvironmentFlags(const Arguments &Line) {
  Arguments All = flagsIn("NVCC_PREPEND_FLAGS");
  append(All, Line);
  append(All, flagsIn("NVCC_APPEND_FLAGS"));
  return All;
}

bool startsWithNvccOnlyFlag(std::span<const std::string> Line) {
  const Match Flag = match(Line);
  return Flag.Found && !(Flag.Found->Traits & Shared) &&
         (Flag.Found->Does != Architecture || namesArchitecture(Flag.Value));
}

/// nvcc's `-Werror` takes kinds of warnings, and Clang's does not.
static size_t lengthOfWerror(std::span<const std::string> Line, Arguments &Replacement) {
  const std::string &Word = Line.front();
  const size_t Equals = Word.find('=');
  const bool IsJoined = Equals != std::string::npos;
  if (!isOneOf(Word.substr(0, Equals), {"-Werror", "--Werror"}) || (!IsJoined && Line.size() < 2))
    return 0;
  const std::string Kinds = IsJoined ? Word.substr(Equals + 1) : Line[1];
  if (!startsWithOneOf(Kinds,
                       {"all-warnings", "cross-execution-space-call", "default-stream-launch",
                        "missing-launch-bounds", "ext-lambda-captures-this"}) &&
      (IsJoined || !startsWithOneOf(Kinds, {"reorder", "deprecated-declarations"})))
    return 0;
  if (Kinds.find("all-warnings") != std::string::npos)
    Replacement = {"-Werror"};
  return IsJoined ? 1 : 2;
}

bool takeNvccFlag(std::span<const std::string> &Line, Request &Result, Arguments &Replacement) {
  if (const size_t Length = lengthOfWerror(Line, Replacement)) {
    Line = Line.subspan(Length);
    return true;
  }
  const Match Flag = match(Line);
  if (!Flag.Found)
    return false;
  if (Flag.Length > Line.size())
    throw UsageError("'" + Flag.Name + "' needs a value");
  Line = Line.subspan(Flag.Length);
  Replacement = apply(Flag, Result);
  return true;
}

} // namespace weft::driver::cuda
