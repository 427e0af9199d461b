// Joins object files into one stretch of code that runs at any address.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <string>

namespace kiln::translator {

struct LinkedCode {
  struct Symbol {
    std::uint32_t offset;
    std::uint32_t size;
  };

  static constexpr unsigned alignment = 64;

  std::string bytes; ///< Functions and their constants.
  llvm::StringMap<Symbol> symbols;
  /// Inline assembly that puts the address of the label `.Lkiln%=` into `%0`.
  const char* loadAddress = nullptr;
};

/// Appends an ELF object. Throws if it refers to anything outside itself, as it would if LLVM made
/// a call of `memset`.
void appendObject(LinkedCode& code, llvm::StringRef object);

} // namespace kiln::translator
