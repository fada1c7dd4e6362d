// Writes JSON to a file, whatever the program's locale and whatever bytes a string holds.

#pragma once

#include <cstdint>
#include <cstdio>
#include <string_view>

namespace weft::runtime {

/// Puts in the commas. The caller matches the brackets, and gives a key before each member.
class JsonWriter {
public:
  explicit JsonWriter(std::FILE *File) : File(File) {}

  JsonWriter &open(char Bracket);
  JsonWriter &close(char Bracket);
  JsonWriter &key(std::string_view Name);
  /// The next item starts on a line of its own.
  JsonWriter &newLine();

  /// A byte that is no part of valid UTF-8 becomes U+FFFD.
  JsonWriter &text(std::string_view Text);
  JsonWriter &number(uint64_t Value);
  /// `Value` divided by 10 to the power of `Digits`, exactly.
  JsonWriter &decimal(uint64_t Value, int Digits);

private:
  void beginItem();
  void put(std::string_view Bytes);

  std::FILE *File;
  bool NeedsComma = false, NeedsLine = false;
};

} // namespace weft::runtime
