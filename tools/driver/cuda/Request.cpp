#include "Request.h"

#include "Error.h"
#include "GccHabits.h"
#include "LinkInputs.h"
#include "NvccFlags.h"

#include <filesystem>

namespace fs = std::filesystem;

namespace weft::driver::cuda {

using Rest = std::span<const std::string>;

bool Request::hasFlag(Words Starts) const {
  return std::ranges::any_of(Items, [&](const Item &I) {
    return I.Is == Item::Flag && startsWithOneOf(I.Text.front(), Starts);
  });
}

static bool isInput(std::string_view Word) { return Word == "-" || !Word.starts_with('-'); }

/// How many words Clang's flag or input at the start of \p Line takes.
static size_t lengthOf(Rest Line) {
  return takesValue(Line[0]) || isOneOf(Line[0], {"-x", "-z", "-u", "-e", "-T", "--sysroot"}) ? 2
                                                                                              : 1;
}

static void addInput(const std::string &Name, Request &Result) {
  const std::string Suffix = fs::path(Name).extension();
  std::string Language = Result.Language;
  // nvcc's -x leaves objects and libraries alone.
  if (isOneOf(Suffix, {".o", ".obj", ".a", ".so"}) ||
      (fs::path(Name).filename().string().find(".so.") != std::string::npos &&
       Suffix.find_first_not_of(".0123456789") == std::string::npos))
    Language.clear();
  else if (Language.empty() && isOneOf(Suffix, {".cu", ".c"}))
    Language = Suffix == ".c" ? "c" : "cuda";
  const bool IsSource = !Language.empty() || hasSourceSuffix(Name);
  Result.Items.push_back({IsSource ? Item::Source : Item::LinkInput, {Name}, Language});
}

static std::optional<Goal> goalOf(std::string_view Flag) {
  if (isOneOf(Flag, {"-M", "-MM"}))
    return Goal::Dependencies;
  if (isOneOf(Flag, {"-E", "--preprocess"}))
    return Goal::Preprocess;
  if (Flag == "-fsyntax-only")
    return Goal::Check;
  if (Flag == "-S")
    return Goal::Assemble;
  if (isOneOf(Flag, {"-c", "--compile"}))
    return Goal::Compile;
  return std::nullopt;
}

static void addFlag(const Arguments &Text, Request &Result) {
  const std::string &Flag = Text.front();
  // For the flags whose value may be joined to them.
  const auto ValueAfter = [&](size_t Length) {
    return Text.size() > 1 ? Text[1] : Flag.substr(Length);
  };
  if (isOneOf(Flag, {"-M", "-MM", "-MD", "-MMD"})) {
    Result.DependencyFlag = Flag;
    Result.Wanted = std::min(Result.Wanted, goalOf(Flag).value_or(Goal::Link));
  } else if (const std::optional<Goal> Wanted = goalOf(Flag)) {
    Result.Wanted = std::min(Result.Wanted, *Wanted);
  } else if (startsWithOneOf(Flag, {"-MT", "-MQ"})) {
    append(Result.DependencyTargets, Text);
  } else if (Flag.starts_with("-MF")) {
    Result.DependencyFile = ValueAfter(3);
  } else if (Flag.starts_with("-o") || Flag == "--output") {
    Result.Output = ValueAfter(Flag.starts_with("-o=") ? 3 : 2);
  } else if (Flag.starts_with("--output=")) {
    Result.Output = Flag.substr(Flag.find('=') + 1);
  } else if (Flag.starts_with("-x")) {
    const std::string Name = ValueAfter(Flag.starts_with("-x=") ? 3 : 2);
    Result.Language = Name == "none" ? "" : Name;
    if (Name == "cu")
      Result.Language = "cuda";
  } else if (Flag.starts_with("--cuda-path=")) {
    Result.Toolkit = Flag.substr(Flag.find('=') + 1);
  } else if (Flag == "--version") {
    Result.WantsVersion = true;
  } else if (Flag == "--help") {
    Result.WantsHelp = true;
  } else if (Result.AsNvcc && isOneOf(Flag, {"-v", "--verbose"})) {
    Result.Verbose = true;
  } else if (Text.size() > 1 && isOneOf(Flag, {"-I", "-L"})) {
    Result.Items.push_back({Item::Flag, {Flag + Text[1]}, ""});
  } else {
    Result.Items.push_back({Item::Flag, Text, ""});
  }
}

/// Takes one flag or input of Clang's off \p Line.
static void takeClangWords(Rest &Line, Request &Result) {
  const size_t Length = lengthOf(Line);
  if (Length > Line.size())
    throw UsageError("'" + Line[0] + "' needs a value");
  if (isInput(Line[0]))
    addInput(Line[0], Result);
  else
    addFlag({Line.begin(), Line.begin() + static_cast<long>(Length)}, Result);
  Line = Line.subspan(Length);
}

void readFlags(const Arguments &Words, Request &Result) {
  // `-Xcompiler -include -Xcompiler x.h` is one flag, so what stands for nvcc's flags is gathered.
  Arguments ForClang;
  const auto Flush = [&] {
    for (Rest Line = ForClang; !Line.empty();)
      takeClangWords(Line, Result);
    ForClang.clear();
  };
  for (Rest Line = Words; !Line.empty();) {
    if (Arguments Replacement; takeNvccFlag(Line, Result, Replacement)) {
      append(ForClang, Replacement);
      continue;
    }
    Flush();
    if (Line[0] == "--") {
      for (const std::string &Name : Line.subspan(1))
        addInput(Name.starts_with('-') && Name != "-" ? "./" + Name : Name, Result);
      return;
    }
    takeClangWords(Line, Result);
  }
  Flush();
}

static bool isAboutCuda(const Invocation &Call) {
  const Arguments &Words = Call.Expanded;
  const auto Has = [&](driver::Words Flags) {
    return std::ranges::any_of(Words, [&](const std::string &W) { return isOneOf(W, Flags); });
  };
  if (!Call.Weft.Cuda.empty())
    return true;
  // Who asks for one side alone is using Clang's own CUDA support.
  if (Has({"--cuda-device-only", "--cuda-host-only", "--offload-device-only",
           "--offload-host-only"}))
    return false;
  std::string Language = "none";
  for (Rest Line = Words; !Line.empty();
       Line = Line.subspan(std::min(lengthOf(Line), Line.size()))) {
    const std::string &Word = Line[0];
    if (Word.starts_with("-x"))
      Language = Word == "-x" && Line.size() > 1 ? Line[1] : Word.substr(2);
    if (isOneOf(Language, {"cu", "cuda", "=cu"}) || startsWithNvccOnlyFlag(Line) ||
        (Language == "none" && isInput(Word) && Word.ends_with(".cu")))
      return true;
  }
  // Each object made from CUDA calls this function, so its name is there, also under LTO.
  return Call.Link.links() && linksObjectWith("weft_cuda_register", Words);
}

/// The flags that nvcc does not know itself are meant for GCC.
static void takeGccFlags(std::vector<Item> &Items, const fs::path &Driver) {
  for (Item &I : Items)
    if (I.Is != Item::Source)
      I.Text = inClangsWords(I.Text, Driver);
  std::erase_if(Items, [](const Item &I) { return I.Text.empty(); });
  Items.insert(Items.begin(), {Item::Flag, silenceOnGccFlags(), ""});
}

std::optional<Request> readRequest(const Invocation &Call, const fs::path &Driver, bool AsNvcc) {
  if (Call.Weft.Off || Call.RunsInnerTool)
    return std::nullopt;
  if (!AsNvcc && (Call.WantsHelp || Call.WantsVersion || !isAboutCuda(Call)))
    return std::nullopt;
  Request Result;
  Result.Weft = Call.Weft;
  Result.AsNvcc = AsNvcc;
  readFlags(Call.Expanded, Result);
  if (AsNvcc)
    takeGccFlags(Result.Items, Driver);
  // nvcc's `-x cu` also covers the files before it.
  if (Result.Language == "cuda" && std::ranges::any_of(Call.Expanded, [](const std::string &Word) {
        return isOneOf(Word, {"cu", "-x=cu", "--x=cu"});
      }))
    for (Item &I : Result.Items)
      if (I.Is == Item::Source)
        I.Language = "cuda";
  return Result;
}

} // namespace weft::driver::cuda
