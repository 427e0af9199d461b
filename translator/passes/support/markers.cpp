#include "passes/support/markers.hpp"

#include <llvm/Demangle/Demangle.h>

#include <cstdlib>
#include <memory>

namespace kiln::translator {

std::string readableName(llvm::StringRef symbol) {
  std::string terminated = symbol.str();
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(terminated.c_str()) || !demangler.isFunction()) return terminated;
  const std::unique_ptr<char, decltype(&std::free)> full(
      demangler.getFunctionName(nullptr, nullptr), &std::free);
  const auto [scope, operation] = llvm::StringRef(full.get()).rsplit("operator");

  std::string name;
  int depth = 0;
  for (const char character : scope) {
    if (character == '<') ++depth;
    if (depth == 0) name += character;
    if (character == '>') --depth;
  }
  return operation.empty() || depth != 0 ? name : name + "operator" + operation.str();
}

} // namespace kiln::translator
