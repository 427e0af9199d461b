// Both kernel forms, and every shape of range.
#include "on_device.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

namespace {

CONFORMANCE_SUITE(Kernels);

TEST_P(Kernels, AddVectorsThatAreReallocatedBetweenRuns) {
  std::vector<float> a(512), b(512, 0.5F), sum(512);
  std::iota(a.begin(), a.end(), 0.F);
  auto kernel = kiln::makeKernel([&](int i) { sum[i] = a[i] + b[i]; });
  execute(kernel, kiln::Range::create(512));
  for (int i = 0; i < 512; ++i) ASSERT_EQ(sum[i], static_cast<float>(i) + 0.5F);

  a.assign(1000, 2.F), b.assign(1000, 3.F), sum.resize(1000);
  kernel.dispose();
  execute(kernel, 1000);
  EXPECT_EQ(sum, std::vector(1000, 5.F));
}

class MatrixMultiply : public kiln::Kernel {
public:
  MatrixMultiply(int dim, const std::vector<float>& a, const std::vector<float>& b)
      : product(a.size()), dim_(dim), a_(a), b_(b) {}

  void run() override {
    const int column = getGlobalId(0), row = getGlobalId(1);
    float total = 0;
    for (int k = 0; k < dim_; ++k) total += a_[row * dim_ + k] * b_[k * dim_ + column];
    product[row * dim_ + column] = total;
  }

  std::vector<float> product;
  std::string label = "not used by the kernel";

private:
  int dim_;
  const std::vector<float>& a_;
  std::span<const float> b_;
};

TEST_P(Kernels, ClassKernelRunsThroughItsBase) {
  constexpr std::size_t dim = 21;
  std::vector<float> matrix(dim * dim), twice(dim * dim);
  std::iota(matrix.begin(), matrix.end(), 1.F);
  for (std::size_t i = 0; i < dim; ++i) twice[i * dim + i] = 2;
  MatrixMultiply multiply(dim, matrix, twice);
  execute(multiply, kiln::Range::create2D(dim, dim));
  for (std::size_t i = 0; i < matrix.size(); ++i) ASSERT_EQ(multiply.product[i], 2 * matrix[i]);
}

TEST_P(Kernels, ExactlyTheRequestedItemsRun) {
  for (const int count : {1, 3, 7, 257, 1009, 10007}) {
    std::vector<int> visits(count + 1), expected(count, count);
    expected.push_back(0);
    launch(count, [&](int i) { visits[i] += kiln::getGlobalSize(); });
    EXPECT_EQ(visits, expected) << count;
  }
}

TEST_P(Kernels, NoItemsMeansNothingRuns) {
  int ran = 0;
  launch(0, [&] { ran = 1; });
  EXPECT_EQ(ran, 0);
}

TEST_P(Kernels, KernelThatIgnoresADimensionStillRunsOnceForEachItem) {
  int items = 0;
  launch(kiln::Range::create3D(37, 5, 3), [&] { kiln::atomicAdd(items, 1); });
  EXPECT_EQ(items, 37 * 5 * 3);
}

TEST_P(Kernels, OffsetsApplyInThreeDimensions) {
  std::vector<int> cube(105, -1), expected = cube;
  const auto fill = [](std::vector<int>& to, int x, int y, int z) {
    to[(z * 7 + y) * 5 + x] = x + 10 * y + 100 * z;
  };
  launch(kiln::Range::create3D(4, 5, 2).withOffset(1, 2, 1),
         [&](int x, int y, int z) { fill(cube, x, y, z); });
  for (int z = 1; z < 3; ++z)
    for (int y = 2; y < 7; ++y)
      for (int x = 1; x < 5; ++x) fill(expected, x, y, z);
  EXPECT_EQ(cube, expected);
}

TEST_P(Kernels, IdsMayBeLargeOrNegative) {
  std::vector<std::int64_t> ids(3);
  for (const std::int64_t start : {5'000'000'000L, -2L}) {
    launch(kiln::Range::create(3).withOffset(start), [&](std::int64_t i) { ids[i - start] = i; });
    EXPECT_EQ(ids, (std::vector{start, start + 1, start + 2}));
  }
}

TEST_P(Kernels, DimensionMayBeChosenAtRunTime) {
  std::vector<int> seen(4);
  launch(kiln::Range::create3D(1, 1, 1).withOffset(4, 5, 6), [&] {
    for (std::size_t dim = 0; dim < seen.size(); ++dim)
      seen[dim] = 10 * kiln::getGlobalId(static_cast<int>(dim)) +
                  kiln::getGlobalSize(static_cast<int>(dim));
  });
  EXPECT_EQ(seen, (std::vector{41, 51, 61, 1}));
}

TEST_P(Kernels, PassesRunInTurn) {
  std::vector<int> digits(10);
  launch(10, [&](int i) { digits[i] = digits[i] * 10 + kiln::getPassId(); }, 5);
  EXPECT_EQ(digits, std::vector(10, 1234));
}

TEST_P(Kernels, BadRangesAreRangeErrors) {
  std::vector<int> out(1000);
  auto kernel = kiln::makeKernel([&] { out[kiln::getGlobalId()] = 1; });
  EXPECT_THAT(messageOf<kiln::RangeError>([&] { execute(kernel, kiln::Range::create(1000, 64)); }),
              testing::HasSubstr("64"));
  EXPECT_THROW(execute(kernel, -1), kiln::RangeError);
  EXPECT_THROW(execute(kernel, 5'000'000'000), kiln::RangeError);
  EXPECT_THROW(execute(kernel, kiln::Range::create(1 << 24, 1 << 24)), kiln::RangeError);
  EXPECT_THROW(launch(kiln::Range::create2D(2, 2), [&](int i) { out[i] = 1; }), kiln::RangeError);
  EXPECT_EQ(out, std::vector(1000, 0));
}

} // namespace
