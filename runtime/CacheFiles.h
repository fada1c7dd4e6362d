// Files that Weft keeps between runs. A missing, damaged or unwritable one only costs time.

#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace weft::runtime {

/// 64-bit FNV-1a.
uint64_t hashOf(std::string_view Text);
/// That in sixteen hexadecimal digits, for naming a file after some text.
std::string digestOf(std::string_view Text);

void makeFoldersAbove(const std::string &Path);

/// Makes the folders and replaces the file in one step, so that other processes see all of it or
/// none. Returns whether it could.
bool replaceFile(const std::string &Path, std::initializer_list<std::string_view> Parts);

/// The same, behind a header with the version and a checksum.
bool writeCheckedFile(const std::string &Path, uint32_t Version, std::string_view Contents);
/// What that wrote. Nothing if the file is missing or damaged, has another version, or belongs to
/// another user.
std::optional<std::string> readCheckedFile(const std::string &Path, uint32_t Version);

} // namespace weft::runtime
