#pragma once

#include <kiln/kiln.hpp>

#include <cstdio>
#include <vector>

#ifndef FACTOR
#define FACTOR 0
#endif

inline void print(const char* name, const std::vector<int>& values, kiln::Kernel& kernel) {
  std::printf("%s: %d %d on %s\n", name, values[0], values[1],
              kernel.getProfile().device.isOpenCL() ? "opencl" : "the host");
}

/// Each target has its own `FACTOR`, and so its own kernel.
inline void printMultiples(const char* name, int count) {
  std::vector<int> multiples(2);
  auto kernel = kiln::makeKernel([&](int i) { multiples[i] = FACTOR * (i + 1); });
  kernel.execute(count);
  print(name, multiples, kernel);
}
