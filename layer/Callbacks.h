// A driver calls the program back on a thread that a launch of the layer may be waiting for. The
// callback may in turn wait for the thread that is in that launch, so it then runs elsewhere.

#pragma once

#include <functional>

namespace weft::layer {

/// Marks the time in which the layer waits for drivers within a call of the program's. It starts
/// before the test for open callbacks.
class Vigil {
public:
  Vigil();
  ~Vigil();
  Vigil(const Vigil &) = delete;
  Vigil &operator=(const Vigil &) = delete;
};

/// Runs `Work` at once, or during a vigil on another thread, in the order of these calls.
void callBack(std::function<void()> Work);

} // namespace weft::layer
