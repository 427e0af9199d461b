#pragma once

#include "emit/namer.hpp"
#include "model/lowered_kernel.hpp"

namespace kiln::translator {

/// Group memory is aligned to no more than this.
inline constexpr std::uint64_t groupMemoryAlignment = 16;

/// How one `Array` is spelled.
struct ArraySpelling {
  const Array* array = nullptr;
  std::string name;
  /// The type of every access, or else a byte.
  llvm::Type* element = nullptr;
  bool isUnsigned = false;
  /// Accesses must go through `may_alias` types: drivers assume that different types never overlap.
  bool isPunned = false;

  /// For an array that has a record.
  std::string recordName;
  std::vector<std::string> fieldNames;

  /// Such as `__global const `, with a space at the end unless empty.
  [[nodiscard]] std::string qualifiers() const;
  [[nodiscard]] std::string elementName() const;
  [[nodiscard]] std::string recordDefinition() const;
  /// The definition of an array that is the kernel's own.
  [[nodiscard]] std::string definition() const;
};

/// In the order of the variant's arrays.
std::vector<ArraySpelling> spellArrays(const LoweredVariant& variant, Namer& namer);

} // namespace kiln::translator
