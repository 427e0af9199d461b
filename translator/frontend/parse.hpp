// Runs Clang's parser, and keeps what the later steps need from it.
#pragma once

#include "command/compiler_command.hpp"
#include "command/host_compiler.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>

namespace kiln::translator {

struct Inclusion {
  clang::SourceLocation hash;
  clang::SourceLocation end; ///< Just past the file's name.
  std::string spelledName;
  bool isAngled = false;
  bool isNext = false;
  bool isComputed = false; ///< A macro gave the name.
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
  bool usesIncludeLevel = false;
  std::vector<Inclusion> inclusions; ///< Those of `-imacros` are left out.
  /// Top-level declarations and instantiations, in the order a code generator gets them.
  std::vector<clang::Decl*> declarations;
  std::vector<clang::CXXRecordDecl*> classes;
  /// The files that the preprocessor is in the middle of, the main file first.
  std::vector<clang::Lexer*> openFiles;
  /// The file that holds the rest of the main file, if the parse went on from a checkpoint.
  clang::FileID resumedMainFile;

  [[nodiscard]] clang::ASTContext& context() const { return compiler.getASTContext(); }
  [[nodiscard]] clang::SourceManager& sources() const { return compiler.getSourceManager(); }
  /// By its directory or its own pragma, whatever includes it: CMake's precompiled header calls
  /// itself a system header, and then includes the user's.
  [[nodiscard]] bool isSystemFile(clang::FileID file) const;
  [[nodiscard]] bool isPragmaOnce(clang::FileEntryRef file) const;
  [[nodiscard]] bool isInMainFile(clang::SourceLocation location) const;
};

/// Calls `use` if the file is valid C++. Returns whether no error was reported, by Clang or through
/// Clang's diagnostics engine. An exception from `use` reaches the caller.
bool parse(const std::string& file, const Words& flags, const HostCompiler& host,
           llvm::function_ref<void(ParsedUnit&)> use,
           llvm::function_ref<void(ParsedUnit&)> afterEachHeader = {});

} // namespace kiln::translator
