#include "ResponseFile.h"

#include "Error.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <string_view>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace weft::driver {

static bool isSpace(char C) { return C == ' ' || C == '\t' || C == '\r' || C == '\n'; }

/// Splits as Clang does on Unix: either kind of quote groups, and a backslash escapes the next
/// character, also between quotes.
static std::vector<Word> splitWords(std::string_view Text) {
  constexpr std::string_view ByteOrderMark = "\xef\xbb\xbf";
  if (Text.starts_with(ByteOrderMark))
    Text.remove_prefix(ByteOrderMark.size());

  std::vector<Word> Words;
  for (size_t At = 0; At < Text.size(); ++At) {
    if (isSpace(Text[At]))
      continue;
    size_t Start = At;
    std::string Value;
    std::optional<char> Quote;
    for (; At < Text.size() && (Quote || !isSpace(Text[At])); ++At) {
      char C = Text[At];
      if (C == '\\' && At + 1 < Text.size())
        Value += Text[++At];
      else if (C == Quote)
        Quote.reset();
      else if (!Quote && (C == '"' || C == '\''))
        Quote = C;
      else
        Value += C;
    }
    Words.push_back({std::move(Value), std::string(Text.substr(Start, At - Start))});
  }
  return Words;
}

Arguments flagsIn(const char *Variable) {
  Arguments Flags;
  if (const char *Text = std::getenv(Variable))
    for (const Word &W : splitWords(Text))
      Flags.push_back(W.Value);
  return Flags;
}

static std::optional<std::string> readFile(const fs::path &Path) {
  int File = open(Path.c_str(), O_RDONLY | O_CLOEXEC);
  if (File < 0)
    return std::nullopt;
  std::string Text;
  std::array<char, 16384> Buffer{};
  ssize_t Count = 0;
  while ((Count = read(File, Buffer.data(), Buffer.size())) > 0)
    Text.append(Buffer.data(), Count);
  close(File);
  return Count == 0 ? std::optional(std::move(Text)) : std::nullopt;
}

/// Appends to \p Result what \p Argument stands for, if it names a response file. \p Enclosing
/// lists the files that are being expanded.
static bool expand(const std::string &Argument, std::vector<fs::path> &Enclosing,
                   ResponseFile &Result) {
  if (!Argument.starts_with('@'))
    return false;
  fs::path Path = Argument.substr(1);
  std::error_code Ignored;
  auto IsSameFile = [&](const fs::path &Outer) { return fs::equivalent(Outer, Path, Ignored); };
  if (std::ranges::any_of(Enclosing, IsSameFile))
    return false;
  std::optional<std::string> Text = readFile(Path);
  if (!Text)
    return false;

  Result.Consumed |= !fs::is_regular_file(Path, Ignored);
  Enclosing.push_back(Path);
  for (Word &W : splitWords(*Text))
    if (!expand(W.Value, Enclosing, Result))
      Result.Words.push_back(std::move(W));
  Enclosing.pop_back();
  return true;
}

std::optional<ResponseFile> readResponseFile(const std::string &Argument) {
  ResponseFile Result;
  std::vector<fs::path> Enclosing;
  if (!expand(Argument, Enclosing, Result))
    return std::nullopt;
  return Result;
}

std::string writeResponseFile(const std::vector<Word> &Words) {
  std::string Text;
  for (const Word &W : Words)
    Text += W.Spelling + '\n';

  int File = memfd_create("weft-arguments", 0);
  if (File < 0 || write(File, Text.data(), Text.size()) != std::ssize(Text))
    throw Error(std::string("cannot pass a response file to Clang: ") + std::strerror(errno));
  return "@/proc/self/fd/" + std::to_string(File);
}

} // namespace weft::driver
