// How the text at the end of a unit names the unit's types and variables, private or not.
#pragma once

#include "frontend/parse.hpp"
#include "model/host_name.hpp"

#include <clang/AST/TypeOrdering.h>

#include <optional>

namespace kiln::translator {

class HostNames {
public:
  /// If the names are for the end of another unit, only symbols can be named.
  HostNames(const ParsedUnit& unit, bool isForOtherUnit)
      : unit_(unit), isForOtherUnit_(isForOtherUnit) {}

  [[nodiscard]] bool isForOtherUnit() const { return isForOtherUnit_; }

  /// An alias. There is none for a type that is local or unnamed, or that mentions one.
  std::optional<HostName> ofType(clang::QualType type);
  /// A constant `detail::Locator`. For a reference, it locates a pointer to the referent.
  std::optional<HostName> ofVariable(const clang::VarDecl& variable, llvm::StringRef symbol);

private:
  /// Namespaces to reopen, and a name that means the declaration inside them.
  struct Path {
    std::string opening;
    std::string closing;
    std::string outside = "::"; ///< Qualifies a name that is declared there.
    std::string name = "::";
    bool needsAccess = false;
  };

  std::optional<HostName> define(clang::QualType type);
  std::optional<std::string> spell(clang::QualType type, HostName& user);
  std::optional<std::string> spell(llvm::ArrayRef<clang::TemplateArgument> list, HostName& user);
  std::optional<std::string> spell(const clang::TemplateArgument& argument, HostName& user);
  std::optional<Path> pathOf(const clang::NamedDecl& declaration, HostName& user);
  /// `type` as an alias that anyone may use, although it has private names in it.
  std::string makePublic(const std::string& type, HostName& user);
  std::optional<std::string> addressOfExported(const clang::VarDecl& variable, HostName& user);
  std::string newName() { return "kilnName" + std::to_string(count_++); }

  const ParsedUnit& unit_;
  bool isForOtherUnit_;
  llvm::DenseMap<clang::QualType, std::optional<HostName>> types_;
  unsigned count_ = 0;
};

} // namespace kiln::translator
