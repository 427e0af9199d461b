// A kernel's key is its type with each lambda replaced by a site. `KilnKeyOf` makes it. It can look
// into pointers, references and templates of types, and into any other class that has a site too.
// Only a lambda that it cannot reach has its type changed:
//
//   std::pair<lambda, int>    ((true) ? [](int) {...} : KilnName<Site>{})
//   Repeat<lambda, 3>         the same, and `KilnBind<Repeat, Site<F, KilnValue<N>>>` in `Repeat`
//   std::array<lambda, 3>     kilnWrap<Site>([](int) {...}), which is a KilnClosure<Site>
#pragma once

#include "frontend/parse.hpp"

#include <llvm/ADT/MapVector.h>

#include <set>

namespace kiln::translator {

enum class Naming : std::uint8_t { InPlace, Wrapped };

/// Finds the lambdas and classes that need sites.
class Namings {
public:
  explicit Namings(const ParsedUnit& unit) : unit_(unit) {}

  /// For the key of this type.
  void addType(clang::QualType type, Naming naming = Naming::InPlace);
  /// For the site of this declaration.
  void addSite(const clang::Decl& instance, Naming naming = Naming::InPlace);
  void addClass(const clang::CXXRecordDecl& instance, Naming naming);

  /// By the class of each pattern.
  [[nodiscard]] const auto& all() const { return namings_; }

private:
  void addArguments(llvm::ArrayRef<clang::TemplateArgument> list, Naming naming);
  [[nodiscard]] bool canHoldSite(const clang::CXXRecordDecl& record) const;

  const ParsedUnit& unit_;
  llvm::MapVector<const clang::CXXRecordDecl*, Naming> namings_;
  std::set<std::pair<const clang::CXXRecordDecl*, Naming>> seen_;
};

} // namespace kiln::translator
