// The `--json FILE` option that every reporting subcommand has, and the files that `weft` writes
// and reads back.

#pragma once

#include <functional>
#include <optional>
#include <string>

#include <nlohmann/json_fwd.hpp>

namespace CLI {
class App;
} // namespace CLI

namespace weft::tool {

using Json = nlohmann::ordered_json;

/// A file that cannot be written is refused before any work is done.
void addOutputOption(CLI::App &Command, const std::string &Name, std::string &Path,
                     const std::string &Help);
void addJsonOption(CLI::App &Command, std::string &Path);

/// Whether writeFile() replaces the file in one step. A link, a pipe or a device is written to.
bool isReplacedWhole(const std::string &Path);
/// Each does nothing if `Path` is empty, and throws if the file cannot be written.
void writeFile(const std::string &Path, const std::string &Text);
void writeJson(const std::string &Path, const Json &Report);

Json orNull(std::optional<double> Value);

/// Calls `Read` with the file's contents. What goes wrong, also in `Read`, is thrown with the
/// file's name in the message.
void readJson(const std::string &Path, const std::function<void(const Json &)> &Read);

// Each of these throws if the member is missing or of another kind, and names it.

void requireVersion(const Json &Object, unsigned Known);
const Json &listAt(const Json &Object, const char *Key);
const Json &objectAt(const Json &Object, const char *Key);
std::string textAt(const Json &Object, const char *Key);
uint64_t countAt(const Json &Object, const char *Key);
/// A number that is not negative.
double amountAt(const Json &Object, const char *Key);
/// Nothing if it is missing or null.
std::optional<double> optionalAmountAt(const Json &Object, const char *Key);
[[noreturn]] void rejectMember(const char *Key, const std::string &Expected);

} // namespace weft::tool
