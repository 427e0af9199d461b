#include "api/completion.hpp"

#include <cstdio>
#include <utility>

namespace kiln {

detail::Completion::~Completion() {
  if (!outcome_) return;
  try {
    wait();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kiln: error in a launch that nobody waited for: %s\n", error.what());
  }
}

void detail::Completion::wait() {
  if (outcome_) error_ = std::exchange(outcome_, nullptr)->wait();
  if (error_) std::rethrow_exception(error_);
}

Event::Event(Event&& other) noexcept : completion_(std::exchange(other.completion_, nullptr)) {}

Event& Event::operator=(Event&& other) noexcept {
  Event taken(std::move(other));
  std::swap(completion_, taken.completion_);
  return *this;
}

Event::~Event() { delete completion_; }

void Event::wait() {
  if (completion_ != nullptr) completion_->wait();
}

bool Event::isDone() const noexcept { return completion_ == nullptr || completion_->isDone(); }

} // namespace kiln
