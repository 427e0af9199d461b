#include "opencl/context.hpp"

#include <gmock/gmock.h>
#include <kiln/device.hpp>

namespace kiln::detail {
namespace {

TEST(BlockingReads, EachWayGivesTheSameBytes) {
  ASSERT_TRUE(Device::all().front().isOpenCL());
  Context& context = asOpenCl(Device::all().front()).open();
  std::vector<std::byte> bytes(40'000);
  for (std::size_t index = 0; index < bytes.size(); ++index)
    bytes[index] = std::byte(index * 7 % 251);
  BlockingReads reads(context);
  for (const Location location : {Location::Device, Location::Host}) {
    const DeviceMemory memory = context.pool().allocate(bytes.size(), "the test's", location);
    KILN_CL(clEnqueueWriteBuffer, context.queue(), memory.handle(), CL_TRUE, 0, bytes.size(),
            bytes.data(), 0, nullptr, nullptr);
    for (const std::size_t size : {1, 4, 257, 39'000}) {
      std::vector<std::byte> got(size);
      reads.read(memory, {got.data(), size % 100, size});
      EXPECT_THAT(got, testing::ElementsAreArray(std::span(bytes).subspan(size % 100, size)));
    }
  }
  context.backlog().finish();
}

} // namespace
} // namespace kiln::detail
