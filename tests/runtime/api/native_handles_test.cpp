#include "support/on_devices.hpp"

#include <kiln/opencl.hpp>

#include <memory>

namespace kiln::test {
namespace {

KILN_DEVICE_SUITE(NativeHandles, openClDevices());

template <class Handle>
auto own(Handle handle, cl_int (*release)(Handle)) {
  return std::unique_ptr<std::remove_pointer_t<Handle>, decltype(release)>(handle, release);
}

std::vector<int> contentsOf(cl_command_queue queue, cl_mem memory, std::size_t count) {
  std::vector<int> values(count);
  EXPECT_EQ(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, count * sizeof(int), values.data(), 0,
                                nullptr, nullptr),
            CL_SUCCESS);
  return values;
}

/// What an application that uses OpenCL itself would have.
struct Application {
  cl_device_id id;
  decltype(own(cl_context{}, clReleaseContext)) context =
      own(clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr), clReleaseContext);

  [[nodiscard]] auto queue(cl_command_queue_properties properties) const {
    return own(clCreateCommandQueue(context.get(), id, properties, nullptr), clReleaseCommandQueue);
  }
  [[nodiscard]] auto memory(cl_mem_flags flags, std::vector<int> values) const {
    return own(clCreateBuffer(context.get(), flags | CL_MEM_COPY_HOST_PTR,
                              values.size() * sizeof(int), values.data(), nullptr),
               clReleaseMemObject);
  }
};

TEST_P(NativeHandles, ABufferIsLentUpToDateAndComesBackChanged) {
  const Buffer<int> buffer(std::vector{1, 2, 3, 4});
  cl_command_queue queue = opencl::getQueue(device());
  EXPECT_THAT(contentsOf(queue, opencl::read(buffer).get(), 4), ElementsAre(1, 2, 3, 4));
  buffer[0] = 9;
  const int seven = 7;
  ASSERT_EQ(clEnqueueFillBuffer(queue, opencl::write(buffer).get(), &seven, sizeof seven,
                                2 * sizeof seven, 2 * sizeof seven, 0, nullptr, nullptr),
            CL_SUCCESS);
  EXPECT_EQ(std::vector(buffer.begin(), buffer.end()), (std::vector{9, 2, 7, 7}));
  EXPECT_EQ(opencl::read(Buffer<int>()).get(), nullptr);
  EXPECT_EQ(opencl::adopt(queue), device());
}

TEST_P(NativeHandles, AnApplicationsQueueAndMemoryAreAdopted) {
  const Application application{opencl::getDeviceId(device())};
  auto queue = application.queue(0);
  auto memory = application.memory(CL_MEM_READ_WRITE, {1, 2, 3});
  const Device adopted = opencl::adopt(queue.get());
  EXPECT_NE(adopted, device());
  EXPECT_EQ(opencl::adopt(queue.get()), adopted);
  EXPECT_EQ(opencl::getContext(adopted), application.context.get());
  const Buffer<int> buffer = opencl::adopt<int>(memory.get(), adopted);
  ASSERT_EQ(buffer.size(), 3);

  Program twice{"__kernel void twice(__global int* a) { a[get_global_id(0)] *= 2; }"};
  twice.setDevice(adopted).execute("twice", 3, buffer);
  EXPECT_EQ(twice.getProfile().bytesToDevice, 0);
  EXPECT_THAT(contentsOf(queue.get(), memory.get(), 3), ElementsAre(2, 4, 6));

  cl_mem original = memory.get();
  memory.reset();
  queue.reset();
  buffer[1] += 1;
  const opencl::Loan loan = opencl::read(buffer, adopted);
  EXPECT_EQ(loan.get(), original);
  EXPECT_THAT(contentsOf(opencl::getQueue(adopted), loan.get(), 3), ElementsAre(2, 5, 6));
}

TEST_P(NativeHandles, WhatKilnCannotUseIsRefused) {
  const Application application{opencl::getDeviceId(device())};
  const auto refusal = [](const auto& memory, Device on) {
    return thrown<DeviceError>([&] { return opencl::adopt<int>(memory.get(), on); });
  };
  EXPECT_THAT(refusal(application.memory(CL_MEM_READ_WRITE, {1}), device()),
              HasSubstr("another context"));
  EXPECT_THAT(
      refusal(application.memory(CL_MEM_READ_ONLY, {1}), opencl::adopt(application.queue(0).get())),
      HasSubstr("flags"));
  if (const auto unordered = application.queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) {
    EXPECT_THAT(thrown<DeviceError>([&] { opencl::adopt(unordered.get()); }),
                HasSubstr("out of order"));
  }
  EXPECT_THAT(thrown<DeviceError>([] { opencl::getQueue(Device::threadPool()); }),
              HasSubstr("not an OpenCL device"));
}

} // namespace
} // namespace kiln::test
