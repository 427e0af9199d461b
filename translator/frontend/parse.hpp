// Runs Clang's parser, and keeps what the later steps need from it.
#pragma once

#include "command/compiler_command.hpp"
#include "command/host_compiler.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Token.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>

namespace kiln::translator {

struct Inclusion {
  clang::SourceLocation hash;
  clang::SourceLocation end; ///< Just past the file's name.
  std::string spelledName;
  bool isAngled = false;
  bool isNext = false;
  clang::FileEntryRef file;
  clang::FileID entered; ///< Invalid if the preprocessor skipped the file.
};

struct Pragma {
  clang::SourceLocation location;
  std::string text;
};

struct ParsedUnit {
  clang::CompilerInstance& compiler;
  const HostCompiler& host;
  /// As the parser saw them, so with macros expanded.
  std::vector<clang::Token> tokens;
  /// Each `_Pragma`, by the index of the token after it.
  std::multimap<std::size_t, Pragma> pragmas;
  std::vector<clang::SourceLocation> counterUses;
  std::vector<Inclusion> inclusions;
  /// Top-level declarations and instantiations, in the order a code generator gets them.
  std::vector<clang::Decl*> declarations;
  std::vector<clang::CXXRecordDecl*> classes;

  [[nodiscard]] clang::ASTContext& context() const { return compiler.getASTContext(); }
  [[nodiscard]] clang::SourceManager& sources() const { return compiler.getSourceManager(); }
};

/// Calls `use` if the file is valid C++. Returns whether no error was reported, by Clang or through
/// Clang's diagnostics engine. An exception from `use` reaches the caller.
bool parse(const std::string& file, const Words& flags, const HostCompiler& host,
           llvm::function_ref<void(ParsedUnit&)> use);

} // namespace kiln::translator
