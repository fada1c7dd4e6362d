// A program's text, with what is needed to compile it again, later and elsewhere.

#pragma once

#include <chrono>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace weft::layer {

struct Source {
  std::string Text, Options;
  /// The working folder when the program built it, and the time.
  std::filesystem::path Folder;
  std::chrono::system_clock::time_point BuiltAt;

  /// The options, each in one word and with absolute include paths. Those that only concern
  /// warnings are left out, and so are a vendor's own unless `WithVendors`. Throws a DeviceError
  /// for one that is not understood.
  [[nodiscard]] std::vector<std::string> options(bool WithVendors) const;

  /// Throws a DeviceError if an included file is no longer what the program built.
  void requireUnchanged(const std::vector<std::string> &Files) const;
};

/// The names on whose definitions the `#if` lines of a text depend, and the predefined ones that it
/// uses anywhere. Throws a DeviceError if the
/// text tampers with the names of the work-item functions.
std::set<std::string> testedMacros(const std::string &Text);

} // namespace weft::layer
