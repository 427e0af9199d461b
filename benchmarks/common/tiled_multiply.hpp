// The matrix multiply of CUDA's tutorials, ported line by line.
#pragma once

#include <kiln/kiln.hpp>

namespace kiln::bench {

struct TiledMultiply {
  static constexpr int tile = 16;

  /// A multiple of `tile`.
  int n;
  Local<float> left{tile * tile}, right{tile * tile};

  void operator()(int column, int row, const float* a, const float* b, float* product) const {
    const int x = getLocalId(0), y = getLocalId(1);
    float total = 0;
    for (int start = 0; start < n; start += tile) {
      left[y * tile + x] = a[row * n + start + x];
      right[y * tile + x] = b[(start + y) * n + column];
      localBarrier();
      for (int k = 0; k < tile; ++k) total += left[y * tile + k] * right[k * tile + x];
      localBarrier();
    }
    product[row * n + column] = total;
  }
};

} // namespace kiln::bench
