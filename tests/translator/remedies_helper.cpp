#include "remedies_helper.hpp"

int factorOfAnotherSource = 1;

int scaledInAnotherSource(int value) { return factorOfAnotherSource * value; }
