// Makes a marker answer for the launch that it stands in for, and counts the user events and
// callbacks that are open.

#include "Callbacks.h"
#include "Hooks.h"

namespace weft::layer {
namespace {

constexpr auto RetainEvent = retain<&Objects::StandIns, &cl_icd_dispatch::clRetainEvent, cl_event>;
constexpr auto ReleaseEvent =
    release<&Objects::StandIns, &cl_icd_dispatch::clReleaseEvent, cl_event>;

cl_int getInfo(cl_event Event, cl_event_info Name, size_t Room, void *Value, size_t *Size) {
  const cl_int Code = Below.clGetEventInfo(Event, Name, Room, Value, Size);
  if (Code == CL_SUCCESS && Value && Name == CL_EVENT_COMMAND_TYPE &&
      objects().StandIns.find(Event))
    *static_cast<cl_command_type *>(Value) = CL_COMMAND_NDRANGE_KERNEL;
  return Code;
}

cl_int getTime(cl_event Event, cl_profiling_info Name, size_t Room, void *Value, size_t *Size) {
  const cl_int Code = Below.clGetEventProfilingInfo(Event, Name, Room, Value, Size);
  const std::shared_ptr<StandIn> Times = objects().StandIns.find(Event);
  if (Code != CL_SUCCESS || !Value || !Times)
    return Code;
  const bool IsBefore = Name == CL_PROFILING_COMMAND_QUEUED || Name == CL_PROFILING_COMMAND_SUBMIT;
  const int64_t Ago = IsBefore                             ? Times->Queued
                      : Name == CL_PROFILING_COMMAND_START ? Times->Start
                                                           : Times->End;
  *static_cast<cl_ulong *>(Value) =
      numberOf<cl_ulong>(Below.clGetEventProfilingInfo, Event, CL_PROFILING_COMMAND_QUEUED) - Ago;
  return Code;
}

cl_event createUserEvent(cl_context Context, cl_int *Code) {
  cl_event Made = Below.clCreateUserEvent(Context, Code);
  objects().OpenUserEvents += Made != nullptr;
  return Made;
}

cl_int setUserEventStatus(cl_event Event, cl_int Status) {
  const cl_int Code = Below.clSetUserEventStatus(Event, Status);
  objects().OpenUserEvents -= Code == CL_SUCCESS;
  return Code;
}

/// A callback may enqueue, from a thread of the driver that a split launch would be waiting for.
struct Callback {
  void (*Notify)(cl_event, cl_int, void *);
  void *Data;
  cl_event Event;

  Callback(decltype(Notify) Notify, void *Data, cl_event Event)
      : Notify(Notify), Data(Data), Event(Event) {
    ++objects().OpenCallbacks;
    objects().StandIns.retain(Event);
  }
  ~Callback() {
    objects().StandIns.release(Event);
    --objects().OpenCallbacks;
  }
  Callback(const Callback &) = delete;
  Callback &operator=(const Callback &) = delete;

  static void run(cl_event Event, cl_int Status, void *Self) {
    Below.clRetainEvent(Event);
    callBack([=] {
      const Held<cl_event> Kept(Event);
      const std::unique_ptr<Callback> Own(static_cast<Callback *>(Self));
      Own->Notify(Event, Status, Own->Data);
    });
  }
};

cl_int setCallback(cl_event Event, cl_int When, void (*Notify)(cl_event, cl_int, void *),
                   void *Data) {
  if (!Notify)
    return Below.clSetEventCallback(Event, When, Notify, Data);
  auto *Own = new Callback(Notify, Data, Event);
  const cl_int Code = Below.clSetEventCallback(Event, When, Callback::run, Own);
  if (Code != CL_SUCCESS)
    delete Own;
  return Code;
}

cl_int setDestructor(cl_mem Memory, void (*Notify)(cl_mem, void *), void *Data) {
  if (!Notify)
    return Below.clSetMemObjectDestructorCallback(Memory, Notify, Data);
  using Work = std::function<void()>;
  auto *Own = new Work([=] { Notify(Memory, Data); });
  const auto Run = [](cl_mem, void *Self) {
    callBack(*std::unique_ptr<Work>(static_cast<Work *>(Self)));
  };
  const cl_int Code = Below.clSetMemObjectDestructorCallback(Memory, Run, Own);
  if (Code != CL_SUCCESS)
    delete Own;
  return Code;
}

} // namespace

void hookEvents(cl_icd_dispatch &Ours) {
  Ours.clRetainEvent = RetainEvent;
  Ours.clReleaseEvent = ReleaseEvent;
  Ours.clGetEventInfo = getInfo;
  Ours.clGetEventProfilingInfo = getTime;
  Ours.clCreateUserEvent = createUserEvent;
  Ours.clSetUserEventStatus = setUserEventStatus;
  Ours.clSetEventCallback = setCallback;
  Ours.clSetMemObjectDestructorCallback = setDestructor;
}

} // namespace weft::layer
