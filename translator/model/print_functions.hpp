// The C library's functions with which a kernel may print.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <array>

namespace kiln::translator {

struct PrintFunction {
  llvm::StringRef name;
  int stream; ///< The argument that gives it, or -1.
  /// Null if it is the argument after the stream.
  const char* format;
};

inline constexpr auto printFunctions = std::to_array<PrintFunction>({{"printf", -1, nullptr},
                                                                     {"fprintf", 0, nullptr},
                                                                     {"puts", -1, "%s\n"},
                                                                     {"fputs", 1, "%s"},
                                                                     {"putchar", -1, "%c"},
                                                                     {"putc", 1, "%c"},
                                                                     {"fputc", 1, "%c"},
                                                                     {"fflush", 0, ""}});

/// Null if there is none of that name.
inline const PrintFunction* findPrintFunction(llvm::StringRef name) {
  const auto* found = std::ranges::find(printFunctions, name, &PrintFunction::name);
  return found != printFunctions.end() ? found : nullptr;
}

} // namespace kiln::translator
