// mandelbrot [WIDTH [FILE]]: draws the Mandelbrot set to a PNG, with std::complex in the kernel.
#include "picture.hpp"
#include "sample.hpp"

#include <cmath>
#include <complex>
#include <cstdint>

using sample::Pixel;

/// `t` goes from 0, far outside the set, to 1, inside it.
Pixel shade(float t) {
  const float u = 1 - t;
  const auto channel = [](float level) { return static_cast<std::uint8_t>(255 * level); };
  return {channel(9 * u * t * t * t), channel(15 * u * u * t * t), channel(8.5f * u * u * u * t)};
}

Pixel colourAt(int x, int y, int width, int height) {
  constexpr int limit = 256;
  const float step = 3.2f / float(width);
  const std::complex<float> c(float(x) * step - 2.25f, (float(y) - float(height) / 2) * step);
  std::complex<float> z;
  int steps = 0;
  for (; steps < limit && std::norm(z) <= 4; ++steps) z = z * z + c;
  return shade(std::sqrt(float(steps) / limit));
}

/// Devices may round differently, and on the set's edge that changes when a point escapes.
bool matchesHost(const sample::Picture& image) {
  const int width = image.width, height = image.height;
  std::size_t different = 0;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const Pixel got = image(x, y), want = colourAt(x, y, width, height);
      different += std::abs(got.red - want.red) > 1 || std::abs(got.green - want.green) > 1 ||
                   std::abs(got.blue - want.blue) > 1;
    }
  }
  return different <= image.pixels.size() / 200;
}

int main(int argc, char** argv) try {
  const int width = argc > 1 ? sample::parseSize(argv[1], 1 << 14) : 1600;
  const int height = (3 * width + 3) / 4;

  sample::Picture image{width, height};
  auto kernel =
      kiln::makeKernel([&](int x, int y) { image(x, y) = colourAt(x, y, width, height); });
  kernel.execute(kiln::Range::create2D(width, height));
  sample::report("Mandelbrot", kernel, matchesHost(image));
  image.writePng(argc > 2 ? argv[2] : "mandelbrot.png");
} catch (const std::exception& error) {
  return sample::fail(error);
}
