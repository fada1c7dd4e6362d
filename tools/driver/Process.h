// Runs other programs. Each function throws Error if the program cannot be started.

#ifndef WEFT_DRIVER_PROCESS_H
#define WEFT_DRIVER_PROCESS_H

#include <string>
#include <vector>

namespace weft::driver {

/// A program's path, then its arguments.
using Command = std::vector<std::string>;

/// Turns this process into \p C, which so inherits its streams and signals and owns its status.
[[noreturn]] void replaceProcess(const Command &C);

/// Runs \p C and returns its exit status. If a signal ends it, that signal ends this process too.
int runToEnd(const Command &C);

/// Runs \p C and returns its standard output. Its standard error is dropped.
std::string captureOutput(const Command &C);

} // namespace weft::driver

#endif
