// The shape in which a range goes to an OpenCL device.
#pragma once

#include "opencl/cl_device.hpp"
#include "plan/job.hpp"

#include <array>

namespace kiln::detail {

using Sides = std::array<std::size_t, 3>;

/// The part of a range that one call to the driver launches.
struct Slice {
  Sides start;  ///< Added to the range's offset.
  Sides global; ///< Rounded up to whole groups where the kernel guards the edge.
  Sides local;
};

/// A range and its group. Drivers keep some sizes in 32 bits, and go wrong silently beyond, so a
/// very long range is cut into slices.
class Grid {
public:
  Grid(const Sides& size, const Sides& local, std::size_t sliceLimit);

  [[nodiscard]] std::size_t sliceCount() const noexcept {
    return counts_[0] * counts_[1] * counts_[2];
  }
  [[nodiscard]] Slice slice(std::size_t index) const noexcept;

private:
  Sides size_;
  Sides local_;
  Sides step_{};
  Sides counts_{};
};

inline Sides toSides(const Triple& values) {
  return {std::size_t(values[0]), std::size_t(values[1]), std::size_t(values[2])};
}

std::size_t largestDivisor(std::size_t size, std::size_t limit);

/// The most items in an automatic group of a kernel that uses groups. The parameters are as below.
std::size_t groupBudget(std::size_t limit, std::size_t largestLocalCount);

/// For a kernel that does not use groups. `limit` is as below.
Grid pickGrid(const ClDevice& device, const KernelDescriptor& descriptor, const Sides& size,
              std::size_t limit);

/// Takes the range's own group, or picks one. `limit` is the built kernel's largest group, and
/// `largestLocalCount` the elements in its largest `Local`.
Grid planGrid(const ClDevice& device, const Job& job, std::size_t limit,
              std::size_t largestLocalCount);

} // namespace kiln::detail
