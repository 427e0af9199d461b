// Which names Clang may have misread, in a unit that has code only the host compiler accepts. Clang
// reports an error once, and then drops or changes what depends on it in silence:
//
//   constexpr int side = std::sqrt(16.0);    an error, so `side` is suspect
//   enum { First = side, Second };           both are suspect: Clang makes them 0 and 1
//   template <> struct Weight<side> {};      it is not in the AST, so every `Weight` is suspect
//
// The AST lacks what was dropped, so suspicion spreads through the tokens.
#pragma once

#include "frontend/parse.hpp"

namespace kiln::translator {

class SuspectNames {
public:
  explicit SuspectNames(const ParsedUnit& unit);

  /// The suspect declaration that the token with this index may name, or null.
  [[nodiscard]] const clang::NamedDecl* namedBy(std::size_t token) const;
  /// A suspect overload or specialisation that the host compiler may have chosen in place of
  /// `chosen`, or null.
  [[nodiscard]] const clang::NamedDecl* rivalOf(const clang::NamedDecl& chosen) const;

private:
  void index(const clang::NamedDecl& declaration);
  void noteMeaning(clang::SourceLocation place, const clang::NamedDecl& meant);
  void add(const clang::NamedDecl& declaration);
  /// Suspects what is declared by the declaration that holds this token.
  void spreadFrom(std::size_t token);
  void addTemplatesNamed(std::size_t begin, std::size_t end);

  const ParsedUnit& unit_;
  std::multimap<clang::DeclarationName, const clang::NamedDecl*> suspects_;
  std::map<clang::DeclarationName, const clang::NamedDecl*> templates_;
  /// These are by token index.
  std::multimap<std::size_t, const clang::NamedDecl*> declared_;
  std::map<std::size_t, const clang::NamedDecl*> meanings_;
  std::set<std::size_t> boundaries_; ///< Semicolons, and the braces of classes and functions.
  std::vector<const clang::FunctionDecl*> compileTimeFunctions_;
};

} // namespace kiln::translator
