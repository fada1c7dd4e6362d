// Runs the `weftcc` that was installed with this library.

#pragma once

#include <string>
#include <vector>

namespace weft::layer {

/// Its standard output for OpenCL C `Text`. Throws a DeviceError with its first complaint.
std::string runCompiler(const std::vector<std::string> &Options, const std::string &Text);

/// Changes when the compiler does.
std::string compilerIdentity();

} // namespace weft::layer
