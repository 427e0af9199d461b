#include "rewrite/local_layouts.hpp"

#include "compat/clang.hpp"
#include "frontend/describe_layout.hpp"
#include "frontend/find_kernels.hpp"
#include "rewrite/captures.hpp"

#include <llvm/ADT/StringExtras.h>

namespace kiln::translator {
namespace {

using namespace clang;

/// Other edits may change such a class's layout.
bool mentionsLambda(const CXXRecordDecl& record) {
  TypeParts parts;
  for (const CXXBaseSpecifier& base : record.bases())
    collectNameAndDataParts(base.getType(), parts);
  for (const FieldDecl* field : record.fields()) collectNameAndDataParts(field->getType(), parts);
  return llvm::any_of(parts.tags, [](const TagDecl* tag) {
    return isa<CXXRecordDecl>(tag) && cast<CXXRecordDecl>(tag)->isLambda();
  });
}

void check(const CXXRecordDecl& pattern, const ParsedUnit& unit, TokenEdits& edits) {
  std::set<std::string> tests;
  std::string message;
  for (const CXXRecordDecl* instance : unit.classes) {
    if (instance->isDependentContext() || &classPattern(*instance) != &pattern) continue;
    if (mentionsLambda(*instance)) return;
    const ClassLayout layout = describeLayout(*instance);
    tests.insert(layout.test("__typeof__(*this)"));
    message = layout.message();
  }
  if (tests.empty()) return;
  edits.at(pattern.getBraceRange().getEnd()).before +=
      " __attribute__((__unused__)) void kilnCheckLayout() { _Pragma(\"GCC diagnostic push\") "
      "_Pragma(\"GCC diagnostic ignored \\\"-Winvalid-offsetof\\\"\") "
      "_Pragma(\"GCC diagnostic ignored \\\"-Wdeprecated-declarations\\\"\") static_assert(" +
      llvm::join(tests, " || ") + ", " + message + "); _Pragma(\"GCC diagnostic pop\") } ";
}

} // namespace

void checkLocalLayouts(const ParsedUnit& unit, const TypeParts& crossing, TokenEdits& edits) {
  if (unit.host.isClang) return;
  llvm::SetVector<const CXXRecordDecl*> patterns;
  for (const TagDecl* tag : crossing.tags)
    if (const auto* record = dyn_cast<CXXRecordDecl>(tag);
        record && record->isLocalClass() && !record->isLambda() && record->hasDefinition() &&
        !record->isAnonymousStructOrUnion() && !record->getTypedefNameForAnonDecl() &&
        isUserCode(record->getLocation(), unit))
      patterns.insert(&classPattern(*record->getDefinition()));
  for (const CXXRecordDecl* pattern : patterns) check(*pattern, unit, edits);
}

} // namespace kiln::translator
