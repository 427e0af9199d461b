// Every type gets an alias, from the inside out, so that no declarator is more than one step:
//
//   namespace app { namespace { using kilnName0 = struct Cell; } }
//   using kilnName1 = struct ::app::Grid<::app::kilnName0, static_cast<kilnName2>(3LL)>;
#include "frontend/host_names.hpp"

#include "compat/clang.hpp"
#include "frontend/find_kernels.hpp"
#include "frontend/reach.hpp"
#include "model/c_literal.hpp"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Expr.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace kiln::translator {
namespace {

using namespace clang;

const TemplateArgumentList* templateArgumentsOf(const NamedDecl& declaration) {
  if (const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(&declaration))
    return &instance->getTemplateArgs();
  const auto* instance = dyn_cast<VarTemplateSpecializationDecl>(&declaration);
  return instance ? &instance->getTemplateArgs() : nullptr;
}

bool hasUsableName(const NamedDecl& declaration) {
  const IdentifierInfo* name = declaration.getIdentifier();
  return name && !name->isPoisoned() && !declaration.isImplicit() &&
         !llvm::all_of(declaration.redecls(), std::mem_fn(&Decl::isLocalExternDecl));
}

bool exports(const CXXRecordDecl& local, const VarDecl& variable) {
  bool isFound = false;
  for (const CXXMethodDecl* method : local.methods())
    forEachStatement(*method, [&](const Stmt& statement) {
      const auto* name = dyn_cast<DeclRefExpr>(&statement);
      isFound |= name && name->getDecl() == &variable;
    });
  return isFound;
}

/// A reference's symbol is that of a pointer to the referent, which is what a locator gives.
std::optional<HostName> bySymbol(const VarDecl& variable, StringRef symbol) {
  if (!variable.isExternallyVisible()) return std::nullopt;
  const std::string name = "kilnSymbol" + llvm::toHex(symbol);
  return HostName{
      "::" + name + "Locator",
      {llvm::formatv("extern \"C\" char {0}[] "
                     "__asm__({1});\n__attribute__((__no_profile_instrument_function__))\n"
                     "static const volatile void* {0}Find() {{ return {0}; }\n"
                     "constexpr ::kiln::detail::Locator {0}Locator = {0}Find;",
                     name, unevaluatedLiteral(symbol))}};
}

} // namespace

std::optional<HostName> HostNames::ofType(QualType type) {
  if (isForOtherUnit_) return std::nullopt;
  type = type.getCanonicalType();
  if (const auto known = types_.find(type); known != types_.end()) return known->second;
  std::optional<HostName> defined = define(type);
  return types_[type] = std::move(defined);
}

std::optional<HostName> HostNames::define(QualType type) {
  HostName alias;
  Path path;
  const auto derive = [&](QualType inner, const std::string& declarator) {
    const std::optional<std::string> spelled = spell(inner, alias);
    return spelled ? std::optional(*spelled + declarator) : std::nullopt;
  };
  std::optional<std::string> spelled;
  if (const ConstantArrayType* array = unit_.context().getAsConstantArrayType(type)) {
    spelled = derive(array->getElementType(), "[" + std::to_string(array->getZExtSize()) + "]");
  } else if (type.hasQualifiers()) {
    spelled = derive(type.getUnqualifiedType(), " " + type.getQualifiers().getAsString());
  } else if (type->isPointerType() || type->isReferenceType()) {
    spelled = derive(type->getPointeeType(), type->isPointerType()           ? "*"
                                             : type->isLValueReferenceType() ? "&"
                                                                             : "&&");
  } else if (const auto* function = type->getAs<FunctionProtoType>();
             function && !function->isVariadic() && function->getMethodQuals().empty()) {
    const SmallVector<TemplateArgument> parameters(function->param_types());
    if (const std::optional<std::string> list = spell(parameters, alias))
      spelled = derive(function->getReturnType(),
                       "(" + *list + (function->isNothrow() ? ") noexcept" : ")"));
  } else if (type->isBuiltinType()) {
    spelled = type->isNullPtrType() ? "decltype(nullptr)"
                                    : type.getAsString(unit_.context().getPrintingPolicy());
  } else if (const TagDecl* tag = type->getAsTagDecl()) {
    // It is defined when its function is instantiated, which is after the end of the unit.
    if (const auto* record = dyn_cast<CXXRecordDecl>(tag); withoutClosureName(record) != record)
      return std::nullopt;
    const NamedDecl* named = tag->getTypedefNameForAnonDecl();
    const std::optional<Path> found = pathOf(named ? *named : *tag, alias);
    if (!found) return std::nullopt;
    path = *found;
    // The keyword finds a class that a function or variable of the same name hides.
    spelled = named ? path.name : (tag->getKindName() + " " + path.name).str();
    if (path.needsAccess) spelled = makePublic(*spelled, alias);
  }
  if (!spelled) return std::nullopt;
  const std::string name = newName();
  alias.declarations.push_back(path.opening + "using " + name + " = " + *spelled + ";" +
                               path.closing);
  alias.text = path.outside + name;
  return alias;
}

std::optional<std::string> HostNames::spell(QualType type, HostName& user) {
  const std::optional<HostName> alias = ofType(type);
  if (!alias) return std::nullopt;
  for (const std::string& declaration : alias->declarations)
    if (!llvm::is_contained(user.declarations, declaration))
      user.declarations.push_back(declaration);
  return alias->text;
}

std::optional<std::string> HostNames::spell(ArrayRef<TemplateArgument> list, HostName& user) {
  Words parts;
  for (const TemplateArgument& argument : list) {
    const std::optional<std::string> part = spell(argument, user);
    if (!part) return std::nullopt;
    if (!part->empty()) parts.push_back(*part);
  }
  return llvm::join(parts, ", ");
}

std::optional<std::string> HostNames::spell(const TemplateArgument& argument, HostName& user) {
  switch (argument.getKind()) {
  case TemplateArgument::Type: return spell(argument.getAsType(), user);
  case TemplateArgument::Pack: return spell(argument.getPackAsArray(), user);
  case TemplateArgument::Integral: {
    const llvm::APSInt value = argument.getAsIntegral();
    const std::optional<std::string> type = spell(argument.getIntegralType(), user);
    if (!type || value.getBitWidth() > 64) return std::nullopt;
    return "static_cast<" + *type + ">(" + toString(value, 10) +
           (value.isSigned() ? "LL)" : "ULL)");
  }
  case TemplateArgument::StructuralValue: {
    const APValue& value = argument.getAsStructuralValue();
    const std::optional<std::string> type = spell(argument.getStructuralValueType(), user);
    if (!type || !value.isFloat() || !value.getFloat().isFinite()) return std::nullopt;
    std::array<char, 64> digits{};
    value.getFloat().convertToHexString(digits.data(), 0, false, llvm::RoundingMode::TowardZero);
    return "static_cast<" + *type + ">(" + digits.data() + "L)";
  }
  case TemplateArgument::Declaration: {
    const ValueDecl& named = *argument.getAsDecl();
    const QualType parameter = argument.getParamTypeForDecl();
    const auto* function = dyn_cast<FunctionDecl>(&named);
    if (function ? function->getPrimaryTemplate() != nullptr : !isa<VarDecl>(named))
      return std::nullopt;
    const std::optional<std::string> type = spell(parameter, user);
    const std::optional<Path> path = type ? pathOf(named, user) : std::nullopt;
    if (!type || !path || path->needsAccess) return std::nullopt;
    const bool isAddress =
        parameter->isPointerType() &&
        unit_.context().hasSimilarType(parameter->getPointeeType(), named.getType());
    // The cast chooses between overloads.
    const std::string name = newName();
    user.declarations.push_back(llvm::formatv("{0}constexpr {1} {2} = static_cast<{1}>({3}{4});{5}",
                                              path->opening, *type, name, isAddress ? "&" : "",
                                              path->name, path->closing));
    return path->outside + name;
  }
  case TemplateArgument::Template: {
    const TemplateDecl* generic = argument.getAsTemplate().getAsTemplateDecl();
    const std::optional<Path> path = generic ? pathOf(*generic, user) : std::nullopt;
    if (!path || path->needsAccess || !path->opening.empty()) return std::nullopt;
    return path->name;
  }
  default: return std::nullopt;
  }
}

std::optional<HostNames::Path> HostNames::pathOf(const NamedDecl& declaration, HostName& user) {
  const auto* space = dyn_cast<NamespaceDecl>(&declaration);
  const bool isUnnamed = space && space->isAnonymousNamespace();
  const DeclContext* scope = declaration.getDeclContext()->getRedeclContext();
  if (scope->isFunctionOrMethod() || (!space && !hasUsableName(declaration))) return std::nullopt;

  std::optional<Path> path(std::in_place);
  if (const auto* outer = dyn_cast<NamespaceDecl>(scope)) {
    path = pathOf(*outer, user);
  } else if (const auto* record = dyn_cast<CXXRecordDecl>(scope)) {
    const std::optional<std::string> alias = spell(compat::typeOf(*record), user);
    if (!alias) return std::nullopt;
    path->name = *alias + "::";
    path->needsAccess = declaration.getAccess() != AS_public;
  }
  if (isUnnamed) {
    // Only from inside is a name there sure not to mean something else.
    for (const StringRef name : llvm::split(path->name, "::")) {
      if (name.empty()) continue;
      path->opening += ("namespace " + name + " { ").str();
      path->closing += " }";
      path->outside += (name + "::").str();
    }
    path->opening += "namespace { ";
    path->closing += " }";
    path->name.clear();
    return path;
  }
  path->name += declaration.getName();
  if (space) path->name += "::";
  if (const TemplateArgumentList* arguments = templateArgumentsOf(declaration)) {
    const std::optional<std::string> spelled = spell(arguments->asArray(), user);
    if (!spelled) return std::nullopt;
    path->name += "<" + *spelled + ">";
  }
  return path;
}

/// Access is not checked in an explicit instantiation.
std::string HostNames::makePublic(const std::string& type, HostName& user) {
  const std::string key = newName();
  user.declarations.push_back(llvm::formatv(
      "namespace {{ struct {0}; }\ntemplate struct ::kiln::detail::KilnBind<{0}, {1}>;", key,
      type));
  return "::kiln::detail::KilnBound<" + key + ">";
}

std::optional<std::string> HostNames::addressOfExported(const VarDecl& variable, HostName& user) {
  const auto* exporter =
      lookUp<ClassTemplateDecl>(unit_.context(), {"kiln", "detail", "KilnExport"});
  for (const ClassTemplateSpecializationDecl* instance : exporter->specializations()) {
    const TemplateArgumentList& arguments = instance->getTemplateArgs();
    const CXXRecordDecl* local = arguments[1].getAsType()->getAsCXXRecordDecl();
    if (!local || !exports(*local, variable)) continue;
    if (const std::optional<std::string> site = spell(arguments[0].getAsType(), user))
      return "kilnAddressOf(::kiln::detail::KilnSlotOf<" + *site + ">{})";
  }
  return std::nullopt;
}

std::optional<HostName> HostNames::ofVariable(const VarDecl& variable, StringRef symbol) {
  if (isForOtherUnit_) return bySymbol(variable, symbol);
  HostName locator;
  const bool isReference = variable.getType()->isReferenceType();
  std::optional<Path> path = variable.isStaticLocal() ? Path() : pathOf(variable, locator);
  if (!path || (path->needsAccess && isReference)) return std::nullopt;
  std::optional<std::string> address = "__builtin_addressof(" + path->name + ")";
  if (variable.isStaticLocal()) {
    address = addressOfExported(variable, locator);
  } else if (path->needsAccess) {
    address = "::kiln::detail::kilnValueOf(" +
              makePublic("::kiln::detail::KilnValue<" + *address + ">", locator) + "{})";
  }
  if (!address) return std::nullopt;

  const std::string name = newName();
  // gcov would look for this file, which is gone by then.
  locator.declarations.push_back(llvm::formatv(
      "{0}__attribute__((__no_profile_instrument_function__))\n"
      "static const volatile void* {1}Find() {{ {2} const volatile void* const kilnAddress = {3}; "
      "return {4}kilnAddress; }\nconstexpr ::kiln::detail::Locator {1} = {1}Find;{5}",
      path->opening, name, isReference ? "static" : "", *address, isReference ? "&" : "",
      path->closing));
  locator.text = path->outside + name;
  return locator;
}

} // namespace kiln::translator
