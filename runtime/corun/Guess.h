#pragma once

#include <optional>

#include "corun/Features.h"

namespace weft::runtime {

/// The first worker's share, from 0 to 1, by the model that `weft corun train` made: the one that
/// `WEFT_MODEL` names, or else the one in the cache folder. Nothing if there is none. Thread-safe.
std::optional<double> guessShare(const LaunchFeatures &Launch);

} // namespace weft::runtime
