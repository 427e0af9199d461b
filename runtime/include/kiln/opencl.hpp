// OpenCL's own handles, to and from Kiln's objects. <kiln/kiln.hpp> does not include this. To use
// another version of OpenCL than 1.2, include its header first.
//
// A device that is not an OpenCL device is a `DeviceError` throughout.
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

#include <kiln/buffer.hpp>
#include <kiln/detail/export.hpp>
#include <kiln/device.hpp>

#include <CL/cl.h>

#include <cstddef>

namespace kiln::detail {

/// Gives a handle with one reference, and the number of whole elements in the memory.
KILN_API BufferHandle* adoptMemory(Device device, cl_mem memory, std::size_t elementSize,
                                   std::size_t alignment, std::size_t& count);

} // namespace kiln::detail

namespace kiln::opencl {

// These last as long as the process, and must not be released. The queue is the in-order one that
// all of Kiln's work for the device goes through.

KILN_API cl_device_id getDeviceId(Device device);
KILN_API cl_context getContext(Device device);
KILN_API cl_command_queue getQueue(Device device);

/// A `Buffer`'s memory on a device, lent for commands on that device's queue. Its destructor waits
/// for the queue. Until then, use the buffer on that device only.
class KILN_API Loan {
public:
  Loan(detail::BufferHandle* buffer, Device device, detail::Access access);
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan();

  /// Null for an empty buffer. The elements start at its first byte, and it may be longer.
  [[nodiscard]] cl_mem get() const noexcept { return memory_; }

private:
  detail::BufferHandle* buffer_;
  cl_command_queue queue_;
  cl_mem memory_ = nullptr;
};

/// Waits for pending launches that write the buffer, and brings it up to date on the device.
template <class T>
[[nodiscard]] Loan read(const Buffer<T>& buffer, Device device = getDefaultDevice()) {
  return {detail::BufferAccess::handleOf(buffer), device, detail::Access::Read};
}

/// As `read`, but waits for readers too, and makes the device's copy the only one that counts.
template <class T>
[[nodiscard]] Loan write(const Buffer<T>& buffer, Device device = getDefaultDevice()) {
  return {detail::BufferAccess::handleOf(buffer), device, detail::Access::Write};
}

/// A device that works through the application's own in-order queue, in its context. Both are
/// retained until the process ends, and the same queue always gives the same device.
KILN_API Device adopt(cl_command_queue queue);

/// A buffer whose storage on `device` is this memory, which must be readable and writable, and of
/// the device's context. It is retained while the buffer lives. The application then reaches it
/// through `read` and `write`, so that Kiln knows which copy is up to date.
template <class T>
[[nodiscard]] Buffer<T> adopt(cl_mem memory, Device device = getDefaultDevice()) {
  std::size_t count = 0;
  detail::BufferHandle* handle = detail::adoptMemory(device, memory, sizeof(T), alignof(T), count);
  return detail::BufferAccess::adopt<T>(handle, count);
}

} // namespace kiln::opencl
