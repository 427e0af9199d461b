#include "on_device.hpp"

#include <gmock/gmock.h>

namespace {

using kiln::double2, kiln::double4, kiln::float2, kiln::float4, kiln::int2, kiln::int4;

CONFORMANCE_SUITE(VectorTypes);

static_assert(sizeof(float4) == 16 && alignof(float4) == 16 && alignof(int2) == 8 &&
              alignof(double4) == 32 && std::is_trivial_v<float4>);
static_assert(2 * int2{1, 2} - int2{7, 9} % 4 == int2{-1, 3});
static_assert(dot(-double2{1, 2}, 1 / double2{2, 4}) == -1);

template <class A, class B>
concept Multiplies = requires(A a, B b) { a *= b; };
static_assert(Multiplies<float4, double> && !Multiplies<int4, float> && !Multiplies<int4, float4>);

TEST_P(VectorTypes, ArithmeticWorksOnEachComponent) {
  std::vector<float4> points(8, {1, 2, 3, 4});
  std::vector<float> dots(8);
  std::vector<int4> cells(8, {10, 20, 30, 40});
  std::vector<float2> pairs(8, {1, 2});
  std::vector<double4> wide(8);
  launch(8, [&](int i) {
    dots[i] = kiln::dot(points[i] * static_cast<float>(i) + points[i], points[i]);
    points[i] -= {0, 1, 0, 1};
    cells[i] = (cells[i] + i) / int4{1, 2, 3, 4};
    pairs[i] /= 4;
    wide[i] = -double4{1, 2, 3, 4} * i;
  });
  for (int i = 0; i < 8; ++i) {
    EXPECT_EQ(dots[i], 30 * (i + 1));
    EXPECT_EQ(points[i], (float4{1, 1, 3, 3}));
    EXPECT_EQ(cells[i], (int4{10 + i, 10 + i / 2, 10 + i / 3, 10 + i / 4}));
    EXPECT_EQ(pairs[i], (float2{0.25F, 0.5F}));
    EXPECT_EQ(wide[i], (double4{-1.0 * i, -2.0 * i, -3.0 * i, -4.0 * i}));
  }
}

TEST_P(VectorTypes, WholeElementsMoveAsVectors) {
  const std::vector<float4> in(4, {1, 2, 3, 4});
  std::vector<float4> out(4);
  auto kernel = kiln::makeKernel([&](int i) { out[i] = in[i] * 2; });
  execute(kernel, 4);
  EXPECT_EQ(out[3], (float4{2, 4, 6, 8}));
  EXPECT_THAT(kernel.getSource(), testing::HasSubstr("*(__global const float4*)&in[i].x"));
  EXPECT_THAT(kernel.getSource(), testing::HasSubstr("&out[i].x = (float4)("));
}

TEST_P(VectorTypes, ComponentsKeepTheirOrderWhenTwoIndicesAreEqual) {
  const auto shuffle = [](auto& cells, int a, int b) {
    const int x = cells[a].x;
    cells[b].y = x + 10;
    cells[a].x = cells[a].y;
    cells[a].z = cells[b].x + 100;
    cells[a].w += cells[b].z;
    cells[a].y = cells[b].w;
  };
  const std::vector<int> others{0, 2};
  std::vector<int4> cells(3, {1, 2, 3, 4}), expected = cells;
  launch(2, [&](int i) { shuffle(cells, i, others[i]); });
  for (int i = 0; i < 2; ++i) shuffle(expected, i, others[i]);
  EXPECT_EQ(cells, expected);
}

} // namespace
