#include "frontend/describe_layout.hpp"

#include "frontend/find_kernels.hpp"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>
#include <llvm/ADT/SetVector.h>

namespace kiln::translator {
namespace {

using namespace clang;

/// Whether a using-directive or an unnamed namespace brings another of its name into its scope.
bool hasImportedNamesake(const NamedDecl& declaration) {
  llvm::SetVector<const DeclContext*> scopes;
  scopes.insert(declaration.getDeclContext()->getRedeclContext()->getPrimaryContext());
  for (std::size_t index = 0; index < scopes.size(); ++index) {
    if (index > 0 && !scopes[index]->lookup(declaration.getDeclName()).empty()) return true;
    for (const UsingDirectiveDecl* directive : scopes[index]->using_directives())
      scopes.insert(directive->getNominatedNamespace()->getPrimaryContext());
  }
  return false;
}

bool canBeNamedAtEnd(const NamedDecl& declaration) {
  const IdentifierInfo* name = declaration.getIdentifier();
  const AccessSpecifier access = declaration.getAccess();
  return name && !name->hasMacroDefinition() && !name->isPoisoned() &&
         (access == AS_public || access == AS_none) &&
         declaration.getAvailability() == AR_Available && // Clang would warn of a deprecated one.
         !isa<ClassTemplateSpecializationDecl>(declaration) &&
         (isa<NamespaceDecl>(declaration) || !hasImportedNamesake(declaration));
}

/// Sets the layout's namespaces and spelling, if it can.
bool spellClass(const CXXRecordDecl& record, ClassLayout& layout) {
  const TypedefNameDecl* alias = record.getTypedefNameForAnonDecl();
  const NamedDecl& named = alias ? *alias : cast<NamedDecl>(record);
  if (!canBeNamedAtEnd(named)) return false;
  std::string spelling = named.getName().str();
  for (const DeclContext* scope = named.getDeclContext(); !scope->isTranslationUnit();
       scope = scope->getParent()) {
    if (isa<LinkageSpecDecl>(scope)) continue;
    if (const auto* space = dyn_cast<NamespaceDecl>(scope)) {
      if (!space->isAnonymousNamespace() && !canBeNamedAtEnd(*space)) return false;
      layout.namespaces.insert(layout.namespaces.begin(), space->getName().str());
    } else if (const auto* outer = dyn_cast<CXXRecordDecl>(scope);
               outer && canBeNamedAtEnd(*outer)) {
      spelling.insert(0, outer->getName().str() + "::");
    } else {
      return false;
    }
  }
  // The keyword finds a class that a function or variable of the same name hides.
  layout.spelling = alias ? spelling : (record.getKindName() + " " + spelling).str();
  const Location place =
      presumedLocation(record.getLocation(), record.getASTContext().getSourceManager());
  layout.description = spelling + " (" + place.file + ":" + std::to_string(place.line) + ")";
  return true;
}

} // namespace

std::optional<ClassLayout> describeLayout(const CXXRecordDecl& record, const ParsedUnit& parsed) {
  ClassLayout layout;
  if (!isUserCode(record.getLocation(), parsed) || !spellClass(record, layout)) return std::nullopt;
  const ASTContext& context = parsed.context();
  layout.size = context.getASTRecordLayout(&record).getSize().getQuantity();
  for (const FieldDecl* field : record.fields()) {
    const QualType type = field->getType();
    if (!canBeNamedAtEnd(*field) || field->isBitField() || field->isZeroSize(context) ||
        type->isReferenceType() || type->isIncompleteType())
      continue;
    layout.fields.push_back({field->getName().str(),
                             context.getFieldOffset(field) / context.getCharWidth(),
                             context.getTypeSize(type) / context.getCharWidth()});
  }
  return layout;
}

} // namespace kiln::translator
