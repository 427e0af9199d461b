#pragma once

inline int doubledInAHeader(int value) { return 2 * value; }

extern int factorOfAnotherSource;
int scaledInAnotherSource(int value);
