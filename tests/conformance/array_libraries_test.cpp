// Libraries that keep their elements behind raw pointers, as Debian ships them.
#include "on_device.hpp"

#include <Eigen/Core>
#include <boost/multi_array.hpp>
#include <opencv2/core.hpp>

namespace {

CONFORMANCE_SUITE(ArrayLibraries);

TEST_P(ArrayLibraries, EigenMatricesMapsAndBlocks) {
  const Eigen::MatrixXd tall = Eigen::MatrixXd::NullaryExpr(
      20, 7, [](Eigen::Index row, Eigen::Index column) { return double(7 * row + column); });
  std::vector<double> storage(400, 1);
  Eigen::Map<Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>> map(
      storage.data(), 10, 40);
  auto block = map.block(2, 5, 7, 20);
  launch(kiln::Range::create2D(20, 7),
         [&](int row, int column) { block(column, row) += tall(row, column); });
  EXPECT_EQ(block, (tall.transpose().array() + 1).matrix());
  EXPECT_EQ(map.sum(), 400 + tall.sum());

  Eigen::VectorXd sums(20);
  launch(20, [&](int row) { sums[row] = tall.row(row).sum() + tall.row(row).dot(tall.row(0)); });
  EXPECT_EQ(sums, tall.rowwise().sum() + tall * tall.row(0).transpose());
}

TEST_P(ArrayLibraries, OpenCvImagesAndTheirRegions) {
  cv::Mat colours(30, 41, CV_8UC3);
  cv::RNG(1).fill(colours, cv::RNG::UNIFORM, 0, 256);
  cv::Mat grey(30, 41, CV_32F, cv::Scalar(-1));
  cv::Mat_<float> region = grey(cv::Rect(3, 4, 20, 10));
  launch(kiln::Range::create2D(region.cols, region.rows), [&](int x, int y) {
    region(y, x) =
        static_cast<float>(colours.at<cv::Vec3b>(y, x)[2] + colours.ptr<uchar>(y + 1)[3 * x]);
  });
  for (int y = 0; y < 30; ++y)
    for (int x = 0; x < 41; ++x)
      ASSERT_EQ(grey.at<float>(y, x), cv::Rect(3, 4, 20, 10).contains({x, y})
                                          ? colours.at<cv::Vec3b>(y - 4, x - 3)[2] +
                                                colours.at<cv::Vec3b>(y - 3, x - 3)[0]
                                          : -1);
}

TEST_P(ArrayLibraries, BoostMultiArraysAndTheirViews) {
  using Range = boost::multi_array_types::index_range;
  boost::multi_array<int, 3> cube(
      boost::extents[4][boost::multi_array_types::extent_range(-2, 3)][6]);
  launch(kiln::Range::create3D(6, 5, 4),
         [&](int x, int y, int z) { cube[z][y - 2][x] = 100 * z + 10 * y + x; });
  EXPECT_EQ(cube[3][2][5], 345);
  const auto slice = cube[boost::indices[2][Range()][Range(0, 6, 2)]];
  agree(15, [&](int i) { return slice[i / 3][i % 3]; });
}

} // namespace
