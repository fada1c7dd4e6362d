// The shapes of one kernel on one device, and the tuner that chooses among them.

#pragma once

#include <map>

#include "corun/Tuner.h"
#include "strategy/Routes.h"

namespace weft::runtime {

/// Thread-safe.
class Shapes {
public:
  Shapes(Device &Target, const Routes &Usual, std::string Location);

  /// Builds it if need be. Null if that fails.
  const Program *program(Shape As);

  Tuner Search;

private:
  Device &Target;
  const Routes &Usual;
  const std::string Location;
  std::mutex Lock;
  std::map<Shape, std::unique_ptr<Routes>> Built;
};

} // namespace weft::runtime
