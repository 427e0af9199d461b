#pragma once

#include "passes/pointers/pointer_forms.hpp"

namespace kiln::translator {

/// One access of an array, at an offset that is null if it may be in another array too.
struct ArrayUse {
  const Offset* offset;
  llvm::Type* type;
};

/// Gives the array a struct type of the members that are used, if every use is of one whole member
/// of some element. The driver then knows their alignment, and the reader their names.
void chooseRecord(Array& array, const Shape& element, llvm::ArrayRef<ArrayUse> uses);

/// The place of a member, in an array that has a record.
llvm::Value* recordMember(Builder& builder, const Array& array, Offset offset);

} // namespace kiln::translator
