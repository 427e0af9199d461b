#include "cpu/form_race.hpp"

#include "plan/kept_state.hpp"
#include "support/float_environment.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace kiln::detail {

namespace {

constexpr int restGrowth = 8;
constexpr int longestRest = 4096;
/// What a routine's first run may spend on page faults and cold caches.
constexpr double coldNanoseconds = 30'000;

/// One for each power of 4.
using RacesBySize = std::array<FormRace, 32>;

} // namespace

FormRace& FormRace::of(const SimdCode& code, std::int64_t items) {
  return keptIn<RacesBySize>(*code.state)[std::bit_width(std::uint64_t(items)) / 2];
}

void FormRace::record(Form form, std::chrono::nanoseconds time, std::int64_t items) noexcept {
  if (isBusy_.test_and_set(std::memory_order_acquire)) return;
  if (restLeft_ > 0) {
    if (--restLeft_ == 0) startHeat();
  } else if (form == formAt(turn_)) {
    const FloatScope scope = FloatScope::inDefaultMode();
    addTime(form, double(time.count()) / double(items), coldNanoseconds / double(items));
    next_.store(takeTurn(), std::memory_order_relaxed);
  }
  isBusy_.clear(std::memory_order_release);
}

void FormRace::startHeat() noexcept {
  isSettled_.store(false, std::memory_order_relaxed);
  next_.store(formAt(0), std::memory_order_relaxed);
}

Form FormRace::formAt(std::size_t turn) noexcept {
  const std::size_t place = turn % formCount;
  return static_cast<Form>(turn / formCount % 2 == 0 ? place : formCount - 1 - place);
}

/// A form that is far behind gets no more turns.
void FormRace::addTime(Form form, double time, double allowance) noexcept {
  Entrant& own = entrantOf(form);
  own.times[own.count++] = time;
  std::ranges::sort(std::span(own.times).first(own.count));
  double best = time;
  for (const Entrant& each : entrants_)
    if (each.count != 0) best = std::min(best, each.times[0]);
  for (Entrant& each : entrants_) {
    const double limit = (each.count == 1 ? 2.5 : 1.3) * best + allowance;
    each.isOut |= each.count != 0 && each.times[0] > limit;
  }
}

Form FormRace::takeTurn() noexcept {
  while (++turn_ < rounds * formCount)
    if (!entrantOf(formAt(turn_)).isOut) return formAt(turn_);
  return finishHeat();
}

/// The second best time counts, so one launch with little to do decides nothing, nor do two that
/// were disturbed.
Form FormRace::finishHeat() noexcept {
  const auto score = [](const Entrant& each) {
    return each.isOut ? std::numeric_limits<double>::max() : each.times[1];
  };
  const auto winner =
      static_cast<Form>(std::ranges::min_element(entrants_, {}, score) - entrants_.begin());
  entrants_ = {};
  turn_ = 0;
  restLeft_ = rest_ = std::min(rest_ * restGrowth, longestRest);
  hasVerdict_.store(true, std::memory_order_relaxed);
  isSettled_.store(true, std::memory_order_relaxed);
  return winner;
}

} // namespace kiln::detail
