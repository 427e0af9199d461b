// What a program may take for granted about the launches that use it.
#pragma once

#include <kiln/detail/descriptor.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace kiln::detail {

/// The widest access, in bytes.
inline constexpr std::int64_t lineBytes = 16;

/// In any one dimension. Merged programs count items in an `int`, with room to spare.
inline constexpr std::int64_t longestMergedRange = std::int64_t{1} << 30;

/// What one launch passes for each of the plain variant's arguments: a scalar's value, extended
/// with its sign, or `describeMemory`.
using Observation = std::vector<std::int64_t>;

/// `isInLines`: the memory is aligned to `lineBytes`, and the last line can be read whole.
std::int64_t describeMemory(std::size_t size, bool isInLines);

struct Fact {
  /// From the most that can be known to the least. All but the first and the last are also `Small`.
  enum class Level : std::uint8_t { Exact, MultipleOf16, MultipleOf4, Small, Nothing };
  static constexpr std::int64_t largestSmall = INT32_MAX;

  Level level = Level::Nothing;
  /// Unless it is exact, a typical value, which may guide a choice but proves nothing.
  std::int64_t value = 0;

  [[nodiscard]] bool holdsFor(std::int64_t actual) const;
  [[nodiscard]] bool isExact() const { return level == Level::Exact; }
  [[nodiscard]] bool isMultipleOf(std::int64_t divisor) const;

  /// These two are for memory.
  [[nodiscard]] bool isInLines() const { return isExact() && (value & 1) != 0; }
  /// At least its size, if that is small enough for a group to keep a copy; or else 0.
  [[nodiscard]] std::int64_t smallSize() const { return isExact() ? value & ~1 : 0; }
};

/// A fact for each argument.
class Facts {
public:
  /// All that is true of one launch, and could make a program faster.
  Facts(const KernelDescriptor& kernel, Observation launch);

  const Fact& operator[](std::size_t argument) const { return facts_[argument]; }
  /// Null for a dimension in which the kernel takes no id.
  [[nodiscard]] const Fact* size(std::size_t dim) const;
  [[nodiscard]] std::size_t sizeArgument(std::size_t dim) const;

  [[nodiscard]] bool holdFor(const Observation& launch) const;
  /// Gives up just enough to hold wherever `other` does too.
  void widenFor(const Facts& other);
  void forgetSizes();
  void forgetScalars();

  /// The same for facts that hold for the same launches.
  [[nodiscard]] std::string text() const;
  /// The same for facts that are likely to favour the same shape.
  [[nodiscard]] std::string outline() const;

private:
  [[nodiscard]] std::int64_t relevantPart(std::size_t argument, std::int64_t observed) const;

  const KernelDescriptor* kernel_;
  std::vector<Fact> facts_;
};

} // namespace kiln::detail
