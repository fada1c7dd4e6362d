// The file that `WEFT_TRACE` names, in the JSON form of Chrome's Trace Event Format.

#include <algorithm>
#include <cerrno>
#include <set>
#include <unistd.h>

#include "trace/Log.h"

namespace weft::runtime {
namespace {

/// The format counts in microseconds.
constexpr int MicrosecondDigits = 3;

struct Track {
  JsonWriter &Out;
  int64_t Origin;
  uint64_t Process, Number;

  /// Leaves the event open.
  void begin(const char *Phase, std::string_view Name, const Event *Slice = nullptr) const {
    Out.newLine().open('{').key("ph").text(Phase).key("name").text(Name);
    Out.key("pid").number(Process).key("tid").number(Number);
    if (Slice)
      Out.key("ts").decimal(std::max<int64_t>(Slice->Start - Origin, 0), MicrosecondDigits);
  }

  void name(const char *What, std::string_view Name) const {
    begin("M", What);
    Out.key("args").open('{').key("name").text(Name).close('}').close('}');
  }

  void slice(const Event &E, const char *Category, const char *Unit) const {
    begin("X", Category + (" " + E.Owner->Location), &E);
    Out.key("dur").decimal(E.End - E.Start, MicrosecondDigits).key("cat").text(Category);
    Out.key("args").open('{').key("location").text(E.Owner->Location);
    if (!E.Device.empty())
      Out.key("device").text(E.Device);
    if (Unit)
      Out.key(Unit).number(E.Amount);
    Out.close('}').close('}');
  }

  void markDropped(const Events &Some, const std::string &Sort) const {
    if (Some.Dropped == 0)
      return;
    Event First{};
    First.Start = Some.FirstDroppedAt;
    begin("i", "trace full: " + std::to_string(Some.Dropped) + " later " + Sort + " dropped",
          &First);
    Out.key("cat").text("dropped").key("s").text("t").close('}');
  }
};

const char *unitOf(Activity What) {
  if (What == Activity::Build)
    return nullptr;
  return What == Activity::Upload || What == Activity::Download ? "bytes" : "work_items";
}

/// A thread's further tracks get numbers beyond those of all `Threads`.
void writeSlices(const Track &Own, const Log &Thread, uint64_t Threads) {
  const std::string Name = "thread " + std::to_string(Own.Number);
  Own.name("thread_name", Name);
  for (const Event &E : Thread.Runs.Kept)
    if (E.Kind < PlaceNames.size())
      Own.slice(E, PlaceNames[E.Kind], "iterations");
    else
      Own.slice(E, SpanNames[E.Kind - PlaceNames.size()], nullptr);
  std::set<uint8_t> Named{0};
  for (const Event &E : Thread.Activities.Kept) {
    const Track On{Own.Out, Own.Origin, Own.Process, Own.Number + (E.Track * Threads)};
    if (Named.insert(E.Track).second)
      On.name("thread_name", Name + ", channel " + std::to_string(E.Track));
    On.slice(E, ActivityNames[E.Kind], unitOf(static_cast<Activity>(E.Kind)));
  }
}

} // namespace

void writeTrace(JsonWriter &Out, const Recording &All) {
  Out.open('{').key("displayTimeUnit").text("ns").key("traceEvents").open('[');
  Track On{Out, All.Start, static_cast<uint64_t>(getpid()), 0};
  On.name("process_name", program_invocation_short_name);
  uint64_t DroppedRuns = 0, DroppedActivities = 0;
  for (const Log &Thread : All.Logs) {
    ++On.Number;
    writeSlices(On, Thread, All.Logs.size());
    On.markDropped(Thread.Runs, "runs");
    On.markDropped(Thread.Activities, "device activities");
    DroppedRuns += Thread.Runs.Dropped;
    DroppedActivities += Thread.Activities.Dropped;
  }
  Out.close(']').newLine().key("otherData").open('{').key("dropped_runs").number(DroppedRuns);
  Out.key("dropped_activities").number(DroppedActivities).close('}').close('}');
}

} // namespace weft::runtime
