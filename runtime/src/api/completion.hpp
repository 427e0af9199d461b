#pragma once

#include "launch/async_queue.hpp"

#include <kiln/event.hpp>

namespace kiln::detail {

/// What an `Event` owns.
class Completion {
public:
  explicit Completion(std::shared_ptr<Outcome> outcome) noexcept : outcome_(std::move(outcome)) {}
  Completion(const Completion&) = delete;
  Completion& operator=(const Completion&) = delete;
  /// Waits, and prints an error that `wait` never threw.
  ~Completion();

  void wait();
  [[nodiscard]] bool isDone() const noexcept { return !outcome_ || outcome_->isDone(); }

private:
  std::shared_ptr<Outcome> outcome_; ///< Null once collected.
  std::exception_ptr error_;
};

} // namespace kiln::detail
