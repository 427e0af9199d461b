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
  // libc++'s version is in every name, twice: `std::__1::sort[abi:ne190107]`.
  if (name.starts_with("std::__1::")) name.erase(std::size("std::") - 1, std::size("__1::") - 1);
  if (const std::size_t tag = name.rfind("[abi:"); tag != std::string::npos && name.ends_with(']'))
    name.erase(tag);
  return operation.empty() || depth != 0 ? name : name + "operator" + operation.str();
}

} // namespace kiln::translator
