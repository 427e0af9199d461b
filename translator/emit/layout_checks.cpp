#include "emit/layout_checks.hpp"

#include "model/c_literal.hpp"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include <set>

namespace kiln::translator {
namespace {

/// A concept lets a class or a member pass whose name only Clang sees.
std::string layoutCheck(const ClassLayout& layout, const std::string& name) {
  std::string text;
  for (const std::string& space : layout.namespaces) text += "namespace " + space + " { ";
  text += llvm::formatv("template <class kilnType> concept {0} = !requires {{ sizeof(kilnType); } "
                        "|| (sizeof(kilnType) == {1}",
                        name, layout.size);
  for (const ClassLayout::Field& field : layout.fields)
    text += llvm::formatv("\n  && (!requires {{ sizeof(kilnType::{0}); } || "
                          "(__builtin_offsetof(kilnType, {0}) == {1} && "
                          "sizeof(kilnType::{0}) == {2}))",
                          field.name, field.offset, field.size);
  const std::string message =
      "Kiln: this compiler and Clang, which reads the kernel, disagree on the layout of " +
      layout.description + ". Its members must not depend on macros such as __clang__ or __GNUC__";
  text += llvm::formatv(
      ");\nstatic_assert({0}<{1}>, {2});\n", name, layout.spelling,
      unevaluatedLiteral(llvm::json::isUTF8(message) ? message : llvm::json::fixUTF8(message)));
  return text + std::string(layout.namespaces.size(), '}') + '\n';
}

} // namespace

std::string writeLayoutChecks(const std::vector<TranslatedKernel>& kernels) {
  std::string text;
  std::set<std::string> checked;
  for (const TranslatedKernel& kernel : kernels)
    for (const Region& region : kernel.lowered.regions)
      for (const ClassLayout& layout : region.slot.element->classes)
        if (checked.insert(layout.description).second)
          text += layoutCheck(layout, "kilnLayout" + std::to_string(checked.size()));
  return text;
}

} // namespace kiln::translator
