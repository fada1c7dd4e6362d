#include "JsonFile.h"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sys/stat.h>
#include <system_error>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

namespace weft::tool {
namespace {

constexpr int MaxDepth = 32;
constexpr double MaxAmount = 1e30;

std::string cannotWrite(const std::string &Path, int Code) {
  return "cannot write '" + Path + "': " + std::generic_category().message(Code);
}

/// Empty if nothing is wrong. Makes no file.
std::string whyUnwritable(const std::string &Path) {
  std::error_code Ignored;
  if (std::filesystem::is_directory(Path, Ignored))
    return cannotWrite(Path, EISDIR);
  const std::filesystem::path Folder = std::filesystem::absolute(Path, Ignored).parent_path();
  if (access(Path.c_str(), W_OK) == 0 || (errno == ENOENT && access(Folder.c_str(), W_OK) == 0))
    return "";
  return cannotWrite(Path, errno);
}

/// Returns the error's code, or 0.
int put(const std::string &Path, const std::string &Text) {
  std::ofstream File(Path);
  File << Text;
  File.close();
  return File ? 0 : errno;
}

Json parse(const std::string &Path) {
  if (std::error_code Ignored; std::filesystem::is_directory(Path, Ignored))
    throw std::runtime_error(std::generic_category().message(EISDIR));
  std::ifstream File(Path);
  if (!File)
    throw std::runtime_error(std::generic_category().message(errno));
  try {
    return Json::parse(File, [](int Depth, Json::parse_event_t, Json &) {
      if (Depth > MaxDepth)
        throw std::runtime_error("it is damaged: it is nested too deeply");
      return true;
    });
  } catch (const Json::exception &Error) {
    // The library's message begins with a code, and may end with bytes of the file.
    const std::string Cause = std::strchr(Error.what(), ' ') + 1;
    throw std::runtime_error("it is damaged, or is not JSON: " +
                             Cause.substr(0, Cause.find("; last read")));
  }
}

const Json &memberOf(const Json &Object, const char *Key, bool (Json::*Is)() const noexcept,
                     const char *Expected) {
  if (!Object.contains(Key))
    throw std::runtime_error(std::string("it is damaged: '") + Key + "' is missing");
  if (!(Object[Key].*Is)())
    rejectMember(Key, Expected);
  return Object[Key];
}

} // namespace

void addOutputOption(CLI::App &Command, const std::string &Name, std::string &Path,
                     const std::string &Help) {
  Command.add_option(Name, Path, Help)->type_name("FILE")->check(whyUnwritable);
}

void addJsonOption(CLI::App &Command, std::string &Path) {
  addOutputOption(Command, "--json", Path, "Also write the report to this file, as JSON");
}

bool isReplacedWhole(const std::string &Path) {
  std::error_code Ignored;
  const std::filesystem::file_status Status = std::filesystem::symlink_status(Path, Ignored);
  return (!exists(Status) || is_regular_file(Status)) &&
         access(std::filesystem::absolute(Path, Ignored).parent_path().c_str(), W_OK) == 0;
}

void writeFile(const std::string &Path, const std::string &Text) {
  if (Path.empty())
    return;
  std::fflush(stdout);
  int Code = 0;
  if (isReplacedWhole(Path)) {
    const std::string Draft = Path + ".draft" + std::to_string(getpid());
    Code = put(Draft, Text);
    if (struct stat Old{}; stat(Path.c_str(), &Old) == 0)
      chmod(Draft.c_str(), Old.st_mode & ACCESSPERMS);
    if (Code == 0 && std::rename(Draft.c_str(), Path.c_str()) != 0)
      Code = errno;
    unlink(Draft.c_str());
  } else {
    Code = put(Path, Text);
  }
  if (Code != 0)
    throw std::runtime_error(cannotWrite(Path, Code));
}

void writeJson(const std::string &Path, const Json &Report) {
  // Names of programs and devices need not be UTF-8.
  writeFile(Path, Report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

Json orNull(std::optional<double> Value) { return Value ? Json(*Value) : Json(); }

void readJson(const std::string &Path, const std::function<void(const Json &)> &Read) {
  try {
    Read(parse(Path));
  } catch (const std::exception &Cause) {
    throw std::runtime_error("cannot use '" + Path + "': " + Cause.what());
  }
}

void requireVersion(const Json &Object, unsigned Known) {
  const uint64_t Version = countAt(Object, "version");
  if (Version != Known)
    throw std::runtime_error("it has version " + std::to_string(Version) +
                             (Version > Known ? ", from a newer Weft" : "") +
                             "; this one reads version " + std::to_string(Known));
}

const Json &listAt(const Json &Object, const char *Key) {
  return memberOf(Object, Key, &Json::is_array, "a list");
}

const Json &objectAt(const Json &Object, const char *Key) {
  return memberOf(Object, Key, &Json::is_object, "an object");
}

std::string textAt(const Json &Object, const char *Key) {
  return memberOf(Object, Key, &Json::is_string, "a string");
}

uint64_t countAt(const Json &Object, const char *Key) {
  return memberOf(Object, Key, &Json::is_number_unsigned, "a whole number from 0 up");
}

double amountAt(const Json &Object, const char *Key) {
  const double Value = memberOf(Object, Key, &Json::is_number, "a number");
  if (Value < 0 || Value > MaxAmount)
    rejectMember(Key, "a number from 0 to 1e30");
  return Value;
}

std::optional<double> optionalAmountAt(const Json &Object, const char *Key) {
  if (!Object.contains(Key) || Object[Key].is_null())
    return std::nullopt;
  return amountAt(Object, Key);
}

void rejectMember(const char *Key, const std::string &Expected) {
  throw std::runtime_error(std::string("it is damaged: '") + Key + "' must be " + Expected);
}

} // namespace weft::tool
