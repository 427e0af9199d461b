#include "support/on_devices.hpp"

#include <span>
#include <thread>

namespace kiln::test {
namespace {

KILN_DEVICE_SUITE(Programs, openClDevices());

constexpr const char* source = R"(
typedef struct { int low, high; } Span;

__kernel void axpy(float a, __global const float* x, __global float* y) {
  y[get_global_id(0)] += a * x[get_global_id(0)];
}
__kernel void spoil(__global float* in, __global float* out) { out[0] = in[0] = in[0] + 1; }
__kernel void reverse(__global uint* values, __local uint* tile) {
  tile[get_local_id(0)] = values[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  values[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
}
__kernel __attribute__((reqd_work_group_size(2, 1, 1)))
void mark(__global float4* out, float4 value, Span span, __constant int* scale) {
  out[get_global_id(1) * 2 + get_global_id(0)] = value * (float)((span.high - span.low) * scale[0] * FACTOR);
}
)";

/// Built once, and destroyed after `main` has ended.
const Program& program() {
  static const Program shared{source, "-DFACTOR=2"};
  return shared;
}

TEST_P(Programs, RunOnContainersAndBuffers) {
  const std::vector<float> x(1009, 3);
  std::vector<float> y(1009, 1);
  const Buffer<float> resident(y);
  program().execute("axpy", x.size(), 2.0F, x, y);
  EXPECT_THAT(y, Each(7));
  EXPECT_EQ(program().getProfile().device, device());
  EXPECT_EQ(program().getProfile().bytesFromDevice, y.size() * sizeof(float));

  program()
      .execute("axpy", 1009, 1.0F, y, resident)
      .execute("axpy", 1009, 1.0F, resident, resident);
  EXPECT_EQ(program().getProfile().bytesToDevice, 0);
  EXPECT_EQ(std::vector(resident.begin(), resident.end()), std::vector(1009, 16.0F));
  program().execute("axpy", 0, 1.0F, Buffer<float>(), std::vector<float>());
}

TEST_P(Programs, LeaveConstContainersAloneAndAliasWhatIsPassedTwice) {
  std::vector<float> in{1}, out{0};
  program().execute("spoil", 1, std::as_const(in), out);
  EXPECT_THAT(in, ElementsAre(1));
  EXPECT_THAT(out, ElementsAre(2));
  program().execute("spoil", 1, std::as_const(in), in);
  EXPECT_THAT(in, ElementsAre(2));
}

TEST_P(Programs, FitTheGroupToALocal) {
  std::vector<int> values(64);
  std::iota(values.begin(), values.end(), 0);
  program().execute("reverse", 64, values, Local<int>{16});
  EXPECT_EQ(values[17], 30);
  program().execute("reverse", Range::create(32, 16).withOffset(32), values, Local<int>{16});
  EXPECT_EQ(values[17], 30);
  EXPECT_EQ(values[33], 33);
}

TEST_P(Programs, TakeVectorsAndStructsAndARequiredGroup) {
  struct Span {
    int low, high;
  };
  std::vector<float4> out(6);
  const std::array scale{5};
  const auto mark = [&](const Range& range) {
    program().execute("mark", range, out, float4{1, 2, 3, 4}, Span{1, 4}, Constant<int>{scale});
  };
  mark(Range::create2D(2, 2).withOffset(0, 1));
  EXPECT_EQ(out[1], float4{});
  EXPECT_EQ(out[5], (float4{30, 60, 90, 120}));
  EXPECT_THAT(thrown<RangeError>([&] { mark(1); }), HasSubstr("whole groups of (2, 1, 1)"));
  EXPECT_THAT(thrown<RangeError>([&] { mark(Range::create(2, 1)); }), HasSubstr("whole groups"));
}

TEST_P(Programs, WaitForLaunchesThatConflict) {
  const Buffer<float> ones(1009), sums(1009);
  auto fill = makeKernel([=](int i) { ones[i] = 1; });
  Event filled = fill.setDevice(Device::threadPool()).executeAsync(1009);
  const auto add = [&] { program().execute("axpy", 1009, 1.0F, ones, sums); };
  std::thread other(add);
  add();
  other.join();
  filled.wait();
  EXPECT_EQ(std::vector(sums.begin(), sums.end()), std::vector(1009, 2.0F));
}

TEST_P(Programs, RefuseArgumentsThatDoNotMatch) {
  std::vector<float> x(8), y(8);
  const auto refusal = [](const char* name, auto&&... arguments) {
    return thrown<DeviceError>([&] { program().execute(name, 4, arguments...); });
  };
  EXPECT_THAT(refusal("apxy"), AllOf(HasSubstr("no such kernel"), HasSubstr("axpy")));
  EXPECT_THAT(refusal("axpy", 1.0F, x), HasSubstr("takes 3 arguments, but was given 2"));
  EXPECT_THAT(refusal("axpy", 1, x, y),
              HasSubstr("argument 1 is one 4-byte integer, but the parameter is 'float a'"));
  EXPECT_THAT(refusal("axpy", 1.0, x, y), HasSubstr("argument 1"));
  EXPECT_THAT(refusal("axpy", 1.0F, 0L, y), HasSubstr("argument 2"));
  EXPECT_THAT(refusal("axpy", 1.0F, x, Buffer<int>(8)), HasSubstr("argument 3"));
  EXPECT_THAT(refusal("axpy", 1.0F, x, Local<float>{8}), HasSubstr("argument 3"));
  EXPECT_THAT(refusal("axpy", 1.0F, std::span(x).first(4), std::span(x).subspan(2)),
              HasSubstr("overlap"));
  EXPECT_THAT(refusal("reverse", std::vector<int>(4), Local<int>{1 << 28}),
              HasSubstr("local memory"));
}

TEST_P(Programs, RefuseRangesThatTheDeviceCannotRun) {
  std::vector<float> x(8);
  for (const Range& range :
       {Range::create(1 << 20, 1 << 20), Range(4).withOffset(-1), Range(1L << 32)}) {
    EXPECT_THROW(program().execute("axpy", range, 1.0F, x, x), RangeError);
  }
}

TEST_P(Programs, ReportTheDriversLog) {
  const Program broken{"__kernel void f(__global int* a) { a[0] = missing_name; }"};
  EXPECT_THAT(thrown<DeviceError>([&] { broken.compile(); }), HasSubstr("missing_name"));
}

TEST_P(Programs, NeedAnOpenCLDevice) {
  Program copy = program();
  EXPECT_THAT(
      thrown<DeviceError>([&] { copy.setDevice(Device::threadPool()).execute("spoil", 1); }),
      HasSubstr("not an OpenCL device"));
  EXPECT_EQ(program().getDevice(), device());
}

} // namespace
} // namespace kiln::test
