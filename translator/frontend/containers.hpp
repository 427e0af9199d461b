// The library types whose pointers have a known extent.
#pragma once

#include "model/shape.hpp"

#include <clang/AST/DeclCXX.h>

#include <optional>

namespace kiln::translator {

struct Container {
  Slot slot; ///< With offsets from the container's start, and no `element` yet.
  clang::QualType element;
  /// Where a `std::vector<bool>` counts its bits, or those after its last whole word.
  std::uint64_t bitCountOffset = 0;
};

std::optional<Container> recogniseContainer(const clang::CXXRecordDecl& record);

/// The array inside a `std::array`, or null.
const clang::ConstantArrayType* asStdArray(const clang::CXXRecordDecl* record);

} // namespace kiln::translator
