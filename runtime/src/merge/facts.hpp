// What a program may take for granted about the launches that use it.
#pragma once

#include "ir/kernel.hpp"

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace kiln::detail {

/// What one launch passes for each of the kernel's parameters: a scalar's value, extended with its
/// sign, or `describeMemory`. For a kernel that uses groups, the group's three sides follow.
using Observation = std::vector<std::int64_t>;

/// `isAligned` is as in `ir::Array`.
std::int64_t describeMemory(std::size_t size, bool isAligned);

struct Fact {
  enum class Subject : std::uint8_t { Scalar, Size, GroupSide, Memory, CopiedMemory };
  /// From the most that can be known to the least. All but the first and the last are also `Small`.
  enum class Level : std::uint8_t { Exact, MultipleOf16, MultipleOf4, Small, Nothing };
  static constexpr std::int64_t largestSmall = INT32_MAX;

  Subject subject = Subject::Scalar;
  Level level = Level::Nothing;
  /// Unless it is exact, a typical value, which may guide a choice but proves nothing.
  std::int64_t value = 0;

  [[nodiscard]] bool holdsFor(std::int64_t actual) const;
  [[nodiscard]] bool isExact() const { return level == Level::Exact; }
  [[nodiscard]] bool isMemory() const { return subject >= Subject::Memory; }
  /// For memory: at least its size, if a group could keep a copy of it; or else 0.
  [[nodiscard]] std::int64_t smallSize() const { return isExact() ? value & ~1 : 0; }
};

/// A fact for each parameter.
class Facts {
public:
  /// All that is true of one launch, and could make a program faster.
  Facts(const ir::Kernel& kernel, const Observation& launch);

  /// The kernel, with these facts on its parameters and arrays.
  [[nodiscard]] ir::Kernel declaredIn(ir::Kernel kernel) const;
  [[nodiscard]] bool hasSmallAccumulator() const;
  /// For a kernel that uses groups. Facts for different groups must not be combined.
  [[nodiscard]] std::array<int, 3> group() const;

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
  std::vector<Fact> facts_;
};

} // namespace kiln::detail
