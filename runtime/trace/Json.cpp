#include "trace/Json.h"

#include <cinttypes>
#include <utility>

namespace weft::runtime {
namespace {

/// The length of the well-formed sequence of several bytes that starts `Text` (RFC 3629), or 0.
size_t sequenceLength(std::string_view Text) {
  const auto Byte = [&](size_t At) -> unsigned {
    return At < Text.size() ? static_cast<unsigned char>(Text[At]) : 0;
  };
  const unsigned First = Byte(0);
  if (First < 0xc2 || First > 0xf4)
    return 0;
  // These limits rule out overlong forms, surrogates, and what lies beyond U+10FFFF.
  const unsigned Low = First == 0xe0 ? 0xa0 : (First == 0xf0 ? 0x90 : 0x80);
  const unsigned High = First == 0xed ? 0x9f : (First == 0xf4 ? 0x8f : 0xbf);
  if (Byte(1) < Low || Byte(1) > High)
    return 0;
  const size_t Length = First < 0xe0 ? 2 : (First < 0xf0 ? 3 : 4);
  for (size_t At = 2; At < Length; ++At)
    if ((Byte(At) & 0xc0) != 0x80)
      return 0;
  return Length;
}

} // namespace

void JsonWriter::put(std::string_view Bytes) {
  for (const char Byte : Bytes)
    putc_unlocked(Byte, File);
}

void JsonWriter::beginItem() {
  const bool IsLater = std::exchange(NeedsComma, true);
  if (std::exchange(NeedsLine, false))
    put(IsLater ? ",\n" : "\n");
  else if (IsLater)
    put(", ");
}

JsonWriter &JsonWriter::open(char Bracket) {
  beginItem();
  put({&Bracket, 1});
  NeedsComma = false;
  return *this;
}

JsonWriter &JsonWriter::close(char Bracket) {
  put({&Bracket, 1});
  NeedsComma = true;
  return *this;
}

JsonWriter &JsonWriter::key(std::string_view Name) {
  text(Name).put(": ");
  NeedsComma = false;
  return *this;
}

JsonWriter &JsonWriter::newLine() {
  NeedsLine = true;
  return *this;
}

JsonWriter &JsonWriter::text(std::string_view Text) {
  beginItem();
  put("\"");
  while (!Text.empty()) {
    const unsigned char Byte = Text.front();
    const size_t Length = Byte < 0x80 ? 1 : sequenceLength(Text);
    if (Length == 0)
      put("\\ufffd");
    else if (Byte < ' ')
      std::fprintf(File, "\\u%04x", Byte);
    else if (Byte == '"' || Byte == '\\')
      std::fprintf(File, "\\%c", Byte);
    else
      put(Text.substr(0, Length));
    Text.remove_prefix(Length == 0 ? 1 : Length);
  }
  put("\"");
  return *this;
}

JsonWriter &JsonWriter::number(uint64_t Value) {
  beginItem();
  std::fprintf(File, "%" PRIu64, Value);
  return *this;
}

JsonWriter &JsonWriter::decimal(uint64_t Value, int Digits) {
  uint64_t Unit = 1;
  for (int Digit = 0; Digit < Digits; ++Digit)
    Unit *= 10;
  beginItem();
  std::fprintf(File, "%" PRIu64 ".%0*" PRIu64, Value / Unit, Digits, Value % Unit);
  return *this;
}

} // namespace weft::runtime
