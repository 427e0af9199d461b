// The processors for which there is SIMD code, and what each can do.
#pragma once

#include <kiln/detail/simd_code.hpp>

#include <llvm/ADT/ArrayRef.h>
#include <llvm/TargetParser/Triple.h>

namespace kiln::translator {

/// Which loads and stores can leave lanes out. With either of the last two there are gathers too.
enum class Masking : std::uint8_t {
  None,
  Words, ///< Those of 32 and 64 bits, with the mask in a vector.
  All,   ///< Scatters too, with the mask in a register of its own.
};

struct Processor {
  detail::InstructionSet set;
  const char* name;
  const char* model;    ///< As LLVM calls it.
  const char* features; ///< Beyond the model's.
  unsigned lanes;       ///< As many as a register holds of 32 bits.
  unsigned registers;
  Masking masking;
  /// Has instructions for `fma`, `floor` and the like.
  bool rounds;
  /// Its letter in libmvec's names, or 0 if each lane calls libm.
  char vectorAbi;
  /// Whether enough machines have nothing better to repay compiling a wide routine.
  bool isCommon;
};

/// From the least capable, which every machine of the architecture has. It may be empty.
llvm::ArrayRef<Processor> processorsOf(const llvm::Triple& triple);

/// Leaves out those that are never the best on a machine that this `-march` requires.
llvm::ArrayRef<Processor> dropOutclassed(llvm::ArrayRef<Processor> processors,
                                         llvm::StringRef march);

} // namespace kiln::translator
