#pragma once

#include <string>
#include <vector>

namespace kiln::translator {

/// A name that the end of a unit can use.
struct HostName {
  std::string text;
  /// What must come first, in order and at global scope. Other names may need the same ones.
  std::vector<std::string> declarations;
};

} // namespace kiln::translator
