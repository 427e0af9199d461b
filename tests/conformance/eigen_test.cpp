// Fixed-size Eigen, with the SSE code and the assertions that it has by default.
#undef NDEBUG
#include "on_device.hpp"

#include <Eigen/Core>
#include <Eigen/Geometry>
#include <Eigen/LU>

namespace {

CONFORMANCE_SUITE(EigenLibrary);

TEST_P(EigenLibrary, ProductsAndInverses) {
  Eigen::Matrix4f matrix;
  matrix << 4, 1, 0, 2, 1, 5, 1, 0, 0, 2, 6, 1, 1, 0, 1, 7;
  std::vector<Eigen::Vector4f> vectors{{1, 2, 3, 4}, {-1, 0, 2, 1}}, results(2);
  const auto transform = [&](const Eigen::Vector4f& vector) -> Eigen::Vector4f {
    return (matrix * matrix.transpose()).inverse() * vector.cwiseMax(0.5F) +
           vector.normalized() * matrix.determinant();
  };
  launch(2, [&](int i) { results[i] = transform(vectors[i]); });
  for (int i = 0; i < 2; ++i)
    EXPECT_TRUE(results[i].isApprox(transform(vectors[i]), 1e-5F)) << results[i];
}

TEST_P(EigenLibrary, GeometryAndArrayFunctions) {
  agree(
      9,
      [](int i) {
        const Eigen::Vector3d axis = Eigen::Vector3d(1, i, 2).normalized();
        const Eigen::Quaterniond turn(Eigen::AngleAxisd(0.3 * i, axis));
        return ((turn * turn).toRotationMatrix() * axis.cross(Eigen::Vector3d::UnitX()))(i % 3);
      },
      1e-12);
  agree(
      9,
      [](int i) {
        const Eigen::Array4f values = Eigen::Array4f(0.5F, 1, 2, 3) * static_cast<float>(i + 1) / 4;
        return (values.exp() + values.log() + values.sin() + values.sqrt() + values.abs().floor())
                   .sum() +
               values.minCoeff();
      },
      1e-5);
}

} // namespace
