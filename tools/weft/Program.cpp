#include "Program.h"

#include <chrono>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <memory>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

#include "Signals.h"
#include "Temporary.h"

namespace weft::tool {
namespace {

constexpr long ErrorBytesShown = 2000;

using File = std::unique_ptr<std::FILE, decltype([](std::FILE *F) { std::fclose(F); })>;

[[noreturn]] void fail(const std::string &What, int Code = errno) {
  throw std::system_error(Code, std::generic_category(), What);
}

File namelessFile() {
  const TemporaryFile Named;
  File Opened(std::fopen(Named.path().c_str(), "w+e"));
  if (!Opened)
    fail("cannot open '" + Named.path() + "'");
  return Opened;
}

std::vector<std::string> environmentWith(const Variables &Changes) {
  std::vector<std::string> All;
  for (char **Entry = environ; *Entry; ++Entry)
    if (!Changes.contains(std::string(*Entry, std::strcspn(*Entry, "="))))
      All.emplace_back(*Entry);
  for (const auto &[Name, Value] : Changes)
    if (!Value.empty())
      All.push_back(Name + "=" + Value);
  return All;
}

std::vector<char *> pointersTo(std::vector<std::string> &Words) {
  std::vector<char *> Pointers;
  Pointers.reserve(Words.size() + 1);
  for (std::string &Word : Words)
    Pointers.push_back(Word.data());
  Pointers.push_back(nullptr);
  return Pointers;
}

pid_t start(std::vector<std::string> Command, std::vector<std::string> Environment,
            const std::vector<std::FILE *> &Streams) {
  posix_spawn_file_actions_t Actions;
  posix_spawn_file_actions_init(&Actions);
  for (int Number = 0; Number < std::ssize(Streams); ++Number)
    posix_spawn_file_actions_adddup2(&Actions, fileno(Streams[Number]), Number);
  pid_t Child = 0;
  const int Error = posix_spawnp(&Child, Command.front().c_str(), &Actions, nullptr,
                                 pointersTo(Command).data(), pointersTo(Environment).data());
  posix_spawn_file_actions_destroy(&Actions);
  if (Error == ENOENT && Command.front().find('/') == std::string::npos &&
      access(Command.front().c_str(), X_OK) == 0)
    fail("cannot run '" + Command.front() + "' (did you mean './" + Command.front() + "'?)", Error);
  if (Error != 0)
    fail("cannot run '" + Command.front() + "'", Error);
  return Child;
}

int waitFor(pid_t Child, const std::string &Name, rusage *Usage) {
  const SignalRelay::Receiver Receiving(Child);
  int Status = 0;
  while (wait4(Child, &Status, 0, Usage) < 0)
    if (errno != EINTR)
      fail("cannot wait for '" + Name + "'");
  return Status;
}

size_t hashOf(std::FILE *Output) {
  if (std::fseek(Output, 0, SEEK_SET) != 0)
    fail("cannot read the program's output");
  std::vector<char> Block(1 << 16);
  size_t Hash = 0;
  while (const size_t Bytes = std::fread(Block.data(), 1, Block.size(), Output))
    Hash = 31 * Hash + std::hash<std::string_view>()({Block.data(), Bytes});
  return Hash;
}

std::string endOf(std::FILE *Errors) {
  if (std::fseek(Errors, -ErrorBytesShown, SEEK_END) != 0 && std::fseek(Errors, 0, SEEK_SET) != 0)
    return "";
  std::string Text(ErrorBytesShown, '\0');
  Text.resize(std::fread(Text.data(), 1, Text.size(), Errors));
  Text.erase(Text.find_last_not_of('\n') + 1);
  return Text;
}

std::string describeFailure(const std::string &Name, int Status, const Variables &Changes,
                            const std::string &Errors) {
  std::string Text = "'" + Name + "' ";
  Text += WIFSIGNALED(Status)
              ? "was ended by a signal (" + std::string(strsignal(WTERMSIG(Status))) + ")"
              : "exited with status " + std::to_string(WEXITSTATUS(Status));
  Text += " under";
  for (const auto &[Variable, Value] : Changes)
    if (!Value.empty())
      Text += " " + Variable + "=" + Value;
  return Errors.empty() ? Text : Text + "; its last messages were:\n" + Errors;
}

double secondsOf(const timeval &Time) { return Time.tv_sec + Time.tv_usec / 1e6; }

} // namespace

Outcome runProgram(const std::vector<std::string> &Command, const Variables &Changes,
                   const std::string &Input) {
  const File In(std::fopen(Input.c_str(), "re"));
  if (!In)
    fail("cannot read '" + Input + "'");
  const File Out = namelessFile(), Errors = namelessFile();

  const auto Start = std::chrono::steady_clock::now();
  const pid_t Child = start(Command, environmentWith(Changes), {In.get(), Out.get(), Errors.get()});
  rusage Usage{};
  const int Status = waitFor(Child, Command.front(), &Usage);
  const std::chrono::duration<double> Took = std::chrono::steady_clock::now() - Start;

  SignalRelay::throwIfCaught();
  if (Status != 0)
    throw std::runtime_error(
        describeFailure(Command.front(), Status, Changes, endOf(Errors.get())));
  return {Took.count(), secondsOf(Usage.ru_utime) + secondsOf(Usage.ru_stime), hashOf(Out.get()),
          endOf(Errors.get())};
}

int runAttached(const std::vector<std::string> &Command, const Variables &Changes) {
  return waitFor(start(Command, environmentWith(Changes), {}), Command.front(), nullptr);
}

void becomeProgram(std::vector<std::string> Command) {
  execvp(Command.front().c_str(), pointersTo(Command).data());
  const int Error = errno;
  fail("cannot run '" + Command.front() + "'", Error);
}

std::string shellText(const std::vector<std::string> &Command) {
  std::string Text;
  for (const std::string &Word : Command) {
    Text += Text.empty() ? "" : " ";
    if (!Word.empty() && Word.find_first_of(" \t\n!\"#$&'()*;<>?[\\]^`{|}~") == std::string::npos) {
      Text += Word;
      continue;
    }
    Text += '\'';
    for (const char Each : Word)
      Text += Each == '\'' ? "'\\''" : std::string(1, Each);
    Text += '\'';
  }
  return Text;
}

} // namespace weft::tool
