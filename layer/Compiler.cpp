#include "Compiler.h"

#include <cstring>
#include <dlfcn.h>
#include <filesystem>
#include <memory>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "device/Device.h"

namespace weft::layer {
namespace {

namespace fs = std::filesystem;
using runtime::DeviceError;

/// Found while the library is loaded: its path may be relative, and the program may change folder.
const fs::path &Compiler = *[] {
  Dl_info Own{};
  dladdr(reinterpret_cast<void *>(&compilerIdentity), &Own);
  std::error_code Ignored;
  return new fs::path(
      fs::canonical(Own.dli_fname, Ignored).parent_path().parent_path().parent_path() /
      "bin/weftcc");
}();

/// A file without a name.
class Scratch {
public:
  explicit Scratch(const std::string &Text = "") : Number(memfd_create("weft", MFD_CLOEXEC)) {
    if (pwrite(Number, Text.data(), Text.size(), 0) != std::ssize(Text)) {
      close(Number);
      throw DeviceError("there is no room for the compiler's files");
    }
  }
  ~Scratch() { close(Number); }
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;

  [[nodiscard]] std::string text() const {
    std::string Text(std::max<off_t>(lseek(Number, 0, SEEK_END), 0), '\0');
    Text.resize(std::max<ssize_t>(pread(Number, Text.data(), Text.size(), 0), 0));
    return Text;
  }

  const int Number;
};

std::string firstComplaint(const std::string &Errors) {
  const size_t Start = Errors.find("error: ");
  return Start == std::string::npos ? "" : Errors.substr(Start, Errors.find('\n', Start) - Start);
}

} // namespace

std::string runCompiler(const std::vector<std::string> &Options, const std::string &Text) {
  std::vector<std::string> Words{Compiler, "--target=spir64", "-w", "-x", "cl", "-"};
  Words.insert(Words.end(), Options.begin(), Options.end());
  std::vector<char *> Line(Words.size() + 1);
  for (size_t At = 0; At < Words.size(); ++At)
    Line[At] = Words[At].data();

  const Scratch In(Text), Out, Errors;
  posix_spawn_file_actions_t Actions;
  posix_spawn_file_actions_init(&Actions);
  posix_spawn_file_actions_adddup2(&Actions, In.Number, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&Actions, Out.Number, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&Actions, Errors.Number, STDERR_FILENO);
  // Includes are looked for in the working folder, which may no longer be that of the build.
  posix_spawn_file_actions_addchdir_np(&Actions, "/");
  pid_t Child = 0;
  const int Failure = posix_spawn(&Child, Line[0], &Actions, nullptr, Line.data(), environ);
  posix_spawn_file_actions_destroy(&Actions);
  if (Failure != 0)
    throw DeviceError("cannot run " + Words[0] + ": " + std::strerror(Failure));

  // The program may have reaped the child, so the status is not all that counts.
  int Status = 0;
  while (waitpid(Child, &Status, 0) < 0 && errno == EINTR) {
  }
  if (const std::string Complaint = firstComplaint(Errors.text());
      Status != 0 || !Complaint.empty())
    throw DeviceError("Clang cannot compile it" + (Complaint.empty() ? "" : ": " + Complaint));
  return Out.text();
}

std::string compilerIdentity() {
  std::error_code Ignored;
  return std::to_string(fs::last_write_time(Compiler, Ignored).time_since_epoch().count());
}

} // namespace weft::layer
