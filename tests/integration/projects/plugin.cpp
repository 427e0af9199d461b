#include "shared.hpp"

void runClass();

extern "C" [[gnu::visibility("default")]] void runPlugin() {
  printMultiples("plugin", 2);
  runClass();
}
