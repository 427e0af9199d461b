#ifndef GUARDED_HPP
#define GUARDED_HPP

#include "once.hpp"

inline int twice(int value) { return 2 * value + __LINE__; }

#endif
