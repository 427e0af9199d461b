#pragma once

#include "support/float_environment.hpp"

#include <atomic>

namespace kiln::detail {

/// Carries the floating-point exception flags that items raise, on whatever thread or fiber, to the
/// thread that owns it. They are raised there when it is destroyed.
class SharedFlags {
public:
  /// Items start in `start`, whose own flags need no carrying.
  explicit SharedFlags(FloatEnvironment start) noexcept : start_(start) {}
  SharedFlags(const SharedFlags&) = delete;
  SharedFlags& operator=(const SharedFlags&) = delete;
  ~SharedFlags() {
    if (const FloatEnvironment::Flags raised = raised_.load(std::memory_order_relaxed))
      FloatEnvironment::current().withFlags(raised).install();
  }

  /// Runs `items` in the starting environment, and keeps only the flags of what they did to it.
  template <class Items>
  void run(Items items) noexcept {
    const FloatEnvironment outer = FloatEnvironment::current();
    if (outer != start_) start_.install();
    items();
    const FloatEnvironment left = FloatEnvironment::gather();
    if (left != outer) outer.install();
    if (const FloatEnvironment::Flags raised = left.flags() & ~start_.flags())
      raised_.fetch_or(raised, std::memory_order_relaxed);
  }

  /// The same, more cheaply, on the owner's own stack, which is in the starting mode already.
  template <class Items>
  void runAsOwner(Items items) noexcept {
    items();
    if (!FloatEnvironment::current().hasModeOf(start_))
      start_.withFlags(FloatEnvironment::gather().flags()).install();
  }

private:
  FloatEnvironment start_;
  std::atomic<FloatEnvironment::Flags> raised_{0};
};

} // namespace kiln::detail
