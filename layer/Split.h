// Runs one launch on the workers.

#pragma once

#include "Exchange.h"
#include "corun/Journal.h"

namespace weft::layer {

/// Who takes part, and how.
struct Lineup {
  Deal::Rule Follow = Deal::Rule::Fixed;
  /// For each worker. One without a share is left out.
  std::vector<double> Shares;
  /// Work-items a nanosecond; 0 if unknown.
  std::vector<double> Rates;
};

/// Times are on the clock of now(), less the time in which a driver was compiling.
struct Outcome {
  cl_int Code = CL_SUCCESS;
  /// If not empty, nothing has been run, for this reason.
  std::string WhyWhole;
  int64_t Start = 0, End = 0;
  /// For each worker: what it did, and the time that its device spent on that.
  std::vector<PartRecord> Parts;
  std::vector<int64_t> DeviceTimes;

  /// Starts now.
  Outcome();
};

/// All commands that the launch depends on have ended. So has the launch when this returns.
Outcome runSplit(const Job &Work, const Preparation &Prepared, const Lineup &Plan);

struct KernelTime {
  /// On the device, and what the driver spent on compiling first.
  int64_t Running, Compiling;
};

/// Waits for a kernel that began to be enqueued at `Start`, on a queue with profiling. Throws a
/// DeviceError if it has failed.
KernelTime awaitKernel(cl_command_queue Queue, Held<cl_event> Done, int64_t Start);

} // namespace weft::layer
