#pragma once

#include <kiln/kiln.hpp>

#include <vector>

// COMMENT
struct Doublé : kiln::Kernel {
  std::vector<int> values{100, 200};
  void run() override { values[getGlobalId()] *= 2; }
};
