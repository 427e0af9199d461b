#pragma once

#include "analysis/objects.hpp"
#include "model/ir.hpp"

namespace kiln::translator {

/// `ptr(ptr object, i64 offset, ptr function)` gives `object`, and says that its vtable has
/// `function` at `offset`. Without it, a virtual function would seem to run on every object that
/// its call can have.
inline constexpr llvm::StringLiteral receiverFunction = "kiln.receiver";

/// Whether the access's type tag says that the source has a 64-bit integer here. Any other access
/// of that size may be copying a pointer.
bool accessesNumber(const llvm::Instruction& access);

/// Whether it compares or subtracts its operands, which for two pointers shows where each lies.
inline bool relatesOperands(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::ICmpInst>(instruction) ||
         instruction.getOpcode() == llvm::Instruction::Sub;
}

/// Where each value of a flattened, scalar kernel may point. Pointers are followed through integers
/// and through private memory, without regard to control flow. What a refused call gives, or
/// refused memory holds, is an object that is refused as a consequence.
class PointsTo {
public:
  PointsTo(llvm::Function& function, RegionTable& regions, const DeviceUnit& unit);

  /// Empty for a value that comes from no pointer. Not const, as a global's object is made on first
  /// use.
  Targets of(llvm::Value& value);
  Objects& objects() { return *objects_; }
  const Object& operator[](const Target& target) const { return (*objects_)[target]; }

  /// The vtable that a load from this place in a region is sure to give.
  std::optional<std::pair<llvm::GlobalVariable*, std::uint64_t>> vtableAt(const Target& target,
                                                                          std::uint64_t size);

private:
  /// What has been stored at one place.
  struct Cell {
    Target place;
    std::int64_t size;
    Targets value;
  };

  bool iterate(llvm::ArrayRef<llvm::Instruction*> order);
  bool collapseLargeSets();
  void followRawPointers(llvm::ArrayRef<llvm::Instruction*> order);
  bool seedUnknownPointers(llvm::ArrayRef<llvm::Instruction*> order);
  Targets evaluate(llvm::Instruction& instruction);
  Targets evaluateStep(llvm::GetElementPtrInst& step);
  Targets evaluatePhi(llvm::PHINode& phi);
  Targets evaluateArithmetic(llvm::Instruction& instruction);
  Targets evaluateReceiver(llvm::CallInst& marker);
  Targets load(const Targets& places, llvm::Type& type, bool isNumber = false);
  void loadFromRegion(const Target& place, const llvm::Type& type, std::uint64_t size,
                      Targets& result);
  bool store(const Access& access);
  std::vector<Cell>& cellsOf(const Target& place);

  llvm::Function& function_;
  llvm::SetVector<llvm::Value*> collapsed_;
  std::optional<Objects> objects_;
  llvm::DenseMap<const llvm::Value*, Targets> values_;
  std::map<unsigned, std::vector<Cell>> cells_;
};

} // namespace kiln::translator
