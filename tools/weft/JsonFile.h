// The `--json FILE` option that every reporting subcommand has.

#pragma once

#include <string>

#include <CLI/CLI.hpp>
#include <nlohmann/json_fwd.hpp>

namespace weft::tool {

/// Adds the option. A file that cannot be written is refused before any work is done.
void addJsonOption(CLI::App &Command, std::string &Path);

/// Does nothing if `Path` is empty, and throws if the file cannot be written.
void writeJson(const std::string &Path, const nlohmann::ordered_json &Report);

} // namespace weft::tool
