// A thread's floating-point environment, as in <cfenv>, but cheap enough to read on every launch.
#pragma once

#include <cstdint>

namespace kiln::detail {

/// The mode, which is rounding, flushing to zero and trap masks, and the sticky exception flags.
class FloatEnvironment {
public:
  /// A set of `FE_...` bits.
  using Flags = std::uint32_t;

  /// May lack the flags that x86 keeps apart for `long double`, which are slow to read.
  static FloatEnvironment current() noexcept;
  /// First moves those flags to where `current` finds them. `fetestexcept` sees no change.
  static FloatEnvironment gather() noexcept;
  /// Makes this the calling thread's. It never traps, but a change of mode may drop flags that were
  /// not gathered.
  void install() const noexcept;

  [[nodiscard]] Flags flags() const noexcept { return flags_; }
  [[nodiscard]] FloatEnvironment withFlags(Flags more) const noexcept {
    return {mode_, flags_ | more};
  }
  [[nodiscard]] FloatEnvironment withDefaultMode() const noexcept;
  [[nodiscard]] bool hasModeOf(FloatEnvironment other) const noexcept {
    return mode_ == other.mode_;
  }

  [[nodiscard]] bool roundsToNearest() const noexcept;
  /// Whether the mode is the default, but for flushing subnormal numbers to zero.
  [[nodiscard]] bool roundsToNearestWithoutTraps() const noexcept;

  friend bool operator==(const FloatEnvironment&, const FloatEnvironment&) = default;

private:
  FloatEnvironment(std::uint32_t mode, Flags flags) noexcept : mode_(mode), flags_(flags) {}

  std::uint32_t mode_; ///< The architecture's own bits.
  Flags flags_;
};

/// Gives the thread an environment, and in the end the mode and flags that it had before.
class FloatScope {
public:
  explicit FloatScope(FloatEnvironment inner) noexcept { enter(inner); }
  FloatScope(const FloatScope&) = delete;
  FloatScope& operator=(const FloatScope&) = delete;
  ~FloatScope() {
    if (FloatEnvironment::current() != outer_) outer_.install();
  }

  /// For Kiln's own arithmetic and for calls of a driver, which expect the default mode.
  static FloatScope inDefaultMode() noexcept { return {}; }

private:
  FloatScope() noexcept { enter(outer_.withDefaultMode()); }

  void enter(FloatEnvironment inner) noexcept {
    if (!inner.hasModeOf(outer_)) outer_ = FloatEnvironment::gather();
    if (inner != outer_) inner.install();
  }

  FloatEnvironment outer_ = FloatEnvironment::current();
};

} // namespace kiln::detail
