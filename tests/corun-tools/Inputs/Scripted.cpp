// Launches nothing, but tells the runtime's journal of launches on a scripted clock.
//
// Each argument is a deed below, or a kernel as NAME:CPU:GPU[:SLOWDOWN]: its milliseconds on each
// device alone, and the factor by which the two slow each other. A kernel is launched twice, and
// the second device always starts 1 ms after the first.

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

#include "Settings.h"
#include "corun/Guess.h"
#include "corun/Journal.h"

using namespace weft::runtime;

namespace {

constexpr int64_t Items = 1000, Millisecond = 1'000'000;
constexpr LaunchFeatures Features{Items, 50, 3'000'000, 1'000'000, false};

size_t Devices = 2;

void launch(const std::string &Name, double Cpu, double Gpu, double Slowdown = 1) {
  const bool IsWhole = Name == "atomic";
  const double Share = IsWhole || Devices == 1 ? 1 : settings().Share.value_or(Gpu / (Cpu + Gpu));
  const bool IsSplit = Share > 0 && Share < 1, InTurns = settings().TakesTurns;
  const auto TallyOf = [&](double Part, double Alone, int64_t Start) -> Deal::Tally {
    const auto Busy =
        static_cast<int64_t>(Part * Alone * Millisecond * (IsSplit && !InTurns ? Slowdown : 1));
    return {static_cast<int64_t>(Part * Items + 0.5), Part > 0, Start, Start + Busy, Busy};
  };
  const Deal::Tally First = TallyOf(Share, Cpu, 0);
  const Deal::Tally Second = TallyOf(1 - Share, Gpu, InTurns ? First.End : IsSplit * Millisecond);
  const PartRecord Parts[] = {{"lanes", "a CPU", First, 0}, {"cuda:0", "a GPU", Second, 500'000}};
  noteLaunch({Name, Features, 0, std::max(First.End, Second.End), std::span(Parts, Devices),
              IsWhole ? "it has global atomics" : ""});
}

/// Counts this run in the file `runs`, and returns its number.
long countRun() {
  std::FILE *const File = std::fopen("runs", "a");
  std::fputc('\n', File);
  const long Number = std::ftell(File);
  std::fclose(File);
  return Number;
}

void flood() {
  std::vector<std::jthread> Threads;
  for (int Thread = 0; Thread < 4; ++Thread)
    Threads.emplace_back([] {
      for (int Number = 0; Number < 5000; ++Number)
        launch("k" + std::to_string(Number), 1, 1);
    });
}

void perform(const std::string &Word) {
  char Name[100];
  double Cpu = 0, Gpu = 0, Slowdown = 1;
  long Run = 0;
  if (std::sscanf(Word.c_str(), "%99[^:]:%lf:%lf:%lf", Name, &Cpu, &Gpu, &Slowdown) >= 3) {
    launch(Name, Cpu, Gpu, Slowdown);
    launch(Name, Cpu, Gpu, Slowdown);
  } else if (std::sscanf(Word.c_str(), "fail-in-run=%ld", &Run) == 1) {
    if (countRun() == Run)
      stop("out of luck", 7);
  } else if (std::sscanf(Word.c_str(), "wait-in-run=%ld", &Run) == 1) {
    if (countRun() == Run) {
      alarm(60);
      std::fclose(std::fopen("waiting", "w"));
      pause();
    }
  } else if (Word == "count") {
    std::printf("run %ld\n", countRun());
  } else if (Word == "depend") {
    std::printf("%d\n", settings().Share > 0.85);
  } else if (Word == "one-device") {
    Devices = 1;
  } else if (Word == "guess") {
    std::printf("guess %g\n", guessShare(Features).value_or(-1));
  } else if (Word == "fork") {
    if (fork() == 0) {
      launch("child", 1, 1);
      std::exit(0);
    }
    wait(nullptr);
  } else if (Word == "late") {
    std::atexit([] { launch("late", 1, 1); });
  } else if (Word == "vanish") {
    _exit(0);
  } else if (Word == "flood") {
    flood();
  } else {
    stop("unknown deed " + Word);
  }
}

} // namespace

int main(int Count, char **Arguments) {
  for (int At = 1; At < Count; ++At)
    perform(Arguments[At]);
}
