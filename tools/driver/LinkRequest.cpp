#include "LinkRequest.h"

#include "Config.h"
#include "Words.h"

#include <filesystem>
#include <ranges>
#include <utility>

namespace weft::driver {

static bool stopsBeforeLink(std::string_view Argument) {
  return isOneOf(Argument,
                 {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "--precompile", "--compile"}) ||
         (Argument.ends_with("-header") && startsWithOneOf(Argument, {"-x", "c"}));
}

/// A header is only precompiled.
static bool isLinkInput(std::string_view Argument) {
  if (Argument.starts_with("-"))
    return Argument == "-" || Argument.starts_with("-l");
  const std::filesystem::path File = Argument;
  std::error_code Ignored;
  return !isOneOf(File.extension().string(), {".h", ".hh", ".hpp", ".hxx", ".H"}) &&
         std::filesystem::is_regular_file(File, Ignored);
}

void LinkRequest::note(std::string_view Argument) {
  const std::string_view Value = Argument.substr(Argument.find('=') + 1);
  if (Argument.starts_with("--target="))
    Target = Value;
  else if (Argument.starts_with("-B") && Argument != "-B")
    ToolFolders.emplace_back(Argument.substr(2));
  else if (isOneOf(Argument, {"-flto", "-fno-lto"}) || Argument.starts_with("-flto="))
    UsesLto = Argument != "-fno-lto";
  else if (Argument.starts_with("-fuse-ld="))
    Linker = Value;
  else if (Argument.starts_with("--ld-path="))
    LinkerPath = Value;
  else if (Argument.starts_with("-Wl,"))
    for (const auto Word : std::views::split(Argument.substr(Argument.find(',') + 1), ','))
      noteLinkerWord(std::string_view(Word.begin(), Word.end()));
  else if (stopsBeforeLink(Argument))
    StopsEarly = true;
  else if (isOneOf(Argument, {"-r", "-z"}) ||
           startsWithOneOf(Argument, {"-T", "--prefix", "--sysroot", "--config", "--for-linker"}))
    IsUnusual = true;
  else
    HasInputs |= isLinkInput(Argument);
}

void LinkRequest::noteValue(std::string_view Flag, std::string_view Value) {
  if (Flag == "-Xlinker")
    noteLinkerWord(Value);
  else if (Flag == "-target")
    Target = Value;
  else if (Flag == "-B")
    ToolFolders.emplace_back(Value);
}

void LinkRequest::noteLinkerWord(std::string_view Word) {
  HasInputs = true;
  if (std::exchange(ExpectsValue, false))
    return;
  // The options that build systems and distributions add by themselves.
  if (Word.starts_with("--"))
    Word.remove_prefix(1);
  const std::string_view Name = Word.substr(0, Word.find('='));
  if (isOneOf(Name, {"-rpath", "-rpath-link", "-soname", "-dependency-file"}))
    ExpectsValue = Name == Word;
  else if (!isOneOf(Name, {"-as-needed", "-no-as-needed", "-start-group", "-end-group",
                           "-whole-archive", "-no-whole-archive", "-no-undefined", "-build-id",
                           "-export-dynamic", "-gc-sections", "-hash-style", "-Bstatic",
                           "-Bdynamic", "-O1", "-z", "relro", "now", "defs", "noexecstack"}))
    IsUnusual = true;
}

bool LinkRequest::targetsLinux() const {
  return Target.empty() ||
         (Target.find("linux") != std::string::npos && !Target.starts_with("wasm"));
}

bool LinkRequest::names(const std::filesystem::path &Lld) const {
  std::error_code Ignored;
  const std::filesystem::path Named = LinkerPath.empty() ? "ld." + Linker : LinkerPath;
  if (Named.has_parent_path())
    return equivalent(LinkerPath.empty() ? Linker : LinkerPath, Lld, Ignored);
  for (const std::filesystem::path &Folder : ToolFolders)
    if (exists(Folder / Named, Ignored))
      return equivalent(Folder / Named, Lld, Ignored);
  return exists(Lld, Ignored) &&
         (Named == "ld.lld" || Named == std::string("ld.lld-") + ClangMajor);
}

} // namespace weft::driver
