#include "Settings.h"

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <memory>
#include <unistd.h>

namespace weft::runtime {
namespace {

/// A program that runs with raised privileges takes no file names from its caller.
std::string variable(const char *Name) {
  const char *Value = secure_getenv(Name);
  return Value ? Value : "";
}

/// The position of the variable's value in `Valid`; the first is the default.
unsigned oneOf(const char *Name, std::initializer_list<const char *> Valid) {
  const std::string Value = variable(Name);
  std::string List;
  unsigned Position = 0;
  for (const char *Each : Valid) {
    if (Value.empty() || Value == Each)
      return Position;
    List += (Position++ == 0 ? "" : ", ") + std::string(Each);
  }
  stop("invalid value '" + Value + "' in " + Name + "; valid values are " + List, WrongUsage);
}

bool isDeviceId(std::string_view Id) {
  for (const std::string_view Driver : {"opencl:", "cuda:"})
    if (Id.starts_with(Driver))
      return Id.size() > Driver.size() &&
             Id.find_first_not_of("0123456789", Driver.size()) == std::string_view::npos;
  return false;
}

std::vector<std::string> deviceIds() {
  const std::string List = variable("WEFT_DEVICE");
  std::vector<std::string> Ids;
  for (size_t Start = 0; !List.empty() && Start <= List.size();) {
    const size_t End = std::min(List.find(',', Start), List.size());
    Ids.push_back(List.substr(Start, End - Start));
    if (!isDeviceId(Ids.back()))
      stop("invalid value '" + Ids.back() +
               "' in WEFT_DEVICE; valid values are opencl:N and cuda:N, separated by commas, and "
               "`weft devices` lists them",
           WrongUsage);
    Start = End + 1;
  }
  return Ids;
}

std::optional<double> share() {
  const std::string Value = variable("WEFT_SHARE");
  if (Value.empty() || Value == "auto")
    return std::nullopt;
  unsigned Percent = 0;
  const char *const End = std::to_address(Value.end());
  const auto [Stop, Error] = std::from_chars(Value.data(), End, Percent);
  if (Error != std::errc() || Stop != End || Percent > 100)
    stop("invalid value '" + Value + "' in WEFT_SHARE; valid values are auto and 0 to 100",
         WrongUsage);
  return Percent / 100.0;
}

/// The program may change its folder before the file is used.
std::string absolutePath(const char *Name) {
  std::string Path = variable(Name);
  if (Path.empty() || Path.front() == '/')
    return Path;
  if (char *Folder = getcwd(nullptr, 0)) {
    Path = std::string(Folder) + "/" + Path;
    std::free(Folder);
  }
  return Path;
}

std::string cacheFolder() {
  if (std::string Own = absolutePath("WEFT_CACHE"); !Own.empty())
    return Own;
  if (const std::string Common = variable("XDG_CACHE_HOME"); Common.starts_with('/'))
    return Common + "/weft";
  const std::string Home = variable("HOME");
  return Home.starts_with('/') ? Home + "/.cache/weft" : "";
}

Settings readSettings() {
  Settings S;
  S.Forced =
      static_cast<abi::Place>(oneOf("WEFT_PLACE", {"auto", "scalar", "lanes", "device", "corun"}));
  S.Devices = deviceIds();
  S.Launch = static_cast<Strategy>(oneOf("WEFT_LAUNCH", StrategyNames));
  S.AlwaysCopies = oneOf("WEFT_MEMORY", {"auto", "copy"}) == 1;
  S.StatsFile = absolutePath("WEFT_STATS");
  S.TraceFile = absolutePath("WEFT_TRACE");
  S.OwnRank = readRank(variable);
  if (S.OwnRank)
    for (std::string *File : {&S.StatsFile, &S.TraceFile})
      *File = fileOfRank(*File, S.OwnRank->Global);
  S.CacheFolder = cacheFolder();
  S.Verbose = oneOf("WEFT_VERBOSE", {"0", "1"}) == 1;
  S.Share = share();
  S.TakesTurns = oneOf("WEFT_CORUN_TURNS", {"0", "1"}) == 1;
  S.Tune = static_cast<Tuning>(oneOf("WEFT_TUNE", {"auto", "off", "eager"}));
  S.CorunLogFolder = absolutePath("WEFT_CORUN_LOG");
  S.ModelFile = absolutePath("WEFT_MODEL");
  return S;
}

} // namespace

const Settings &settings() {
  // Never destroyed: the program's own destructors may still run loops.
  static const Settings &Only = *new Settings(readSettings());
  return Only;
}

void notice(std::string_view Message) {
  std::fprintf(stderr, "weft: %.*s\n", static_cast<int>(Message.size()), Message.data());
}

void stop(std::string_view Message, int Status) {
  notice(Message);
  std::fflush(stdout);
  // Other threads are still running, so exit handlers would pull their data away.
  _exit(Status);
}

void explain(std::string_view Message) {
  if (settings().Verbose)
    notice(Message);
}

} // namespace weft::runtime
