// The translator's flow for one source file.
#pragma once

#include "command/compiler_command.hpp"

#include <llvm/Support/raw_ostream.h>

namespace kiln::translator {

struct TranslateOptions {
  std::string file;
  CompilerCommand command;              ///< As the host compiler would get it.
  std::string directory;                ///< Receives the rewritten unit, descriptors included.
  llvm::raw_ostream* sources = nullptr; ///< If set, receives each kernel's OpenCL C.
  bool printEveryVariant = false;
  bool stopsAtClangErrors = false;    ///< Even at those that no kernel depends on.
  llvm::raw_ostream* trace = nullptr; ///< If set, receives the IR after each pass.
};

/// Returns false if it printed an error.
bool translateUnit(const TranslateOptions& options);

} // namespace kiln::translator
