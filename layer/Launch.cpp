// Decides what becomes of one launch.
//
// Most launches pass to the driver as they are. The layer runs one itself to split it or to time
// it, and does so within the call: it waits for what the launch depends on, runs it on queues of
// its own, and gives the program a marker as its event. OpenCL lets a command end before its
// enqueue returns. But waiting would never end if an earlier command were itself waiting for the
// program, so then the launch passes. So does one that is invalid, and the driver answers with its
// own error.

#include "Launch.h"

#include "Callbacks.h"
#include "Policy.h"
#include "Process.h"
#include "Settings.h"
#include "Workers.h"
#include "trace/Record.h"

namespace weft::layer {
namespace {

/// The operands of the program's call.
struct Call {
  cl_command_queue Into;
  cl_kernel Handle;
  cl_uint Dimensions;
  const size_t *Offset, *Size, *Group;
  cl_uint Awaited;
  const cl_event *WaitList;
  cl_event *Done;

  [[nodiscard]] cl_int pass() const {
    return Below.clEnqueueNDRangeKernel(Into, Handle, Dimensions, Offset, Size, Group, Awaited,
                                        WaitList, Done);
  }
};

/// Empty if the layer may wait for the program's commands.
std::string_view whyNotWait() {
  if (const char *Reason = objects().Blindness)
    return Reason;
  if (objects().OpenUserEvents > 0)
    return "a user event is open";
  return objects().OpenCallbacks > 0 ? "an event's callback is still to come" : "";
}

void noticeLoneDevice() {
  static std::once_flag Once;
  std::call_once(
      Once, notice,
      "co-running needs two OpenCL devices, so kernels run unsplit; `weft devices` lists them");
}

void explainOnce(const std::string &Message) {
  static std::mutex Lock;
  static auto &Said = *new std::set<std::string>;
  const std::scoped_lock Hold(Lock);
  if (Said.insert(Message).second)
    explain(Message);
}

class Launch {
public:
  Launch(const Call &Asked, std::shared_ptr<Queue> Line, Kernel &Called, const Grid &Whole)
      : Asked(Asked), Line(std::move(Line)), Called(Called), Whole(Whole),
        Home(workerOf(this->Line->Device)), IsWatched(isRecording() || isJournalKept()) {
    for (unsigned At = 0; At < Called.Values.size(); ++At)
      Buffers.push_back(objects().Buffers.find(Called.handleIn(At)));
  }

  cl_int run() {
    Advice Next = choose();
    const Preparation *Prepared = Next.Best == Way::Whole ? nullptr : prepare(Next);
    std::unique_lock Alone(Line->Turn, std::defer_lock);
    if (!Prepared && !Next.WantsTime && !IsWatched)
      return pass(Alone);
    const Vigil Waiting;
    if (!takeOver(Alone))
      return pass(Alone);
    if (Prepared) {
      const Job Work{Called, *Prepared->Facts, Whole, Buffers, Line->Own.get(), Home};
      const Outcome Result = runSplit(Work, *Prepared, lineupFor(*Known, Next.Best, features()));
      if (Result.WhyWhole.empty())
        return conclude(Next.Best, Result);
      refuse(Next.Best, Result.WhyWhole);
    }
    return runWhole();
  }

private:
  [[nodiscard]] const KernelFacts *facts() const {
    const KernelFacts *Facts =
        Called.Built ? Called.Built->factsOf(Called.Name, Line->Device) : nullptr;
    return Facts && Facts->Kinds.size() == Buffers.size() ? Facts : nullptr;
  }

  [[nodiscard]] bool mayWrite(unsigned Argument) const {
    return Buffers[Argument] && (!facts() || facts()->mayWrite(Argument));
  }

  [[nodiscard]] LaunchFeatures features() const {
    const KernelFacts *Facts = facts();
    LaunchFeatures Made{Whole.items(), Whole.HasGroup ? Whole.groupItems() : 0};
    Made.UsesLocalMemory = Facts && Facts->UsesLocalMemory;
    for (unsigned At = 0; At < Buffers.size(); ++At) {
      const auto Reads = [&](const Access &Each) { return Each.Parameter == At && !Each.Writes; };
      if (Buffers[At] && (!Facts || std::ranges::any_of(Facts->Accesses, Reads)))
        Made.BytesRead += Buffers[At]->Part.size();
      if (mayWrite(At))
        Made.BytesWritten += Buffers[At]->Part.size();
    }
    return Made;
  }

  /// What can be told without a survey.
  [[nodiscard]] std::string_view plainObstacle() const {
    if (workers().size() < 2)
      return "there is only one device";
    if (!Called.Built)
      return "its program is a binary or was linked, and so has no source";
    if (Called.Built->context() != Line->Context || !Called.Built->isFor(Line->Device))
      return "its program was last built for another device";
    if (!Home &&
        handleOf<cl_device_id>(Below.clGetDeviceInfo, Line->Device, CL_DEVICE_PARENT_DEVICE))
      return "its queue is on a sub-device";
    if (const std::string_view Reason = Whole.whyWhole(); !Reason.empty())
      return Reason;
    return whyNotWait();
  }

  Advice choose() {
    const Settings &Wishes = settings();
    if (workers().size() < 2)
      noticeLoneDevice();
    WhyWhole = plainObstacle();
    if (WhyWhole.empty() && Wishes.Forced != abi::Place::Unset &&
        Wishes.Forced != abi::Place::Corun)
      WhyWhole = "WEFT_PLACE is neither auto nor corun";
    if (!WhyWhole.empty())
      return {};
    if (!Called.Timings)
      Called.Timings = &ledgerOf(Called.Built->source());
    Known = &experienceOf(*Called.Timings, Called.Name, Home, Whole.items());
    if (Wishes.Share || Wishes.Forced == abi::Place::Corun)
      return {Way::Shared, false, Build::Forever};
    if (objects().UsesSeveralDevices) {
      WhyWhole = "the program spreads its work over devices itself";
      return {};
    }
    return advise(*Known, Whole.items());
  }

  /// Null if the launch is to run whole.
  const Preparation *prepare(const Advice &Next) {
    const Preparation *Prepared =
        Called.Built->prepare(Called.Name, Whole.prelude(), Line->Device, Next.Patience);
    if (!Prepared)
      return nullptr;
    const std::string Reason =
        Prepared->WhyWhole.empty() ? obstacle(*Prepared) : Prepared->WhyWhole;
    if (!Reason.empty()) {
      refuse(Next.Best, Reason);
      return nullptr;
    }
    const std::optional<double> Share = settings().Share;
    const bool StaysHome = Home && (Share ? sharesWithFirst(*Share, workers().size())[*Home] == 1
                                          : Whole.units() == 1);
    return StaysHome ? nullptr : Prepared;
  }

  void refuse(Way Wanted, const std::string &Reason) {
    WhyWhole = Reason;
    learnRefusal(*Known, Wanted);
  }

  /// Also drops from `Buffers` the numbers that only look like handles.
  std::string obstacle(const Preparation &Prepared) {
    const KernelFacts &Facts = *Prepared.Facts;
    if (!facts())
      return "Clang sees other parameters than the driver does";
    if (!Whole.HasGroup && Facts.UsesGroups)
      return "it depends on the size of its work-groups, and leaves that to the driver";
    for (unsigned At = 0; At < Buffers.size(); ++At) {
      if (!Called.Sizes[At])
        return "an argument is not set";
      if (Facts.Kinds[At] != KernelFacts::Buffer)
        Buffers[At] = nullptr;
      else if (Buffers[At] ? Buffers[At]->Root->Context != Line->Context : !!Called.handleIn(At))
        return "an argument is not a plain buffer of its context";
    }
    if (sharesHostMemory())
      return "two of its buffers use the same host memory";
    return suitsHome() ? "" : "its work-groups do not suit its own device";
  }

  [[nodiscard]] bool sharesHostMemory() const {
    for (unsigned At = 0; At < Buffers.size(); ++At)
      for (const std::shared_ptr<Buffer> &Other : Buffers)
        if (Other && mayWrite(At) && Other->Root != Buffers[At]->Root &&
            !Other->Root->HostRange.within(Buffers[At]->Root->HostRange).empty())
          return true;
    return false;
  }

  /// Another worker might accept what the program's device would refuse.
  [[nodiscard]] bool suitsHome() const {
    const auto Ask = [&](cl_kernel_work_group_info Name) {
      return arrayOf<size_t>(Below.clGetKernelWorkGroupInfo, Asked.Handle, Line->Device, Name);
    };
    const std::vector<size_t> Required = Ask(CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    const std::vector<size_t> Most = Ask(CL_KERNEL_WORK_GROUP_SIZE);
    if (Required.empty() || Most.empty())
      return false;
    return Whole.groupItems() <= Most[0] &&
           (Required[0] == 0 || (Whole.HasGroup && std::ranges::equal(Required, Whole.Group)));
  }

  /// Takes the queue, and waits for all that the launch depends on. Returns whether it could.
  bool takeOver(std::unique_lock<std::shared_mutex> &Alone) {
    if (!whyNotWait().empty())
      return false;
    if (!Alone.try_lock()) {
      WhyWhole = "another thread is using its queue";
      return false;
    }
    if (!Line->Own)
      Line->Own.reset(Below.clCreateCommandQueue(Line->Context, Line->Device,
                                                 CL_QUEUE_PROFILING_ENABLE, nullptr));
    if (!Line->Own)
      return false;
    const uint64_t Earlier = Line->Issued;
    if (Line->Ended == Earlier && Asked.Awaited == 0 && !Asked.WaitList)
      return true;
    cl_event Marker = nullptr;
    if (Below.clEnqueueMarkerWithWaitList(Asked.Into, Asked.Awaited, Asked.WaitList, &Marker) !=
        CL_SUCCESS)
      return false;
    const Held<cl_event> Owned(Marker);
    // Only now is it certain that no other thread has put a new user event in the way.
    if (!whyNotWait().empty() || Below.clWaitForEvents(1, &Marker) != CL_SUCCESS ||
        numberOf<cl_int>(Below.clGetEventInfo, Marker, CL_EVENT_COMMAND_EXECUTION_STATUS) !=
            CL_COMPLETE)
      return false;
    if (Line->IsInOrder || Asked.Awaited == 0)
      Line->Ended = Earlier;
    return true;
  }

  void noteChanges() const {
    for (unsigned At = 0; At < Buffers.size(); ++At)
      if (mayWrite(At))
        Buffers[At]->Root->noteChange(Line, Buffers[At]->Part);
  }

  cl_int pass(std::unique_lock<std::shared_mutex> &Alone) {
    if (Alone)
      Alone.unlock();
    const std::shared_lock Turn(Line->Turn);
    if (const cl_int Code = Asked.pass(); Code != CL_SUCCESS)
      return Code;
    ++Line->Issued;
    noteChanges();
    if (Known)
      learn(*Known, Way::Whole, Whole.items(), nullptr);
    if (IsWatched)
      report(Outcome());
    else
      explainWhole();
    return CL_SUCCESS;
  }

  cl_int runWhole() {
    Outcome Result;
    cl_event Done = nullptr;
    Call Own = Asked;
    std::tie(Own.Into, Own.Awaited, Own.WaitList, Own.Done) =
        std::tuple(Line->Own.get(), 0, nullptr, &Done);
    if (const cl_int Code = Own.pass(); Code != CL_SUCCESS)
      return Code;
    KernelTime Time{};
    try {
      Time = awaitKernel(Own.Into, Held<cl_event>(Done), Result.Start);
    } catch (const DeviceError &) {
      Result.Code = CL_OUT_OF_RESOURCES;
    }
    Result.End = now() - Time.Compiling;
    noteChanges();
    if (Home) {
      Result.Parts[*Home].Done = {static_cast<int64_t>(Whole.items()), 1, Result.Start, Result.End,
                                  Result.End - Result.Start};
      Result.DeviceTimes[*Home] = Time.Running;
      if (isRecording())
        recordActivity(accountOf(Called.Name), Activity::Kernel, workers()[*Home].Id, Whole.items(),
                       Result.Start, Result.End);
    }
    return conclude(Way::Whole, Result);
  }

  cl_int conclude(Way Taken, const Outcome &Result) {
    if (Result.Code != CL_SUCCESS)
      return Result.Code;
    const int64_t Finished = now();
    if (Known)
      learn(*Known, Taken, Whole.items(), &Result);
    report(Result);
    if (!Asked.Done)
      return CL_SUCCESS;
    const int64_t Now = now();
    const StandIn Times{Now - Entered, Now - Finished + (Result.End - Result.Start),
                        Now - Finished};
    // On a queue that is out of order, the wait list keeps it from waiting for other commands.
    const cl_int Code =
        Below.clEnqueueMarkerWithWaitList(Asked.Into, Asked.Awaited, Asked.WaitList, Asked.Done);
    if (Code == CL_SUCCESS)
      objects().StandIns.add(*Asked.Done, std::make_shared<StandIn>(Times));
    return Code;
  }

  void explainWhole() const {
    if (!WhyWhole.empty() && settings().Verbose)
      explainOnce(Called.Name + " runs whole: " + WhyWhole);
  }

  void report(const Outcome &Result) const {
    explainWhole();
    if (isJournalKept())
      noteLaunch({Called.Name, features(), Result.Start, Result.End, Result.Parts, WhyWhole});
    if (!isRecording())
      return;
    Account &Books = accountOf(Called.Name);
    const auto Active = std::ranges::count_if(
        Result.Parts, [](const PartRecord &Part) { return Part.Done.Units > 0; });
    recordRun(Books, Active > 1 ? abi::Place::Corun : abi::Place::Device,
              static_cast<int64_t>(Whole.items()), Result.Start, Result.End);
    if (!WhyWhole.empty())
      recordFallback(Books, WhyWhole);
  }

  const int64_t Entered = now();
  const Call &Asked;
  const std::shared_ptr<Queue> Line;
  Kernel &Called;
  const Grid &Whole;
  const std::optional<unsigned> Home;
  /// Whether each launch is timed for a report.
  const bool IsWatched;
  std::vector<std::shared_ptr<Buffer>> Buffers;
  Experience *Known = nullptr;
  std::string WhyWhole;
};

} // namespace

cl_int launch(cl_command_queue Into, cl_kernel Handle, cl_uint Dimensions, const size_t *Offset,
              const size_t *Size, const size_t *Group, cl_uint Awaited, const cl_event *WaitList,
              cl_event *Done) {
  const Call Asked{Into, Handle, Dimensions, Offset, Size, Group, Awaited, WaitList, Done};
  const std::shared_ptr<Kernel> Called = objects().Kernels.find(Handle);
  if (Called && Called->isWefts())
    return Asked.pass();
  const std::optional<Grid> Whole = Grid::of(Dimensions, Offset, Size, Group);
  const std::shared_ptr<Queue> Line = queueOf(Into);
  if (Called && Whole && Line && !isForkedChild())
    return Launch(Asked, Line, *Called, *Whole).run();
  const cl_int Code = Asked.pass();
  if (Code == CL_SUCCESS && Line)
    ++Line->Issued;
  if (Code == CL_SUCCESS && !Called)
    objects().Blindness = "the program has a kernel that the layer did not see it make";
  return Code;
}

} // namespace weft::layer
