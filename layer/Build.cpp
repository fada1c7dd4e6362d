#include "Build.h"

#include <thread>
#include <unistd.h>
#include <utility>

#include "Process.h"
#include "Settings.h"
#include "Workers.h"
#include "trace/Record.h"

namespace weft::layer {
namespace {

/// Offsets outside the cut are constants, and a program may have any number of them.
constexpr size_t MostVariants = 16;

/// A thread of the layer also holds it while it lets go of its build.
std::recursive_mutex Preparing;
std::atomic<bool> IsExiting;

void awaitPreparations(bool IsLast) {
  if (IsLast)
    IsExiting = true;
  if (!isForkedChild())
    const std::scoped_lock Hold(Preparing);
}

/// A driver's compiler must not be running when its static objects are destroyed. It makes some as
/// it runs, and `exit` destroys those before it calls any earlier handler. Only the destructors of
/// the exiting thread's own objects come sooner.
void holdBackExit() {
  struct Guard {
    ~Guard() { awaitPreparations(/*IsLast=*/gettid() == getpid()); }
  };
  thread_local const Guard Own;
  static const int Registered [[maybe_unused]] =
      std::atexit([] { awaitPreparations(/*IsLast=*/true); });
}

void requireNotExiting() {
  if (IsExiting)
    throw DeviceError("the program is exiting");
}

std::string firstComplaint(cl_program Failed, cl_device_id Device) {
  const std::string Log = textOf(Below.clGetProgramBuildInfo, Failed, Device, CL_PROGRAM_BUILD_LOG);
  const size_t Start = Log.find("error");
  return Start == std::string::npos ? "its build failed"
                                    : Log.substr(Start, Log.find('\n', Start) - Start);
}

Held<cl_context> retained(cl_context Context) {
  Below.clRetainContext(Context);
  return Held<cl_context>(Context);
}

} // namespace

Build::Build(Source Program, cl_context Context, std::vector<cl_device_id> Devices)
    : Program(std::move(Program)), Context(retained(Context)), Devices(std::move(Devices)) {}

bool Build::isFor(cl_device_id Device) const {
  return Devices.empty() || std::ranges::count(Devices, Device) != 0;
}

const KernelFacts *Build::factsOf(const std::string &Kernel, cl_device_id Device) const {
  const std::scoped_lock Hold(Lock);
  return Confirmed.contains(Device) ? surveyed(Kernel) : nullptr;
}

void Build::confirm(cl_device_id Home) {
  const std::scoped_lock Hold(Lock);
  Confirmed.insert(Home);
}

const KernelFacts *Build::surveyed(const std::string &Kernel) const {
  if (!Surveyed)
    return nullptr;
  const auto Found = Surveyed->Kernels.find(Kernel);
  return Found == Surveyed->Kernels.end() ? nullptr : &Found->second;
}

const Preparation *Build::prepare(const std::string &Kernel, const std::string &Prelude,
                                  cl_device_id Home, int64_t Patience) {
  const Request Wanted{Kernel, Prelude, Home};
  std::unique_lock Hold(Lock);
  const auto [Entry, IsNew] = Preparations.try_emplace(Wanted);
  const std::optional<Preparation> &Result = Entry->second;
  if (IsNew) {
    Hold.unlock();
    if (Patience == Forever || !std::ranges::all_of(workers(), &Worker::IsThreadSafe)) {
      fulfil(Wanted);
    } else {
      holdBackExit();
      const SetupScope Scope;
      try {
        std::thread([Self = shared_from_this(), Wanted]() mutable {
          const std::scoped_lock Only(Preparing);
          std::exchange(Self, nullptr)->fulfil(Wanted);
        }).detach();
      } catch (const std::system_error &) {
        fulfil(Wanted);
      }
    }
    Hold.lock();
  }
  const auto IsDone = [&] { return Result.has_value(); };
  if (Patience == Forever)
    Progress.wait(Hold, IsDone);
  else if (IsNew)
    Progress.wait_for(Hold, std::chrono::nanoseconds(Patience), IsDone);
  return Result ? &*Result : nullptr;
}

void Build::fulfil(const Request &Wanted) {
  const std::scoped_lock Only(Preparing);
  Preparation Made = makePreparation(Wanted);
  const std::scoped_lock Hold(Lock);
  Preparations[Wanted] = std::move(Made);
  Progress.notify_all();
}

Preparation Build::makePreparation(const Request &Wanted) {
  Preparation Made;
  try {
    Made.Facts = &survey(Wanted);
    Made.WhyWhole = Made.Facts->WhyWhole;
  } catch (const DeviceError &Error) {
    Made.WhyWhole = Error.what();
  }
  for (unsigned Worker = 0; Made.WhyWhole.empty() && Worker < workers().size(); ++Worker) {
    const Piece &Own = Made.Pieces.emplace_back(makePiece(Wanted, Worker));
    // Only that build shows that the survey saw the code that the program's own device runs.
    if (workerOf(Wanted.Home) == Worker)
      Made.WhyWhole = Own.Problem;
  }
  if (Made.WhyWhole.empty() && !workerOf(Wanted.Home) && !Surveyed->Guard.empty())
    Made.WhyWhole = "its source tests macros, and the program's own device is not a worker";
  if (Made.WhyWhole.empty() || (Surveyed && Surveyed->Guard.empty()))
    confirm(Wanted.Home);
  return Made;
}

const KernelFacts &Build::survey(const Request &Wanted) {
  requireNotExiting();
  if (!Surveyed && SurveyProblem.empty())
    try {
      Surveyed = surveyOf(Program, Wanted.Home);
    } catch (const DeviceError &Error) {
      SurveyProblem = Error.what();
    }
  if (const KernelFacts *Facts = surveyed(Wanted.Kernel))
    return *Facts;
  throw DeviceError(Surveyed ? "Clang does not see this kernel in its source" : SurveyProblem);
}

Piece Build::makePiece(const Request &Wanted, unsigned Number) {
  Worker &Own = workers()[Number];
  const bool IsHome = workerOf(Wanted.Home) == Number;
  cl_device_id Device = IsHome ? Wanted.Home : Own.Device;
  Piece Made;
  try {
    requireNotExiting();
    if (!IsHome)
      Own.open();
    cl_context Within = IsHome ? Context.get() : Own.Context;
    const auto [Entry, IsNew] = Variants.try_emplace({Wanted.Prelude, Within, Device});
    Variant &Built = Entry->second;
    if (IsNew) {
      const int64_t Start = now();
      try {
        // PoCL may abort if two devices of one kind run the very same code at once.
        const std::string Mark = "typedef int weft_worker_" + std::to_string(Number) + ";\n";
        Built.Handle = compile(Mark + Wanted.Prelude, Within, Device);
      } catch (const DeviceError &Error) {
        Built.Problem = Error.what();
      }
      if (isRecording())
        recordActivity(accountOf(Wanted.Kernel), Activity::Build, Own.Id, 0, Start, now());
    }
    if (!Built.Handle)
      throw DeviceError(Built.Problem);
    Made.Handle =
        make("clCreateKernel", Below.clCreateKernel, Built.Handle.get(), Wanted.Kernel.c_str());
    Made.MostItems = numberOf<size_t>(Below.clGetKernelWorkGroupInfo, Made.Handle.get(), Device,
                                      CL_KERNEL_WORK_GROUP_SIZE);
    Made.Widest = arrayOf<size_t>(Below.clGetDeviceInfo, Device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
    Made.Widest.resize(3);
  } catch (const DeviceError &Error) {
    Made.Problem = "on " + Own.Id + ", " + Error.what();
  }
  return Made;
}

Held<cl_program> Build::compile(const std::string &Prelude, cl_context Within,
                                cl_device_id Device) {
  if (Variants.size() > MostVariants * workers().size())
    throw DeviceError("it has too many different offsets");
  std::string Options = "-w";
  for (const std::string &Each : Program.options(/*WithVendors=*/Within == Context.get()))
    Options += Each.find(' ') == std::string::npos ? " " + Each : " -I \"" + Each.substr(2) + '"';
  const std::string Text = Surveyed->Guard + Prelude + "#line 1\n" + Program.Text;
  const char *Start = Text.c_str();
  Held<cl_program> Made = make("clCreateProgramWithSource", Below.clCreateProgramWithSource, Within,
                               1, &Start, nullptr);
  if (Below.clBuildProgram(Made.get(), 1, &Device, Options.c_str(), nullptr, nullptr) != CL_SUCCESS)
    throw DeviceError(firstComplaint(Made.get(), Device));
  requireGuardHeld(textOf(Below.clGetProgramInfo, Made.get(), CL_PROGRAM_KERNEL_NAMES));
  Program.requireUnchanged(Surveyed->Includes);
  return Made;
}

} // namespace weft::layer
