#pragma once

namespace kiln {

namespace detail {
class Completion;
}

/// A launch that may still be running. It waits when destroyed, and then prints an error that
/// nobody collected.
class [[nodiscard, gnu::visibility("default")]] Event {
public:
  /// An event that is already done.
  Event() = default;
  Event(Event&& other) noexcept;
  /// First finishes the launch that this held, as the destructor does.
  Event& operator=(Event&& other) noexcept;
  ~Event();

  /// Blocks until the results are visible, and throws what `execute` would have.
  void wait();
  /// Whether `wait` would return at once.
  [[nodiscard]] bool isDone() const noexcept;

private:
  friend class Kernel;

  detail::Completion* completion_ = nullptr;
};

} // namespace kiln
