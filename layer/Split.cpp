// A worker may fail at any step, mostly for want of memory. What it has not begun goes to another.
// So does all that it has run, if that was on copies. Only a kernel that fails while it writes to
// the program's own buffers fails the launch, as it would have unsplit.

#include "Split.h"

#include "Process.h"
#include "Settings.h"
#include "Workers.h"
#include "corun/Crew.h"
#include "trace/Record.h"

namespace weft::layer {
namespace {

/// No driver takes this long to start a kernel that it has compiled.
constexpr int64_t LongestLatency = 20'000'000;
/// What a chunk is taken to cost, in nanoseconds.
constexpr double Latency = 30e3;
/// A chunk has at least this many groups for each compute unit but the first.
constexpr uint64_t GroupsToFill = 4;

class Split {
public:
  Split(const Job &Work, const Preparation &Prepared, const Lineup &Plan)
      : Work(Work), Prepared(Prepared), Plan(Plan), Data(Work),
        Books(isRecording() ? &accountOf(Work.Called.Name) : nullptr) {}

  Outcome run() {
    takeSeats();
    if (Seats.empty() || (Seats.size() == 1 && Seats[0].Worker == Work.Home && !Problem.empty()))
      return refuse(Problem);
    try {
      Data.begin();
    } catch (const DeviceError &Error) {
      return refuse(Error.what());
    }
    dealOut();
    makeUp();
    Data.end();
    if (!Undone.empty() && !IsSpoilt && std::ranges::all_of(Seats, &Seat::isIdle))
      return refuse(Problem);
    for (const Seat &Own : Seats)
      collect(Own);
    Result.End = now() - Compiling;
    if (IsSpoilt || !Undone.empty())
      Result.Code = CL_OUT_OF_RESOURCES;
    return Result;
  }

private:
  struct Seat {
    unsigned Worker;
    std::vector<Chunk> Ran = {};
    int64_t Compiling = 0;
    bool HasFailed = false;

    [[nodiscard]] bool isIdle() const { return Ran.empty(); }
  };

  Outcome refuse(const std::string &Reason) {
    Result.WhyWhole = Reason;
    return Result;
  }

  void complain(unsigned Worker, const std::string &What) {
    const std::scoped_lock Hold(Lock);
    Problem = "on " + workers()[Worker].Id + ", " + What;
    explain(Work.Called.Name + ": " + Problem);
  }

  void takeSeats() {
    for (unsigned Worker = 0; Worker < Plan.Shares.size(); ++Worker) {
      const Piece &Own = Prepared.Pieces[Worker];
      if (Plan.Shares[Worker] <= 0)
        continue;
      if (!Own.Handle) {
        Problem = Own.Problem;
        continue;
      }
      try {
        if (Work.Whole.groupItems() > Own.MostItems ||
            !std::ranges::equal(Work.Whole.Group, Own.Widest, std::less_equal()))
          throw DeviceError("its work-groups are too large");
        Data.seat(Worker, Own.Handle.get());
        Seats.push_back({Worker});
      } catch (const DeviceError &Error) {
        complain(Worker, Error.what());
      }
    }
  }

  [[nodiscard]] Pace paceOf(unsigned Worker) const {
    const uint64_t Items = Work.Whole.itemsIn({0, 1});
    const uint64_t Filling =
        GroupsToFill * (workers()[Worker].ComputeUnits - 1) * Work.Whole.groupItems();
    return {.Rate = Plan.Rates[Worker] / static_cast<double>(Items),
            .Latency = Latency,
            .Granule = static_cast<int64_t>((Filling / Items) + 1)};
  }

  void dealOut() {
    std::vector<Pace> Paces;
    std::vector<double> Shares;
    for (const Seat &Own : Seats) {
      Paces.push_back(paceOf(Own.Worker));
      Shares.push_back(Plan.Shares[Own.Worker]);
    }
    const bool TakesTurns = settings().TakesTurns;
    Deal Dealer(Work.Whole.units(), Paces, Shares,
                TakesTurns || Seats.size() == 1 ? Deal::Rule::Fixed : Plan.Follow, now());
    const auto Serve = [&](unsigned Number) {
      while (const std::optional<Chunk> Units = Dealer.next(Number, now()))
        if (!runChunk(Seats[Number], *Units))
          return Dealer.withdraw(Number);
    };
    if (TakesTurns) {
      for (unsigned Number = 0; Number < Seats.size(); ++Number) {
        Seats[Number].Compiling = Compiling;
        Serve(Number);
        Compiling = Seats[Number].Compiling;
      }
    } else {
      runTogether(Seats.size(), Serve);
      // The workers' clocks stood still for different times.
      int64_t LastEnd = Result.Start;
      for (const PartRecord &Part : Result.Parts)
        LastEnd = std::max(LastEnd, Part.Done.End);
      if (std::ranges::any_of(Seats, [](const Seat &Own) { return Own.Compiling > 0; }))
        Compiling = now() - LastEnd;
    }
    for (const Chunk Units : Dealer.leftovers())
      Undone.push_back(Units);
  }

  void makeUp() {
    for (Seat &Own : Seats)
      while (!Own.HasFailed && !IsSpoilt && !Undone.empty()) {
        const Chunk Units = Undone.back();
        Undone.pop_back();
        runChunk(Own, Units);
      }
  }

  bool runChunk(Seat &Own, Chunk Units) {
    const int64_t Start = now(), Earlier = Own.Compiling;
    PartRecord &Part = Result.Parts[Own.Worker];
    bool HasBegun = false;
    try {
      const uint64_t Sent = Data.send(Own.Worker, Units);
      Part.BytesMoved += Sent;
      record(Activity::Upload, Own, Sent, Start);
      const int64_t Ready = now();
      for (const Slab &Each : Work.Whole.slabsOf(Units))
        runSlab(Own, Each, HasBegun);
      record(Activity::Kernel, Own, Work.Whole.itemsIn(Units), Ready + Own.Compiling - Earlier);
    } catch (const DeviceError &Error) {
      complain(Own.Worker, Error.what());
      giveUp(Own, Units, HasBegun);
      return false;
    }
    Data.noteRun(Own.Worker, Units);
    Own.Ran.push_back(Units);
    if (Part.Done.Chunks++ == 0)
      Part.Done.Start = Start - Earlier;
    Part.Done.End = now() - Own.Compiling;
    Part.Done.Busy += Part.Done.End - (Start - Earlier);
    Part.Done.Units += static_cast<int64_t>(Work.Whole.itemsIn(Units));
    return true;
  }

  void runSlab(Seat &Own, const Slab &Part, bool &HasBegun) {
    cl_command_queue Queue = Work.Home == Own.Worker ? Work.HomeQueue : workers()[Own.Worker].Queue;
    const int64_t Start = now();
    cl_event Done = nullptr;
    check("clEnqueueNDRangeKernel",
          Below.clEnqueueNDRangeKernel(
              Queue, Prepared.Pieces[Own.Worker].Handle.get(), 3, Part.Offset.data(),
              Part.Size.data(), Part.Group ? Part.Group->data() : nullptr, 0, nullptr, &Done));
    HasBegun = true;
    const KernelTime Time = awaitKernel(Queue, Held<cl_event>(Done), Start);
    Own.Compiling += Time.Compiling;
    Result.DeviceTimes[Own.Worker] += Time.Running;
  }

  void giveUp(Seat &Own, Chunk Units, bool HasBegun) {
    const std::scoped_lock Hold(Lock);
    Own.HasFailed = true;
    Undone.push_back(Units);
    if (Data.discard(Own.Worker)) {
      Undone.insert(Undone.end(), Own.Ran.begin(), Own.Ran.end());
      Own.Ran.clear();
      Result.Parts[Own.Worker].Done = {};
    } else if (HasBegun) {
      Data.noteRun(Own.Worker, Units);
      IsSpoilt = true;
    }
  }

  void collect(const Seat &Own) {
    const int64_t Start = now();
    try {
      const uint64_t Fetched = Data.collect(Own.Worker);
      Result.Parts[Own.Worker].BytesMoved += Fetched;
      record(Activity::Download, Own, Fetched, Start);
    } catch (const DeviceError &Error) {
      complain(Own.Worker, Error.what());
      IsSpoilt = true;
    }
  }

  void record(Activity What, const Seat &Own, uint64_t Amount, int64_t Start) const {
    if (Books && Amount > 0)
      recordActivity(*Books, What, workers()[Own.Worker].Id, Amount, Start, now());
  }

  const Job &Work;
  const Preparation &Prepared;
  const Lineup &Plan;
  Outcome Result;
  Exchange Data;
  Account *const Books;
  std::vector<Seat> Seats;
  int64_t Compiling = 0;

  std::mutex Lock;
  std::string Problem;
  std::vector<Chunk> Undone;
  bool IsSpoilt = false;
};

} // namespace

Outcome::Outcome() : Start(now()), End(Start), DeviceTimes(workers().size()) {
  for (const Worker &Each : workers())
    Parts.push_back({Each.Id, Each.Name, {}, 0});
}

Outcome runSplit(const Job &Work, const Preparation &Prepared, const Lineup &Plan) {
  // Each launch has all workers, and all copies of buffers, to itself.
  static std::mutex OneAtATime;
  const std::scoped_lock Hold(OneAtATime);
  return Split(Work, Prepared, Plan).run();
}

KernelTime awaitKernel(cl_command_queue Queue, Held<cl_event> Done, int64_t Start) {
  check("clFinish", Below.clFinish(Queue));
  const int64_t Elapsed = now() - Start;
  check("the kernel", std::min(0, numberOf<cl_int>(Below.clGetEventInfo, Done.get(),
                                                   CL_EVENT_COMMAND_EXECUTION_STATUS)));
  const auto TimeOf = [&](cl_profiling_info Name) {
    return numberOf<int64_t>(Below.clGetEventProfilingInfo, Done.get(), Name);
  };
  const int64_t Running = TimeOf(CL_PROFILING_COMMAND_END) - TimeOf(CL_PROFILING_COMMAND_START);
  if (Running <= 0 || Running > Elapsed)
    return {Elapsed, 0};
  return {Running, Elapsed - Running > LongestLatency ? Elapsed - Running : 0};
}

} // namespace weft::layer
