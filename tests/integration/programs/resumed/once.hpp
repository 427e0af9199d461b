#pragma once

#ifndef NEVER_DEFINED
#include <kiln/kiln.hpp>
#else
#error the wrong branch
#endif

inline void first(std::vector<int>& values) {
  kiln::parallelFor(2, [&](int i) { values.at(i) = __LINE__ + __COUNTER__; });
}
