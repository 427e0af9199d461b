#pragma once

inline int doubledInAHeader(int value) { return 2 * value; }
