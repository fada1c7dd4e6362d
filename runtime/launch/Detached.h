// A launch whose kernel runs while the thread does something else. All of it needs the large stack.

#pragma once

#include "launch/Job.h"

namespace weft::runtime {

class Detached : public Job {
public:
  using Job::Job;

  // Each returns false if the device failed or declined, and the points are the host's to run.

  /// Gives the data to the device, on the thread's channel of that number.
  bool send(unsigned Number, bool WritesInPlace);
  bool takeOff(int64_t First, int64_t Count);
  /// Waits for the kernel and stores its results: all, or those in `Parts` if there are any.
  bool land(std::span<const Range> Parts = {});

  /// Waits for the kernel, whose results nobody needs.
  void discard();

  [[nodiscard]] int errorCode() const { return Commands->errorCode(); }

private:
  bool attempt(auto Work);

  Channel *Way = nullptr;
  std::unique_ptr<Transfer> Data;
  std::unique_ptr<Run> Commands;
};

} // namespace weft::runtime
