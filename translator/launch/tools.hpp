#pragma once

#include <string>

namespace kiln::translator {

/// Where Kiln's two programs are.
struct Tools {
  std::string launcher;
  std::string translator;
};

} // namespace kiln::translator
