#include "emit/host_checks.hpp"

#include "model/c_literal.hpp"

#include <llvm/Support/FormatVariadic.h>

namespace kiln::translator {
namespace {

std::string dialectChecks(const DeviceUnit& unit) {
  std::string text = "enum kilnEnum { kilnEnumerator };\n"
                     "constexpr int kilnInBitField(int value) {\n"
                     "  struct { int field : 2; } bits{};\n"
                     "  return bits.field = value;\n}\n";
  for (const DialectFact& fact : unit.dialect)
    text += llvm::formatv(
        "static_assert(static_cast<long>({0}) == {1}, {2});\n", fact.expression, fact.value,
        unevaluatedLiteral("Kiln: this compiler and Clang, which reads the kernel, disagree on " +
                           fact.subject + ". Remove the flag or pragma that changes it"));
  return text;
}

/// Access is not checked in an explicit instantiation.
std::string layoutCheck(const ClassLayout& layout, const std::string& type, std::size_t number) {
  return llvm::formatv("template <bool kilnAgrees> struct kilnLayout{0} {{ "
                       "static_assert(kilnAgrees, {1}); };\ntemplate struct kilnLayout{0}<{2}>;\n",
                       number, layout.message(), layout.test(type));
}

} // namespace

std::string writeHostChecks(const std::vector<TranslatedKernel>& kernels, const DeviceUnit& unit,
                            HostDeclarations& declarations) {
  if (kernels.empty()) return "";
  std::string text = dialectChecks(unit);
  std::set<std::string> checked;
  for (const TranslatedKernel& kernel : kernels)
    for (const Region& region : kernel.lowered.regions)
      for (const ClassLayout& layout : region.slot.element->classes)
        if (checked.insert(layout.type.text).second)
          text += layoutCheck(layout, declarations.use(layout.type), checked.size());
  return "namespace kiln::detail {\nnamespace {\n" + text + "}\n}\n";
}

} // namespace kiln::translator
