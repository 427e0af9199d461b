#include <kiln/opencl.hpp>

#include "launch/scheduler.hpp"
#include "memory/buffer_storage.hpp"
#include "memory/transfer_log.hpp"
#include "queue/batching.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace kiln {

using namespace detail;

namespace {

template <class T>
T queueValue(cl_command_queue queue, cl_command_queue_info name) {
  return KILN_CL_GET(T, clGetCommandQueueInfo, queue, name);
}

template <class T>
T memoryValue(cl_mem memory, cl_mem_info name) {
  return KILN_CL_GET(T, clGetMemObjectInfo, memory, name);
}

/// Why Kiln cannot use the memory, or null.
const char* defectOf(cl_mem memory, const Context& context) {
  constexpr cl_mem_flags restrictions = CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY |
                                        CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY |
                                        CL_MEM_HOST_NO_ACCESS;
  if (memory == nullptr) return "it is null";
  if (memoryValue<cl_mem_object_type>(memory, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER)
    return "it is an image";
  if (memoryValue<cl_context>(memory, CL_MEM_CONTEXT) != context.handle())
    return "it belongs to another context than the device's; adopt a queue of that context first";
  if ((memoryValue<cl_mem_flags>(memory, CL_MEM_FLAGS) & restrictions) != 0)
    return "its flags restrict reading or writing";
  return nullptr;
}

} // namespace

BufferHandle* detail::adoptMemory(Device device, cl_mem memory, std::size_t elementSize,
                                  std::size_t alignment, std::size_t& count) {
  Context& context = asOpenCl(device).open();
  if (const char* defect = defectOf(memory, context))
    throw DeviceError(concat("cannot adopt this cl_mem: ", defect));
  const auto size = memoryValue<std::size_t>(memory, CL_MEM_SIZE);
  count = size / elementSize;
  if (count == 0) return nullptr;
  BufferStorage::Reference storage =
      BufferStorage::create(count * elementSize, elementSize, alignment);
  KILN_CL(clRetainMemObject, memory);
  storage->adopt(context, DeviceMemory::ofApplication(ClMemory(memory), size));
  return storage.release();
}

cl_device_id opencl::getDeviceId(Device device) { return asOpenCl(device).id; }
cl_context opencl::getContext(Device device) { return asOpenCl(device).open().handle(); }
cl_command_queue opencl::getQueue(Device device) { return asOpenCl(device).open().queue(); }

opencl::Loan::Loan(BufferHandle* buffer, Device device, Access access)
    : buffer_(buffer), queue_(getQueue(device)) {
  if (buffer == nullptr) return;
  Ticket ticket(Claims::ofBuffer(buffer, access == Access::Write));
  ticket.start();
  const OwnWork own;
  Context& context = asOpenCl(device).open();
  BufferStorage& storage = BufferStorage::of(buffer);
  context.backlog().settle();
  reportBatchLosses();
  Profile moved;
  memory_ = storage.useOnDevice(context, true, "a Buffer", moved).handle();
  logTransfers(access == Access::Read ? "opencl::read" : "opencl::write", moved);
  if (access == Access::Write) storage.markWritten(context, "opencl::write");
  storage.beginLoan();
  retainBuffer(buffer);
}

opencl::Loan::~Loan() {
  // The application's own next call on the queue will meet any error.
  if (!isDriverInherited()) cl()->clFinish(queue_);
  if (buffer_ != nullptr) BufferStorage::of(buffer_).endLoan();
  releaseBuffer(buffer_);
}

Device opencl::adopt(cl_command_queue queue) {
  if (queue == nullptr) throw DeviceError("cannot adopt this queue: it is null");
  if ((queueValue<cl_command_queue_properties>(queue, CL_QUEUE_PROPERTIES) &
       CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    throw DeviceError("cannot adopt this queue: it runs commands out of order");
  }
  struct Adopted {
    std::mutex mutex;
    std::vector<std::unique_ptr<ClDevice>> devices;
  };
  auto& adopted = perProcess<Adopted>();
  const std::lock_guard lock(adopted.mutex);
  for (const auto& devices :
       {std::span(discoverClDevices().devices), std::span(std::as_const(adopted.devices))}) {
    for (const std::unique_ptr<ClDevice>& known : devices) {
      const Context* context = known->openedContext();
      if (context != nullptr && context->queue() == queue) return Device(*known);
    }
  }
  adopted.devices.push_back(ClDevice::adopt(queueValue<cl_device_id>(queue, CL_QUEUE_DEVICE),
                                            queueValue<cl_context>(queue, CL_QUEUE_CONTEXT),
                                            queue));
  return Device(*adopted.devices.back());
}

} // namespace kiln
