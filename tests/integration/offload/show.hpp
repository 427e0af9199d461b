// These programs print their results, which must be those of a build without Kiln.
#pragma once

#include <cstdio>
#include <vector>

using Ints = std::vector<int>;

inline Ints ramp(int count) {
  Ints values(count);
  for (int i = 0; i < count; ++i) values[i] = i * 37 % 101;
  return values;
}

inline double digest(double value) { return value; }
inline double digest(const Ints& values) {
  unsigned hash = 0;
  for (const int value : values) hash = hash * 1000003 + unsigned(value);
  return hash;
}

template <class... Values>
void show(const char* name, const Values&... values) {
  std::printf("%s:", name);
  (std::printf(" %.17g", digest(values)), ...);
  std::puts("");
}
