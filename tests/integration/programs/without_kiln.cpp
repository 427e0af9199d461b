#include "scale.hpp"

const char* fileName() { return __FILE__; }

int scaled(int value) { return scale * value; }
