// The WEFT_TEST_* variables that steer the stand-in CUDA driver and the OpenCL layer.

#pragma once

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <initializer_list>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

namespace weft::testing {

/// Ends the program. An error code would only send the loop to the CPU, and the test would pass.
[[noreturn]] inline void refuse(const std::string &Why) {
  std::fprintf(stderr, "test driver: %s\n", Why.c_str());
  std::abort();
}

inline std::vector<std::string> wordsOf(const char *Variable) {
  const char *Value = std::getenv(Variable);
  std::vector<std::string> Words;
  for (const auto Word : std::views::split(std::string_view(Value ? Value : ""), ','))
    Words.emplace_back(Word.begin(), Word.end());
  return Words;
}

inline void requireOneOf(const char *Variable, const std::string &Word,
                         std::initializer_list<std::string_view> Valid) {
  if (std::ranges::count(Valid, Word) != 0)
    return;
  std::string List;
  for (const std::string_view Each : Valid)
    List.append(" ").append(Each);
  refuse("'" + Word + "' in " + Variable + " is none of:" + List);
}

/// Whether the variable holds `Word`. All of its words must be among `Valid`.
inline bool isSet(const char *Variable, std::string_view Word,
                  std::initializer_list<std::string_view> Valid) {
  const std::vector<std::string> Words = wordsOf(Variable);
  for (const std::string &Each : Words)
    requireOneOf(Variable, Each, Valid);
  return std::ranges::count(Words, Word) != 0;
}

/// Appends a line to the file WEFT_TEST_LOG.
inline void record(const std::string &Line) {
  const char *Path = std::getenv("WEFT_TEST_LOG");
  if (!Path)
    return;
  std::FILE *File = std::fopen(Path, "ae");
  if (!File)
    refuse(std::string("cannot write ") + Path);
  std::fprintf(File, "%s\n", Line.c_str());
  std::fclose(File);
}

/// `STEP` fails each time, `STEP:N` the Nth time, and `STEP:N+` from then on.
struct Fault {
  explicit Fault(const std::string &Word) : Step(Word.substr(0, Word.find(':'))) {
    requireOneOf("WEFT_TEST_FAULT", Step,
                 {"init", "no-device", "context", "queue", "build", "binary", "allocate", "pin",
                  "resident", "share", "upload", "launch", "kernel", "download"});
    if (Step == Word)
      return;
    char *End = nullptr;
    First = std::strtol(&Word[Step.size() + 1], &End, 10);
    Repeats = std::string_view(End) == "+";
    if (First < 1 || (*End && !Repeats))
      refuse("'" + Word + "' in WEFT_TEST_FAULT is not STEP, STEP:N or STEP:N+");
  }

  std::string Step;
  long First = 1;
  bool Repeats = true;
  std::atomic<long> Seen = 0;
};

/// Counts one more `Step`, and tells whether WEFT_TEST_FAULT makes it fail.
inline bool fails(const std::string &Step) {
  static std::deque<Fault> &Faults = []() -> std::deque<Fault> & {
    const std::vector<std::string> Words = wordsOf("WEFT_TEST_FAULT");
    return *new std::deque<Fault>(Words.begin(), Words.end());
  }();
  bool Fails = false;
  for (Fault &Each : Faults)
    if (Each.Step == Step) {
      const long Number = ++Each.Seen;
      Fails |= Number == Each.First || (Each.Repeats && Number > Each.First);
    }
  if (Fails)
    record("fault " + Step);
  return Fails;
}

inline bool deviceIs(std::string_view Trait) {
  return isSet("WEFT_TEST_DEVICE", Trait,
               {"gpu", "nvidia", "big-endian", "no-double", "no-division", "no-subnormals",
                "resident", "mps"});
}

} // namespace weft::testing
