// Every command is counted, and waits while another thread splits a launch of the same queue. Those
// that may change a buffer also say so, since the workers may have copies of it.

#include "Hooks.h"
#include "Launch.h"
#include "Storage.h"

namespace weft::layer {
namespace {

using Cl = cl_icd_dispatch;

/// One of the program's commands, for as long as it is being enqueued.
class Command {
public:
  explicit Command(cl_command_queue Into) : Line(queueOf(Into)) {
    if (Line)
      Turn = std::shared_lock(Line->Turn);
  }

  template <class Function, class... Operands> auto enqueue(Function Enqueue, Operands... Operand) {
    const auto Result = Enqueue(Operand...);
    if (Line)
      ++Line->Issued;
    return Result;
  }

  /// After enqueue(). Returns the buffer, if the layer knows it.
  std::shared_ptr<Buffer> changes(cl_mem Target, Range Where = {0, INT64_MAX}) const {
    const std::shared_ptr<Buffer> Known = objects().Buffers.find(Target);
    if (Known && Line)
      Known->Root->noteChange(
          Line, Known->Part.within({Known->Part.Low + Where.Low, Known->Part.Low + Where.High}));
    return Known;
  }

private:
  const std::shared_ptr<Queue> Line;
  std::shared_lock<std::shared_mutex> Turn;
};

template <auto Function, class Result, class... Operands>
Result plain(cl_command_queue Into, Operands... Operand) {
  return Command(Into).enqueue(Below.*Function, Into, Operand...);
}

/// The operands at the positions `Target`, and `Offset` and `Size` if they are not 0, say what the
/// command writes. The queue is at 0.
template <auto Function, size_t Target, size_t Offset, size_t Size, class... Operands>
cl_int writing(Operands... Operand) {
  const std::tuple All(Operand...);
  Command Own(std::get<0>(All));
  const cl_int Code = Own.enqueue(Below.*Function, Operand...);
  if (Code != CL_SUCCESS)
    return Code;
  if constexpr (Offset == 0)
    Own.changes(std::get<Target>(All));
  else
    Own.changes(std::get<Target>(All),
                {std::get<Offset>(All), std::get<Offset>(All) + std::get<Size>(All)});
  return Code;
}

void *map(cl_command_queue Into, cl_mem Target, cl_bool Blocks, cl_map_flags Flags, size_t Offset,
          size_t Bytes, cl_uint Awaited, const cl_event *WaitList, cl_event *Done, cl_int *Code) {
  void *Address = Command(Into).enqueue(Below.clEnqueueMapBuffer, Into, Target, Blocks, Flags,
                                        Offset, Bytes, Awaited, WaitList, Done, Code);
  if (const std::shared_ptr<Buffer> Known = Address ? objects().Buffers.find(Target) : nullptr)
    ++Known->Root->Exposures;
  return Address;
}

cl_int unmap(cl_command_queue Into, cl_mem Target, void *Address, cl_uint Awaited,
             const cl_event *WaitList, cl_event *Done) {
  Command Own(Into);
  const cl_int Code =
      Own.enqueue(Below.clEnqueueUnmapMemObject, Into, Target, Address, Awaited, WaitList, Done);
  if (const std::shared_ptr<Buffer> Known = Code == CL_SUCCESS ? Own.changes(Target) : nullptr)
    --Known->Root->Exposures;
  return Code;
}

cl_int task(cl_command_queue Into, cl_kernel Handle, cl_uint Awaited, const cl_event *WaitList,
            cl_event *Done) {
  Command Own(Into);
  const cl_int Code = Own.enqueue(Below.clEnqueueTask, Into, Handle, Awaited, WaitList, Done);
  const std::shared_ptr<Kernel> Called = objects().Kernels.find(Handle);
  for (unsigned At = 0; Called && At < Called->Values.size(); ++At)
    Own.changes(Called->handleIn(At));
  return Code;
}

/// The host's code may wait for the program.
template <class... Operands> cl_int native(cl_command_queue Into, Operands... Operand) {
  objects().Blindness = "the program runs native kernels";
  return Command(Into).enqueue(Below.clEnqueueNativeKernel, Into, Operand...);
}

cl_int finish(cl_command_queue Handle) {
  const std::shared_ptr<Queue> Line = queueOf(Handle);
  if (!Line)
    return Below.clFinish(Handle);
  const uint64_t Earlier = (std::shared_lock(Line->Turn), Line->Issued.load());
  const cl_int Code = Below.clFinish(Handle);
  if (Code == CL_SUCCESS)
    Line->Ended = Earlier;
  return Code;
}

template <auto... Functions> void hookPlain(Cl &Ours) {
  ((Ours.*Functions = plain<Functions>), ...);
}

template <auto Function, size_t Target, size_t Offset = 0, size_t Size = 0>
void hookWriting(Cl &Ours) {
  Ours.*Function = writing<Function, Target, Offset, Size>;
}

} // namespace

void hookCommands(Cl &Ours) {
  Ours.clEnqueueNDRangeKernel = launch;
  Ours.clEnqueueTask = task;
  Ours.clEnqueueNativeKernel = native;
  Ours.clEnqueueMapBuffer = map;
  Ours.clEnqueueUnmapMemObject = unmap;
  Ours.clFinish = finish;
  hookWriting<&Cl::clEnqueueWriteBuffer, 1, 3, 4>(Ours);
  hookWriting<&Cl::clEnqueueFillBuffer, 1, 4, 5>(Ours);
  hookWriting<&Cl::clEnqueueCopyBuffer, 2, 4, 5>(Ours);
  hookWriting<&Cl::clEnqueueWriteBufferRect, 1>(Ours);
  hookWriting<&Cl::clEnqueueCopyBufferRect, 2>(Ours);
  hookWriting<&Cl::clEnqueueCopyImageToBuffer, 2>(Ours);
  hookPlain<&Cl::clEnqueueReadBuffer, &Cl::clEnqueueReadBufferRect, &Cl::clEnqueueReadImage,
            &Cl::clEnqueueWriteImage, &Cl::clEnqueueCopyImage, &Cl::clEnqueueCopyBufferToImage,
            &Cl::clEnqueueFillImage, &Cl::clEnqueueMapImage, &Cl::clEnqueueMigrateMemObjects,
            &Cl::clEnqueueMarker, &Cl::clEnqueueMarkerWithWaitList, &Cl::clEnqueueBarrier,
            &Cl::clEnqueueBarrierWithWaitList, &Cl::clEnqueueWaitForEvents,
            &Cl::clEnqueueAcquireGLObjects, &Cl::clEnqueueReleaseGLObjects,
            &Cl::clEnqueueAcquireEGLObjectsKHR, &Cl::clEnqueueReleaseEGLObjectsKHR,
            &Cl::clEnqueueSVMFree, &Cl::clEnqueueSVMMemcpy, &Cl::clEnqueueSVMMemFill,
            &Cl::clEnqueueSVMMap, &Cl::clEnqueueSVMUnmap, &Cl::clEnqueueSVMMigrateMem>(Ours);
}

} // namespace weft::layer
