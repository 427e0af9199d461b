// The places that a pointer may point to.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <limits>

namespace kiln::translator {

/// One offset in an object or, with a stride, all that are congruent to it from `begin` to `end`.
/// In a container, offsets are from the start of some element.
struct Target {
  static constexpr std::int64_t unbounded = std::numeric_limits<std::int64_t>::max() / 4;

  unsigned object = 0;
  /// Reached through integer arithmetic, so the value may well not be a pointer at all.
  bool isDerived = false;
  std::int64_t offset = 0;
  std::int64_t stride = 0;
  std::int64_t begin = 0;
  std::int64_t end = unbounded;

  [[nodiscard]] bool isExact() const { return stride == 0; }
  [[nodiscard]] bool covers(const Target& other) const;
  bool operator==(const Target&) const = default;
};

/// Whether an access of `size` bytes at one target may touch `otherSize` bytes at the other. They
/// are taken to be in one object.
bool mayOverlap(const Target& target, std::int64_t size, const Target& other,
                std::int64_t otherSize);

/// A remainder that is never negative.
inline std::int64_t modulo(std::int64_t value, std::int64_t divisor) {
  const std::int64_t remainder = value % divisor;
  return remainder < 0 ? remainder + divisor : remainder;
}

/// A set that can grow only a bounded number of times for each object.
class Targets {
public:
  /// Both return whether the set grew.
  bool add(const Target& target);
  bool add(const Targets& others);

  [[nodiscard]] bool empty() const { return targets_.empty(); }
  [[nodiscard]] std::size_t size() const { return targets_.size(); }
  [[nodiscard]] const Target* begin() const { return targets_.begin(); }
  [[nodiscard]] const Target* end() const { return targets_.end(); }

private:
  llvm::SmallVector<Target, 1> targets_;
};

} // namespace kiln::translator
