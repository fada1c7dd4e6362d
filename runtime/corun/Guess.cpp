#include "corun/Guess.h"

#include <stdexcept>
#include <unistd.h>

#include "Settings.h"
#include "corun/Model.h"
#include "device/HostState.h"

namespace weft::runtime {
namespace {

/// Null if there is none. It lives as long as the process.
const Model *loadModel() {
  const std::string &Named = settings().ModelFile;
  const std::string Path = Named.empty() ? defaultModelPath() : Named;
  if (Named.empty() && access(Path.c_str(), F_OK) != 0)
    return nullptr;
  try {
    return new Model(readModel(Path));
  } catch (const std::runtime_error &Error) {
    if (!Named.empty())
      stop(std::string(Error.what()) + " (WEFT_MODEL names it)", WrongUsage);
    notice(std::string(Error.what()) +
           "; going on without it, until `weft corun train` replaces it");
    return nullptr;
  }
}

} // namespace

std::optional<double> guessShare(const LaunchFeatures &Launch) {
  const CallScope KeepsErrnoAndFlags;
  static const Model *const Trained = loadModel();
  if (!Trained)
    return std::nullopt;
  return consult(Trained->BeforeLaunch, valuesOf(Launch)).Odds.share();
}

} // namespace weft::runtime
