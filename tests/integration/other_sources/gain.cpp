#include "model.hpp"

int gain = 1;

static int step(int value) { return value * gain; }

void setGain(int value) { gain = value; }

int amplify(int value) { return step(value); }
