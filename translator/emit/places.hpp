#pragma once

#include "emit/arrays.hpp"
#include "emit/c_syntax.hpp"
#include "emit/vector_accesses.hpp"
#include "model/ir.hpp"

#include <set>

namespace kiln::translator {

/// Prints the memory that a pointer selects. Each `index` is that of the pointer's `getelementptr`.
class Places {
public:
  explicit Places(const std::vector<ArraySpelling>& arrays);

  [[nodiscard]] bool isArray(const llvm::Value& placeholder) const {
    return arrays_.contains(&placeholder);
  }
  [[nodiscard]] const ArraySpelling& arrayOf(const llvm::Value& pointer) const {
    return *arrays_.lookup(&arrayOfElement(pointer));
  }
  [[nodiscard]] bool isUnsigned(const llvm::Value& pointer, const llvm::Type& type) const;
  [[nodiscard]] std::string vectorType(const VectorAccess& vector) const;

  Expression element(const llvm::Value& pointer, const Expression& index, const llvm::Type& type,
                     bool isVolatile = false);
  /// A pointer to exactly this type, as atomic functions need.
  Expression address(const llvm::Value& pointer, const Expression& index, const llvm::Type& type,
                     bool asUnsigned);
  /// `index` is the first component's.
  Expression wholeVector(const VectorAccess& vector, const Expression& index);

  /// The element types that were accessed through `may_alias` typedefs, which add "_any".
  [[nodiscard]] const std::set<std::string>& punnedTypes() const { return punnedTypes_; }

private:
  std::string punned(const std::string& type) { return *punnedTypes_.insert(type).first + "_any"; }

  llvm::DenseMap<const llvm::Value*, const ArraySpelling*> arrays_;
  std::set<std::string> punnedTypes_;
};

} // namespace kiln::translator
