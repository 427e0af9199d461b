// Finds the `#include` and `#define` directives in a file's text.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <map>
#include <string>
#include <vector>

namespace kiln::translator {

struct HeaderName {
  std::string text; ///< Empty if there is something else where the name would be.
  bool isQuoted = false;
};

struct IncludeDirective {
  HeaderName header;
  std::string macro; ///< The word that stands in place of a name.
  bool isNext = false;
};

/// Each definition of each macro, read as the name of a header.
using HeaderMacros = std::multimap<std::string, HeaderName, std::less<>>;

struct Directives {
  std::vector<IncludeDirective> includes;
  HeaderMacros macros;
};

/// It misses none, but also finds those in comments and literals.
Directives findDirectives(llvm::StringRef text);

/// The identifiers in `text`, each cut short at any character outside ASCII.
std::vector<llvm::StringRef> identifiersIn(llvm::StringRef text);

} // namespace kiln::translator
