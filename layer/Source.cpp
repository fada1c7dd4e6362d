#include "Source.h"

#include <algorithm>
#include <map>
#include <sstream>
#include <sys/stat.h>

#include "device/Device.h"

namespace weft::layer {
namespace {

using runtime::DeviceError;

bool startsWithAny(std::string_view Word, std::initializer_list<std::string_view> Starts) {
  return std::ranges::any_of(Starts, [&](std::string_view Each) { return Word.starts_with(Each); });
}

/// One line for each that the preprocessor sees, without comments and the insides of literals.
std::string logicalLines(std::string_view Text) {
  std::string Joined;
  for (size_t At = 0; At < Text.size(); ++At) {
    if (const std::string_view Rest = Text.substr(At); startsWithAny(Rest, {"\\\n", "\\\r\n"}))
      At += Rest.find('\n');
    else
      Joined += Text[At];
  }
  std::string Lines;
  for (size_t At = 0; At < Joined.size(); ++At) {
    const auto SkipTo = [&](std::string_view End, size_t From) {
      return std::min(Joined.find(End, From), Joined.size());
    };
    const char First = Joined[At];
    if (First == '/' && Joined[At + 1] == '/') {
      At = SkipTo("\n", At) - 1;
    } else if (First == '/' && Joined[At + 1] == '*') {
      At = SkipTo("*/", At + 2) + 1;
      Lines += ' ';
    } else if (First == '"' || First == '\'') {
      const size_t End = SkipTo("\n", At);
      size_t Close = At + 1;
      while (Close < End && Joined[Close] != First)
        Close += Joined[Close] == '\\' ? 2 : 1;
      At = std::min(Close, End - 1);
    } else {
      Lines += First;
    }
  }
  return Lines;
}

std::vector<std::string> namesIn(std::string Line) {
  std::ranges::replace_if(Line, [](unsigned char C) { return !std::isalnum(C) && C != '_'; }, ' ');
  std::istringstream Words(Line);
  std::vector<std::string> Names;
  for (std::string Word; Words >> Word;)
    if (!std::isdigit(Word.front()) && Word != "defined" && Word != "__VA_ARGS__")
      Names.push_back(Word);
  return Names;
}

/// A rename keeps the time of the last write, and not that of the last change.
bool hasChangedSince(const std::string &File, std::chrono::system_clock::time_point Time) {
  struct stat Status{};
  return stat(File.c_str(), &Status) != 0 ||
         std::chrono::seconds(Status.st_ctim.tv_sec) +
                 std::chrono::nanoseconds(Status.st_ctim.tv_nsec) >
             Time.time_since_epoch();
}

/// Drivers look for included files in the working folder first.
bool hasNamesakeHere(const std::string &File) {
  for (size_t Slash = File.find('/'); Slash != std::string::npos; Slash = File.find('/', Slash + 1))
    if (std::error_code Ignored;
        std::filesystem::exists(File.substr(Slash + 1), Ignored) &&
        !std::filesystem::equivalent(File.substr(Slash + 1), File, Ignored))
      return true;
  return false;
}

/// Such as `__OPENCL_C_VERSION__`. The preprocessor's own are the same for all drivers.
bool isPredefined(std::string_view Name) {
  return Name.starts_with("__") && Name.ends_with("__") &&
         std::ranges::none_of(Name, [](unsigned char C) { return std::islower(C); }) &&
         !startsWithAny(Name, {"__LINE", "__FILE", "__COUNTER", "__DATE", "__TIME", "__FUNCTION",
                               "__PRETTY", "__VA_"});
}

bool isWorkItemName(std::string_view Name) {
  return startsWithAny(Name, {"get_global_", "get_group_id", "get_num_groups", "get_work_dim"});
}

} // namespace

std::vector<std::string> Source::options(bool WithVendors) const {
  std::istringstream Words(Options);
  std::vector<std::string> Kept;
  for (std::string Word; Words >> Word;) {
    if (std::string Operand; (Word == "-D" || Word == "-I" || Word == "-U") && Words >> Operand)
      Word += Operand;
    if (Word.starts_with("-I\"") && Word.size() > 3 && Word.ends_with('"'))
      Word = "-I" + Word.substr(3, Word.size() - 4);
    // Drivers differ in what they make of quotes.
    if (Word.find_first_of("\"'\\") != std::string::npos ||
        !startsWithAny(Word, {"-D", "-I", "-U", "-cl-", "-w", "-W", "-g", "-O"}))
      throw DeviceError("the build option " + Word + " is not understood");
    if (Word.starts_with("-I"))
      Kept.push_back("-I" + (Folder / Word.substr(2)).string());
    else if (startsWithAny(Word, {"-cl-nv-", "-cl-intel-", "-cl-arm-", "-g", "-O"})
                 ? WithVendors
                 : !startsWithAny(Word, {"-w", "-W"}))
      Kept.push_back(Word);
  }
  if (Text.find("include") != std::string::npos)
    Kept.insert(Kept.begin(), "-I" + Folder.string());
  return Kept;
}

void Source::requireUnchanged(const std::vector<std::string> &Files) const {
  std::error_code Ignored;
  const bool HasMoved = std::filesystem::current_path(Ignored) != Folder;
  for (const std::string &File : Files) {
    if (hasChangedSince(File, BuiltAt))
      throw DeviceError(File + " has changed since the program was built");
    if (HasMoved && hasNamesakeHere(File))
      throw DeviceError(File + " has a namesake in the program's new working folder");
  }
}

std::set<std::string> testedMacros(const std::string &Text) {
  std::multimap<std::string, std::string> Uses;
  std::vector<std::string> Pending;
  std::istringstream Lines(logicalLines(Text));
  for (std::string Line; std::getline(Lines >> std::ws, Line);) {
    const std::vector<std::string> Names = namesIn(Line);
    std::ranges::copy_if(Names, std::back_inserter(Pending), isPredefined);
    if (!Line.starts_with('#') || Names.size() < 2)
      continue;
    const bool Tests = startsWithAny(Names[0], {"if", "elif"});
    if (isWorkItemName(Names[1]))
      throw DeviceError("its source treats " + Names[1] + " as a macro");
    for (size_t At = 1; At < Names.size(); ++At)
      if (Tests)
        Pending.push_back(Names[At]);
      else if (Names[0] == "define")
        Uses.emplace(Names[1], Names[At]);
  }
  std::set<std::string> Tested;
  for (size_t At = 0; At < Pending.size(); ++At)
    if (Tested.insert(Pending[At]).second)
      for (auto [Use, End] = Uses.equal_range(Pending[At]); Use != End; ++Use)
        Pending.push_back(Use->second);
  return Tested;
}

} // namespace weft::layer
