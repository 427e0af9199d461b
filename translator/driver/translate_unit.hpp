// The translator's flow for one source file.
#pragma once

#include "frontend/source_encoding.hpp"
#include "model/diagnostics.hpp"

#include <llvm/Support/raw_ostream.h>

namespace kiln::translator {

/// Edits that an earlier stage has made to the unit, and can take back. So what goes wrong is
/// handed to that stage, and not printed.
struct TentativeEdits {
  EditedFiles files;
  std::string firstHeader;
  llvm::function_ref<bool(const Location& function)> isEdited;
  /// Whether a warning is about the edits' own kernels. It then counts as a failure.
  llvm::function_ref<bool(const Diagnostic&)> owns;
  /// Clang's own errors are `Problem::Unreadable`, with their text as the subject.
  std::vector<Diagnostic> failures = {};
};

struct TranslateOptions {
  std::string file;
  CompilerCommand command;              ///< As the host compiler would get it.
  std::string directory;                ///< Receives the rewritten unit, descriptors included.
  llvm::raw_ostream* sources = nullptr; ///< If set, receives each kernel's OpenCL C.
  bool printEveryVariant = false;
  bool stopsAtClangErrors = false;    ///< Even at those that no kernel depends on.
  llvm::raw_ostream* trace = nullptr; ///< If set, receives the IR after each pass.
  TentativeEdits* tentative = nullptr;
};

/// Where nothing is compiled, the standard may be left out.
TranslateOptions withStandard(TranslateOptions options);

/// Returns false if it printed an error, or left failures in `tentative`.
bool translateUnit(const TranslateOptions& options);

} // namespace kiln::translator
