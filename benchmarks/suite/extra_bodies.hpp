// Kernels in other styles than those of bodies.hpp, which show how far the results carry.
#pragma once

#include "body.hpp"

#include <cstddef>
#include <cstdint>

namespace kiln::bench {

/// In place, with a 64-bit index.
struct Saxpy {
  float a;

  KILN_SUITE_BODY void operator()(std::size_t i, const float* x, float* y) const {
    y[i] = a * x[i] + y[i];
  }
};

/// A grid of bytes that wraps around, launched in one dimension.
struct Life {
  int width, height;

  KILN_SUITE_BODY void operator()(int i, const std::uint8_t* cells, std::uint8_t* next) const {
    const int y = i / width, x = i % width;
    int neighbours = 0;
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) {
        if (dx == 0 && dy == 0) continue;
        neighbours += cells[(y + dy + height) % height * width + (x + dx + width) % width];
      }
    }
    next[i] = neighbours == 3 || (neighbours == 2 && cells[i] != 0);
  }
};

/// Loads under a condition inside the loops.
struct PaddedConvolution {
  int width, height, side;

  KILN_SUITE_BODY void operator()(int x, int y, const float* in, const float* weights,
                                  float* out) const {
    float total = 0;
    for (int j = 0; j < side; ++j) {
      for (int i = 0; i < side; ++i) {
        const int row = y + j - side / 2, column = x + i - side / 2;
        if (row >= 0 && row < height && column >= 0 && column < width) {
          total += weights[j * side + i] * in[row * width + column];
        }
      }
    }
    out[y * width + x] = total;
  }
};

/// In PolyBench's manner: the sum is kept in memory, and the row is the first id.
struct Gemm {
  int n;
  float alpha, beta;

  KILN_SUITE_BODY void operator()(int i, int j, const float* a, const float* b, float* c) const {
    c[i * n + j] *= beta;
    for (int k = 0; k < n; ++k) c[i * n + j] += alpha * a[i * n + k] * b[k * n + j];
  }
};

/// A times the transpose of B, in double precision.
struct RowProducts {
  int n;

  KILN_SUITE_BODY void operator()(int column, int row, const double* a, const double* b,
                                  double* product) const {
    const double* const left = a + row * n;
    const double* const right = b + column * n;
    double total = 0;
    for (int k = 0; k < n; ++k) total += left[k] * right[k];
    product[row * n + column] = total;
  }
};

/// Three bytes in, one out.
struct Grey {
  KILN_SUITE_BODY void operator()(int i, const std::uint8_t* rgb, std::uint8_t* grey) const {
    grey[i] = std::uint8_t(0.299f * rgb[3 * i] + 0.587f * rgb[3 * i + 1] + 0.114f * rgb[3 * i + 2]);
  }
};

/// The signal is longer than the output by the taps less one.
struct Fir {
  int tapCount;

  KILN_SUITE_BODY void operator()(int i, const float* signal, const float* taps, float* out) const {
    float total = 0;
    for (int k = 0; k < tapCount; ++k) total += taps[k] * signal[i + k];
    out[i] = total;
  }
};

/// The assignment step of k-means.
struct NearestCentroid {
  int centroidCount, features;

  KILN_SUITE_BODY void operator()(int i, const float* points, const float* centroids,
                                  int* labels) const {
    int nearest = 0;
    float least = 1e30f;
    for (int c = 0; c < centroidCount; ++c) {
      float distance = 0;
      for (int f = 0; f < features; ++f) {
        const float difference = points[i * features + f] - centroids[c * features + f];
        distance += difference * difference;
      }
      if (distance < least) {
        least = distance;
        nearest = c;
      }
    }
    labels[i] = nearest;
  }
};

} // namespace kiln::bench
