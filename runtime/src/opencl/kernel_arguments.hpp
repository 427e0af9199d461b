#pragma once

#include "opencl/api.hpp"

#include <optional>
#include <vector>

namespace kiln::detail {

/// Sets the arguments of one `cl_kernel`. A kernel keeps them from launch to launch, so those that
/// have not changed cost no call to the driver.
class KernelArguments {
public:
  KernelArguments(cl_kernel kernel, std::size_t count) : kernel_(kernel), latest_(count) {}

  /// Passes the first `size` bytes of `word`.
  void setScalar(cl_uint index, std::size_t size, std::int64_t word);
  /// `serial` is the `DeviceMemory`'s.
  void setMemory(cl_uint index, cl_mem memory, std::uint64_t serial);
  void setLocalSize(cl_uint index, std::size_t size);

private:
  /// `identity` tells this argument's values apart.
  void set(cl_uint index, std::uint64_t identity, std::size_t size, const void* value);

  cl_kernel kernel_;
  std::vector<std::optional<std::uint64_t>> latest_;
};

} // namespace kiln::detail
