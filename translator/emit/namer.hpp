#pragma once

#include <llvm/ADT/StringMap.h>

#include <string>

namespace kiln::translator {

/// Hands out identifiers that are distinct, legal in OpenCL C, and none of its own names or macros.
class Namer {
public:
  /// As close to `wanted` as it can be. An empty name gives a numbered temporary.
  std::string unique(llvm::StringRef wanted);

private:
  llvm::StringMap<unsigned> taken_; ///< With the last suffix tried.
};

} // namespace kiln::translator
