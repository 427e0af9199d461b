// Finds the `#include` directives in a file's text.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace kiln::translator {

struct IncludeDirective {
  std::string name; ///< Empty if a macro gives it.
  bool isQuoted = false;
  bool isNext = false;
};

/// It misses none, but also finds those in comments and literals.
std::vector<IncludeDirective> findIncludeDirectives(llvm::StringRef text);

} // namespace kiln::translator
