// image_filters FILE [PREFIX]: a convolution that finds edges, and a median filter, on a PNG or a
// JPEG.
#include "picture.hpp"
#include "sample.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

using sample::Picture;
using sample::Pixel;
using Window = std::array<int, 25>;

/// Gives `filter` each channel's 5 by 5 values around a pixel. The picture's edge is repeated.
Pixel filterAt(const Picture& in, int x, int y, const auto& filter) {
  const auto channel = [&](std::uint8_t Pixel::* which) {
    Window window;
    for (int i = 0; i < 25; ++i) {
      window[i] = in(std::clamp(x + i % 5 - 2, 0, in.width - 1),
                     std::clamp(y + i / 5 - 2, 0, in.height - 1)).*
                  which;
    }
    return std::uint8_t(std::clamp(filter(window), 0, 255));
  };
  return {channel(&Pixel::red), channel(&Pixel::green), channel(&Pixel::blue)};
}

template <class Filter>
void apply(const std::string& title, const Picture& in, Filter filter, const std::string& file) {
  Picture out{in.width, in.height};
  auto kernel = kiln::makeKernel([&](int x, int y) { out(x, y) = filterAt(in, x, y, filter); });
  kernel.execute(kiln::Range::create2D(in.width, in.height));

  bool isCorrect = true;
  for (int y = 0; y < in.height; ++y) {
    for (int x = 0; x < in.width; ++x) isCorrect &= out(x, y) == filterAt(in, x, y, filter);
  }
  sample::report(title, kernel, isCorrect);
  out.writePng(file);
}

int main(int argc, char** argv) try {
  if (argc < 2) throw std::invalid_argument("name a PNG or JPEG file to filter");
  const Picture in = Picture::read(argv[1]);
  const std::string prefix = argc > 2 ? argv[2] : "filtered";

  const Window laplacianOfGaussian{0,  0,  -1, 0,  0,  //
                                   0,  -1, -2, -1, 0,  //
                                   -1, -2, 16, -2, -1, //
                                   0,  -1, -2, -1, 0,  //
                                   0,  0,  -1, 0,  0};
  const auto convolve = [weights = kiln::Constant<int>{laplacianOfGaussian}](const Window& window) {
    int total = 0;
    for (int i = 0; i < 25; ++i) total += weights[i] * window[i];
    return std::abs(total);
  };
  apply("Convolution", in, convolve, prefix + "-edges.png");

  // The largest value with at most 12 below it, found a bit at a time so that nothing branches.
  const auto median = [](const Window& window) {
    int found = 0;
    for (int bit = 128; bit != 0; bit /= 2) {
      int below = 0;
      for (const int value : window) below += value < found + bit;
      if (below <= 12) found += bit;
    }
    return found;
  };
  apply("Median", in, median, prefix + "-median.png");
} catch (const std::exception& error) {
  return sample::fail(error);
}
