// One build of a program from source, and the further builds that splitting its kernels takes.

#pragma once

#include <atomic>
#include <condition_variable>

#include "Survey.h"

namespace weft::layer {

/// A kernel on one worker, built with a grid's prelude.
struct Piece {
  Held<cl_kernel> Handle;
  /// Why there is no handle.
  std::string Problem;
  /// The largest work-group, in all and in each dimension.
  size_t MostItems = 0;
  std::vector<size_t> Widest;
};

/// What is needed to split one kernel on grids of one kind. It does not change once it is made.
struct Preparation {
  /// If this is not empty, the rest may be.
  std::string WhyWhole;
  const KernelFacts *Facts = nullptr;
  /// One for each worker. That of the program's own device is in the program's context.
  std::vector<Piece> Pieces;
};

class Build : public std::enable_shared_from_this<Build> {
public:
  /// `Devices` is empty if it is for all of the context's.
  Build(Source Program, cl_context Context, std::vector<cl_device_id> Devices);

  [[nodiscard]] const Source &source() const { return Program; }
  [[nodiscard]] cl_context context() const { return Context.get(); }
  [[nodiscard]] bool isFor(cl_device_id Device) const;

  /// Null until it is certain that the survey saw the code that `Device` runs, and for a kernel
  /// that the survey lacks.
  [[nodiscard]] const KernelFacts *factsOf(const std::string &Kernel, cl_device_id Device) const;

  /// The first call has another thread prepare the kernel, and waits for `Patience` nanoseconds;
  /// later ones wait only if that is `Forever`. Null if it is not done. `Home` is the program's
  /// device.
  const Preparation *prepare(const std::string &Kernel, const std::string &Prelude,
                             cl_device_id Home, int64_t Patience);
  static constexpr int64_t Forever = INT64_MAX;

private:
  struct Request {
    std::string Kernel, Prelude;
    cl_device_id Home;
    auto operator<=>(const Request &) const = default;
  };
  struct Variant {
    Held<cl_program> Handle;
    std::string Problem;
  };

  [[nodiscard]] const KernelFacts *surveyed(const std::string &Kernel) const;
  void confirm(cl_device_id Home);
  void fulfil(const Request &Wanted);
  Preparation makePreparation(const Request &Wanted);
  const KernelFacts &survey(const Request &Wanted);
  Piece makePiece(const Request &Wanted, unsigned Worker);
  Held<cl_program> compile(const std::string &Prelude, cl_context Within, cl_device_id Device);

  const Source Program;
  const Held<cl_context> Context;
  const std::vector<cl_device_id> Devices;

  /// These belong to the one thread in the process that is preparing something.
  std::optional<Survey> Surveyed;
  std::string SurveyProblem;
  std::map<std::tuple<std::string, cl_context, cl_device_id>, Variant> Variants;

  mutable std::mutex Lock;
  /// The program's devices for which the survey holds.
  std::set<cl_device_id> Confirmed;
  std::condition_variable Progress;
  std::map<Request, std::optional<Preparation>> Preparations;
};

} // namespace weft::layer
