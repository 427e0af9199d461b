// cpu_loops.cpp is compiled several times, by different compilers and with different flags. Each
// build holds only the loops that one thread runs, so all of them share one OpenMP runtime.
#pragma once

#include <any>
#include <cstddef>
#include <span>
#include <typeinfo>

namespace kiln::bench {

enum class FloatMath { Strict, Fast };

/// One thread's part of a launch: items of a range with one dimension, or rows of any other.
struct Chunk {
  std::span<const int> range;
  /// In the order of the body's parameters.
  std::span<std::byte* const> arrays;
  int begin, end;
};

struct BodyLoop {
  const std::type_info* bodyType;
  void (*run)(const std::any& body, const Chunk& chunk);
};

struct CpuBuild {
  const char* name;
  FloatMath math;
  std::span<const BodyLoop> loops;
};

/// Makes a build known to `makeOpenMpRunner`. It returns true, to initialise a static.
bool registerBuild(const CpuBuild& build);

} // namespace kiln::bench
