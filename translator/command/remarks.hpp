// What `-DKILN_REMARKS` prints about each loop and call under OFFLOAD.
#pragma once

#include "command/compiler_command.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Twine.h>

namespace kiln::translator {

inline bool isOffloading(const CompilerCommand& command) {
  return command.has("-DKILN_DETAIL_OFFLOAD");
}

inline bool wantsRemarks(const CompilerCommand& command) {
  return llvm::any_of(command.flagValues("-D"), [](llvm::StringRef definition) {
    return definition.split('=').first == "KILN_REMARKS" && definition.split('=').second != "0";
  });
}

/// `whyNot` is empty for what is offloaded.
inline std::string remarkAt(llvm::StringRef file, unsigned line, unsigned column,
                            llvm::StringRef whyNot) {
  return (file + ":" + llvm::Twine(line) + ":" + llvm::Twine(column) +
          (whyNot.empty() ? ": remark: offloaded" : ": remark: not offloaded: ") + whyNot + "\n")
      .str();
}

} // namespace kiln::translator
