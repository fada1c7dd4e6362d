// Lists of command-line words.

#ifndef WEFT_DRIVER_WORDS_H
#define WEFT_DRIVER_WORDS_H

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace weft::driver {

using Arguments = std::vector<std::string>;
using Words = std::initializer_list<std::string_view>;

inline void append(Arguments &To, const Arguments &More) {
  To.insert(To.end(), More.begin(), More.end());
}

inline bool isOneOf(std::string_view Text, Words Known) {
  return std::ranges::find(Known, Text) != Known.end();
}

inline bool startsWithOneOf(std::string_view Text, Words Known) {
  return std::ranges::any_of(Known,
                             [&](std::string_view Start) { return Text.starts_with(Start); });
}

inline bool isNumber(std::string_view Text) {
  return !Text.empty() && Text.find_first_not_of("0123456789") == std::string_view::npos;
}

} // namespace weft::driver

#endif
