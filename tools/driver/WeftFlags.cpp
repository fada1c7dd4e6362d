#include "WeftFlags.h"

#include "Error.h"

namespace weft::driver {

static unsigned parseWidth(std::string_view Value) {
  for (unsigned Width = 2; Width <= 64; Width *= 2)
    if (Value == std::to_string(Width))
      return Width;
  throw UsageError("invalid value '" + std::string(Value) +
                   "' in '--weft-width='; valid values are 2, 4, 8, 16, 32, 64");
}

static std::string parseDrivers(std::string_view Value) {
  for (const char *Valid : {"opencl", "cuda", "opencl,cuda", "cuda,opencl"})
    if (Value == Valid)
      return Valid;
  throw UsageError("invalid value '" + std::string(Value) +
                   "' in '--weft-offload='; valid values are 'opencl', 'cuda' and 'opencl,cuda'");
}

bool WeftFlags::accept(std::string_view Argument) {
  constexpr std::string_view WidthPrefix = "--weft-width=", OffloadPrefix = "--weft-offload=";
  if (!Argument.starts_with("--weft"))
    return false;
  if (Argument == "--weft-off")
    Off = true;
  else if (Argument == "--weft-force")
    Force = true;
  else if (Argument == "--weft-offload")
    Offload = "opencl,cuda";
  else if (Argument.starts_with(OffloadPrefix))
    Offload = parseDrivers(Argument.substr(OffloadPrefix.size()));
  else if (Argument.starts_with(WidthPrefix))
    Width = parseWidth(Argument.substr(WidthPrefix.size()));
  else
    throw UsageError("unknown flag '" + std::string(Argument) +
                     "'; valid flags are --weft-force, --weft-off, "
                     "--weft-offload[=opencl,cuda], --weft-width=N");
  return true;
}

std::vector<std::string> WeftFlags::pluginOptions() const {
  std::vector<std::string> Options;
  if (Force)
    Options.emplace_back("-weft-force");
  if (Width != 0)
    Options.push_back("-weft-width=" + std::to_string(Width));
  if (!Offload.empty())
    Options.push_back("-weft-offload=" + Offload);
  return Options;
}

const char *WeftFlags::help() {
  return R"(
WEFT OPTIONS:
  --weft-force            Transform every legal loop, whatever the cost model says; for testing
  --weft-off              Behave as plain Clang
  --weft-offload[=<list>] Also embed GPU kernels, for opencl, cuda or (the default) opencl,cuda
  --weft-width=<N>        Use N lanes, a power of two from 2 to 64; for testing
  -Rpass=weft             Report the loops that Weft transformed
  -Rpass-missed=weft      Report the loops that Weft left alone, and why
)";
}

} // namespace weft::driver
