#pragma once

#include "analysis/points_to.hpp"

#include <llvm/ADT/EquivalenceClasses.h>

namespace kiln::translator {

/// Decides which `Array` holds each object, and what address a kernel sees for it. Private
/// variables that one access may reach share an array, and so do such tables.
class MemoryLayout {
public:
  MemoryLayout(LoweredVariant& variant, PointsTo& pointsTo);

  /// Nothing for a target that has no memory, such as null or a function.
  std::optional<unsigned> arrayOf(const Target& target);
  /// The array of an alloca or a table, and its offset there.
  std::pair<unsigned, std::uint64_t> placeOf(llvm::Value& variable);
  [[nodiscard]] llvm::Value* placeholderOf(unsigned array) const {
    return variant_.arrays[array].placeholder;
  }

  llvm::Value* addressOfArray(unsigned array);
  llvm::Value* addressOfRegion(unsigned region);
  llvm::Value* lengthOfRegion(unsigned region);
  /// For an alloca, a function, or a global that is no region.
  std::uint64_t addressOfVariable(llvm::Value& variable);
  /// Whether an address is in the array, given that it is in some array.
  llvm::Value* contains(Builder& builder, unsigned array, llvm::Value* address);

  /// Fills in the contents of the tables that have been placed, and places those they point to.
  void finishTables();

private:
  unsigned add(Array array);
  unsigned arrayOfRegion(unsigned region);
  unsigned arrayOfBuiltin(Object::Kind kind);
  unsigned arrayOfScratch();

  LoweredVariant& variant_;
  PointsTo& pointsTo_;
  RegionTable& regions_;
  llvm::EquivalenceClasses<llvm::Value*> sharing_;
  llvm::DenseMap<llvm::Value*, std::pair<unsigned, std::uint64_t>> places_;
  std::vector<llvm::GlobalVariable*> tables_;
  std::map<std::pair<Object::Kind, unsigned>, unsigned> arrays_;
  llvm::DenseMap<llvm::Value*, unsigned> symbols_;
};

} // namespace kiln::translator
