// Runs Clang's parser, and keeps what the later steps need from it.
#pragma once

#include "command/compiler_command.hpp"
#include "command/host_compiler.hpp"
#include "frontend/source_encoding.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>
#include <optional>
#include <set>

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
  std::vector<clang::Token> tokens = {};
  /// Each `_Pragma`, by the index of the token after it.
  std::multimap<std::size_t, Pragma> pragmas = {};
  std::vector<Pragma> openMpPragmas = {}; ///< Empty unless the host compiler obeys them.
  std::vector<clang::SourceLocation> counterUses = {};
  bool usesIncludeLevel = false;
  std::vector<Inclusion> inclusions = {}; ///< Those of `-imacros` are left out.
  /// Top-level declarations and instantiations, in the order a code generator gets them.
  std::vector<clang::Decl*> declarations = {};
  std::vector<clang::CXXRecordDecl*> classes = {};
  /// The files that the preprocessor is in the middle of, the main file first.
  std::vector<clang::Lexer*> openFiles = {};
  /// The file that holds the rest of the main file, if the parse went on from a checkpoint.
  clang::FileID resumedMainFile = {};
  /// With their notes. None has been printed.
  std::vector<clang::StoredDiagnostic> clangErrors = {};
  mutable llvm::DenseMap<clang::SourceLocation, std::size_t> tokenIndices{};

  [[nodiscard]] clang::ASTContext& context() const { return compiler.getASTContext(); }
  [[nodiscard]] clang::SourceManager& sources() const { return compiler.getSourceManager(); }
  /// By its directory or its own pragma, whatever includes it: CMake's precompiled header calls
  /// itself a system header, and then includes the user's.
  [[nodiscard]] bool isSystemFile(clang::FileID file) const;
  [[nodiscard]] bool isPragmaOnce(clang::FileEntryRef file) const;
  [[nodiscard]] bool isInMainFile(clang::SourceLocation location) const;
  [[nodiscard]] bool isWithin(clang::SourceLocation place, clang::SourceRange range) const;
  /// The index of the token that starts at `location`, or holds it: the parser splits `>>` in two.
  [[nodiscard]] std::optional<std::size_t> findToken(clang::SourceLocation location) const;
  /// The identifiers in `text` that the unit has at some time defined as macros.
  [[nodiscard]] std::set<llvm::StringRef> macrosIn(llvm::StringRef text) const;
  /// The headers that it entered, but for the system's.
  [[nodiscard]] Words userHeaders() const;
  /// Prints the first few, which makes the parse a failure.
  void printClangErrors() const;
};

struct ParseHooks {
  llvm::function_ref<void(ParsedUnit&)> beforeParsing = {};
  llvm::function_ref<void(ParsedUnit&)> afterEachHeader = {};
};

/// Calls `use` unless an error was fatal, or is being verified. Returns whether no error was
/// printed, by Clang or through Clang's diagnostics engine. An exception from `use` reaches the
/// caller.
bool parse(const std::string& file, const Words& flags, const HostCompiler& host,
           const SourceEncoding& encoding, llvm::function_ref<void(ParsedUnit&)> use,
           ParseHooks hooks = {});

} // namespace kiln::translator
