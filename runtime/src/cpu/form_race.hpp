// Chooses between a kernel's lanes and its scalar routine by timing real launches. All forms give
// the same bits, so only speed depends on the outcome.
//
// Launches run the leading form, except during a *heat*, in which the forms take turns there and
// back, so that neither a trend nor an alternation in the launches favours one:
//
//   W W W W W W W W | W N S S N W W N S S N W | S S S S ...
//
// Heats recur, ever more seldom, in case the data has changed or a timing was disturbed.
#pragma once

#include "cpu/simd_choice.hpp"

#include <array>
#include <atomic>
#include <chrono>

namespace kiln::detail {

/// Any thread may call these at any time. None waits for another.
class FormRace {
public:
  /// The kernel's race for launches of about this many items.
  static FormRace& of(const SimdCode& code, std::int64_t items);

  [[nodiscard]] Form next() const noexcept { return next_.load(std::memory_order_relaxed); }
  /// Whether the first heat is over.
  [[nodiscard]] bool hasVerdict() const noexcept {
    return hasVerdict_.load(std::memory_order_relaxed);
  }
  /// Whether, besides, no later heat is under way, so that `next` is the winner.
  [[nodiscard]] bool isSettled() const noexcept {
    return isSettled_.load(std::memory_order_relaxed);
  }
  void record(Form form, std::chrono::nanoseconds time, std::int64_t items) noexcept;

private:
  static constexpr std::size_t rounds = 4;
  /// A program with fewer launches would not win back what the losers cost.
  static constexpr int firstRest = 8;

  /// One form's times in a heat, in nanoseconds for each item, from the least.
  struct Entrant {
    std::array<double, rounds> times{};
    std::size_t count = 0;
    bool isOut = false;
  };

  static Form formAt(std::size_t turn) noexcept;
  Entrant& entrantOf(Form form) noexcept { return entrants_[static_cast<std::size_t>(form)]; }
  void startHeat() noexcept;
  void addTime(Form form, double time, double allowance) noexcept;
  Form takeTurn() noexcept;
  Form finishHeat() noexcept;

  std::atomic<Form> next_{Form::Wide};
  std::atomic<bool> hasVerdict_{false};
  std::atomic<bool> isSettled_{false};
  /// Guards the rest. A launch that finds it set goes unrecorded.
  std::atomic_flag isBusy_;
  int rest_ = firstRest;
  int restLeft_ = firstRest;
  std::size_t turn_ = 0;
  std::array<Entrant, formCount> entrants_{};
};

} // namespace kiln::detail
