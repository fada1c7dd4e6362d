#include "Objects.h"

#include <cstring>

namespace weft::layer {

cl_mem Kernel::handleIn(unsigned Argument) const {
  cl_mem Handle = nullptr;
  if (Values[Argument].size() == sizeof(cl_mem))
    std::memcpy(static_cast<void *>(&Handle), Values[Argument].data(), sizeof(cl_mem));
  return Handle;
}

Objects &objects() {
  static Objects &Only = *new Objects;
  return Only;
}

std::shared_ptr<Queue> queueOf(cl_command_queue Handle) {
  if (std::shared_ptr<Queue> Known = objects().Queues.find(Handle))
    return Known;
  auto Made = std::make_shared<Queue>();
  Made->Context = handleOf<cl_context>(Below.clGetCommandQueueInfo, Handle, CL_QUEUE_CONTEXT);
  Made->Device = handleOf<cl_device_id>(Below.clGetCommandQueueInfo, Handle, CL_QUEUE_DEVICE);
  Made->IsInOrder = !(numberOf<cl_command_queue_properties>(Below.clGetCommandQueueInfo, Handle,
                                                            CL_QUEUE_PROPERTIES) &
                      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  return Made->Context ? Made : nullptr;
}

} // namespace weft::layer
