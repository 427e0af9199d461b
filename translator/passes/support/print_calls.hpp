// The C library's functions that print, each seen as the `printf` that it equals.
#pragma once

#include <llvm/IR/Instructions.h>

#include <optional>

namespace kiln::translator {

struct PrintCall {
  enum class Stream : std::uint8_t { Output, Error, Other };

  Stream stream;
  /// Nothing if it is chosen at run time.
  std::optional<llvm::StringRef> format;
  /// The call's arguments for that format lie between these.
  unsigned firstArgument;
  unsigned endOfArguments;
};

std::optional<PrintCall> asPrintCall(const llvm::CallInst& call);

} // namespace kiln::translator
