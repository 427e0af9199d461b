#pragma once

#include "opencl/memory_pool.hpp"

#include <optional>
#include <vector>

namespace kiln::detail {

/// Sets the arguments of one `cl_kernel`. A kernel keeps them from launch to launch, so those that
/// have not changed cost no call to the driver.
class KernelArguments {
public:
  KernelArguments(cl_kernel kernel, std::size_t count) : kernel_(kernel), latest_(count) {}

  void setScalar(cl_uint index, std::size_t size, const void* value);
  void setMemory(cl_uint index, const DeviceMemory& memory);
  void setLocalSize(cl_uint index, std::size_t size);

private:
  /// `identity` tells this argument's values apart; with none, it is always set.
  void set(cl_uint index, std::optional<std::uint64_t> identity, std::size_t size,
           const void* value);

  cl_kernel kernel_;
  std::vector<std::optional<std::uint64_t>> latest_;
};

} // namespace kiln::detail
