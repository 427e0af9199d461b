#include "opencl/context.hpp"

namespace kiln::detail {

namespace {

cl_context createContext(const ClDevice& device) {
  const std::array<cl_context_properties, 3> properties{
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(device.platform), 0};
  return KILN_CL_CREATE(clCreateContext, properties.data(), 1U, &device.id, nullptr, nullptr);
}

std::size_t mostLanes(const ClDevice& device) {
  return device.traits.hasThreadSafeQueue ? StagingRing::laneCount : 1;
}

} // namespace

Context::Context(const ClDevice& device)
    : device_(device), handle_(createContext(device)),
      queue_(KILN_CL_CREATE(clCreateCommandQueue, handle(), device.id, 0U)),
      pool_(device, handle(), backlog_), staging_(handle(), queue(), mostLanes(device)) {}

Context::Context(const ClDevice& device, ClContext handle, ClQueue queue)
    : device_(device), handle_(std::move(handle)), queue_(std::move(queue)),
      pool_(device, handle_.get(), backlog_),
      staging_(handle_.get(), queue_.get(), mostLanes(device)) {}

} // namespace kiln::detail
