// The first kernel is reached with two files and three conditions open.
#if __has_include("guarded.hpp")
#include "guarded.hpp"
#include "once.hpp"
#endif

#include "guarded.hpp" // NOLINT(readability-duplicate-include): the guard must still hold

void second(std::vector<int>& values) {
  kiln::parallelFor(2, [&](int i) { values.at(i) = __LINE__ + __COUNTER__ + twice(i); });
}
