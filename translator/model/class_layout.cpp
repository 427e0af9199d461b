#include "model/class_layout.hpp"

#include "model/c_literal.hpp"

#include <llvm/Support/FormatVariadic.h>

namespace kiln::translator {

std::string ClassLayout::test(const std::string& spelling) const {
  std::string text = llvm::formatv("(sizeof({0}) == {1}", spelling, size);
  for (const Field& field : fields)
    text += llvm::formatv(
        " && __builtin_offsetof({0}, {1}) == {2} && sizeof(static_cast<{0}*>(nullptr)->{1}) == {3}",
        spelling, field.name, field.offset, field.size);
  return text + ")";
}

std::string ClassLayout::message() const {
  std::string text = llvm::formatv(
      "Kiln: this compiler and Clang, which reads the kernel, disagree on the layout of {0} "
      "({1}:{2}). Declare its members without attributes or pragmas that they read differently",
      name, location.file, location.line);
  // The unit may be in any encoding.
  std::ranges::replace_if(text, [](unsigned char byte) { return byte > '~'; }, '_');
  return unevaluatedLiteral(text);
}

} // namespace kiln::translator
