#include "model.hpp"

#ifndef BIAS
#define BIAS 0
#endif

const int weights[] = {1000, 2000, 3000, 4000}; // NOLINT(*-avoid-c-arrays)

static int step(int value) { return value + BIAS; }

Model::Model(int slope) : slope_(slope) {}

int Model::predict(int value) const { return amplify(step(slope_ * offsetOf(value))); }
