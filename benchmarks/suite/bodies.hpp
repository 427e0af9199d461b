// The suite's main kernels, each written for one item with no thought for the device.
#pragma once

#include "body.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace kiln::bench {

struct Copy {
  KILN_SUITE_BODY void operator()(int i, const float* in, float* out) const { out[i] = in[i]; }
};

struct Triad {
  float scale;

  KILN_SUITE_BODY void operator()(int i, const float* a, const float* b, float* out) const {
    out[i] = a[i] + scale * b[i];
  }
};

struct MatrixMultiply {
  int n;

  KILN_SUITE_BODY void operator()(int column, int row, const float* a, const float* b,
                                  float* product) const {
    float total = 0;
    for (int k = 0; k < n; ++k) total += a[row * n + k] * b[k * n + column];
    product[row * n + column] = total;
  }
};

struct MatrixVector {
  int n;

  KILN_SUITE_BODY void operator()(int row, const float* matrix, const float* x, float* y) const {
    float total = 0;
    for (int k = 0; k < n; ++k) total += matrix[row * n + k] * x[k];
    y[row] = total;
  }
};

/// The same by columns.
struct VectorMatrix {
  int n;

  KILN_SUITE_BODY void operator()(int column, const float* matrix, const float* x, float* y) const {
    float total = 0;
    for (int k = 0; k < n; ++k) total += matrix[k * n + column] * x[k];
    y[column] = total;
  }
};

struct Transpose {
  int width, height;

  KILN_SUITE_BODY void operator()(int x, int y, const float* in, float* out) const {
    out[x * height + y] = in[y * width + x];
  }
};

struct Stencil2D {
  int width, height;

  KILN_SUITE_BODY void operator()(int x, int y, const float* in, float* out) const {
    const int i = y * width + x;
    if (x > 0 && x < width - 1 && y > 0 && y < height - 1) {
      out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
    } else {
      out[i] = in[i];
    }
  }
};

struct Stencil3D {
  int width, height, depth;

  KILN_SUITE_BODY void operator()(int x, int y, int z, const float* in, float* out) const {
    const int plane = width * height;
    const int i = z * plane + y * width + x;
    if (x == 0 || x == width - 1 || y == 0 || y == height - 1 || z == 0 || z == depth - 1) {
      out[i] = in[i];
      return;
    }
    out[i] = 0.4f * in[i] + 0.1f * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width] +
                                    in[i - plane] + in[i + plane]);
  }
};

struct Convolution {
  int width, height, radius;

  KILN_SUITE_BODY void operator()(int x, int y, const float* in, const float* weights,
                                  float* out) const {
    const int side = 2 * radius + 1;
    float total = 0;
    for (int dy = -radius; dy <= radius; ++dy) {
      for (int dx = -radius; dx <= radius; ++dx) {
        const int row = std::min(std::max(y + dy, 0), height - 1);
        const int column = std::min(std::max(x + dx, 0), width - 1);
        total += in[row * width + column] * weights[(dy + radius) * side + dx + radius];
      }
    }
    out[y * width + x] = total;
  }
};

struct NBody {
  struct Particle {
    float x, y, z, mass;
  };
  struct Acceleration {
    float x, y, z;
  };

  int count;
  float softening;

  KILN_SUITE_BODY void operator()(int i, const Particle* particles, Acceleration* out) const {
    const Particle self = particles[i];
    Acceleration total{0, 0, 0};
    for (int j = 0; j < count; ++j) {
      const Particle other = particles[j];
      const float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
      const float inverse = 1.0f / std::sqrt(dx * dx + dy * dy + dz * dz + softening);
      const float pull = other.mass * inverse * inverse * inverse;
      total.x += dx * pull;
      total.y += dy * pull;
      total.z += dz * pull;
    }
    out[i] = total;
  }
};

struct Mandelbrot {
  int side, limit;

  KILN_SUITE_BODY void operator()(int x, int y, int* image) const {
    const float step = 3.0f / float(side);
    const float cx = float(x) * step - 2.0f, cy = float(y) * step - 1.5f;
    float zx = 0, zy = 0;
    int steps = 0;
    for (; steps < limit && zx * zx + zy * zy <= 4; ++steps) {
      const float next = zx * zx - zy * zy + cx;
      zy = 2 * zx * zy + cy;
      zx = next;
    }
    image[y * side + x] = steps;
  }
};

struct BlackScholes {
  float rate, volatility;

  /// Abramowitz and Stegun's formula 26.2.17.
  KILN_SUITE_BODY static float cumulativeNormal(float d) {
    const float k = 1.0f / (1.0f + 0.2316419f * std::fabs(d));
    const float series =
        k * (0.31938153f +
             k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    const float tail = 0.39894228f * std::exp(-0.5f * d * d) * series;
    return d > 0 ? 1.0f - tail : tail;
  }

  KILN_SUITE_BODY void operator()(int i, const float* price, const float* strike,
                                  const float* years, float* call, float* put) const {
    const float s = price[i], x = strike[i], t = years[i];
    const float spread = volatility * std::sqrt(t);
    const float d1 = (std::log(s / x) + (rate + 0.5f * volatility * volatility) * t) / spread;
    const float n1 = cumulativeNormal(d1), n2 = cumulativeNormal(d1 - spread);
    const float discounted = x * std::exp(-rate * t);
    call[i] = s * n1 - discounted * n2;
    put[i] = discounted * (1.0f - n2) - s * (1.0f - n1);
  }
};

struct Histogram {
  KILN_SUITE_BODY void operator()(int i, const std::uint8_t* values, unsigned* bins) const {
    addAtomically(bins[values[i]], 1);
  }
};

/// The matrix is in compressed sparse rows.
struct SparseMatrixVector {
  KILN_SUITE_BODY void operator()(int row, const int* starts, const int* columns,
                                  const float* values, const float* x, float* y) const {
    float total = 0;
    for (int k = starts[row]; k < starts[row + 1]; ++k) total += values[k] * x[columns[k]];
    y[row] = total;
  }
};

} // namespace kiln::bench
