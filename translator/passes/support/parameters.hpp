#pragma once

#include "model/ir.hpp"
#include "model/lowered_kernel.hpp"

namespace kiln::translator {

inline bool isSameArgument(const detail::Argument& left, const detail::Argument& right) {
  return left.kind == right.kind && left.index == right.index && left.offset == right.offset &&
         left.size == right.size;
}

/// The placeholder of a scalar parameter, which is added to the variant if it is new.
inline llvm::Value* scalarParameter(LoweredVariant& variant, detail::Argument argument,
                                    llvm::Type* type, std::string name, bool isUnsigned) {
  argument.size =
      static_cast<std::uint32_t>(variant.function->getDataLayout().getTypeStoreSize(type));
  for (const Parameter& known : variant.parameters)
    if (known.placeholder && isSameArgument(known.argument, argument) &&
        known.placeholder->getType() == type)
      return known.placeholder;
  llvm::Value* placeholder =
      makePlaceholder(*variant.function, type, static_cast<unsigned>(variant.parameters.size()));
  variant.parameters.push_back({argument, placeholder, std::move(name), isUnsigned});
  return placeholder;
}

} // namespace kiln::translator
