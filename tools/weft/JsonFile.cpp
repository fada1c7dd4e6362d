#include "JsonFile.h"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <unistd.h>

#include <nlohmann/json.hpp>

namespace weft::tool {
namespace {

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

} // namespace

void addJsonOption(CLI::App &Command, std::string &Path) {
  Command.add_option("--json", Path, "Also write the report to this file, as JSON")
      ->type_name("FILE")
      ->check(whyUnwritable);
}

void writeJson(const std::string &Path, const nlohmann::ordered_json &Report) {
  if (Path.empty())
    return;
  std::ofstream File(Path);
  // Names of programs and devices need not be UTF-8.
  File << Report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) << '\n';
  File.close();
  if (!File)
    throw std::runtime_error(cannotWrite(Path, errno));
}

} // namespace weft::tool
