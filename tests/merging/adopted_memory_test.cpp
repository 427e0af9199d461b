#include "ways.hpp"

#include <kiln/kiln.hpp>
#include <kiln/opencl.hpp>

#include <gtest/gtest.h>

namespace {

/// It has neither the padding nor the alignment of Kiln's own memory.
TEST(Memory, AdoptedMemoryIsNotReadPastItsEnd) {
  const Way way = waysToRun(1, 0).front();
  way.select();
  alignas(16) std::array host{0, 1, 2, 3, 4, 5, 6};
  cl_mem memory = clCreateBuffer(kiln::opencl::getContext(way.device), CL_MEM_USE_HOST_PTR,
                                 6 * sizeof(int), &host[1], nullptr);
  const auto in = kiln::opencl::adopt<int>(memory, way.device);
  clReleaseMemObject(memory);

  std::vector<int> out(8);
  auto kernel = kiln::makeKernel([&](int i) { out[i] = i < 6 ? in[i] : 0; });
  kernel.setDevice(way.device).execute(8);
  EXPECT_EQ(kernel.getProfile().mergedItems[0], way.mergedItems[0]);
  EXPECT_EQ(out, (std::vector{1, 2, 3, 4, 5, 6, 0, 0}));
}

} // namespace
