#pragma once

#include <kiln/detail/offload_runtime.hpp>

#include <type_traits>

namespace kiln::detail {

/// The process's worker threads. They start on first use and never end.
class ThreadPool {
public:
  /// While one lives, the work that this thread shares out goes to the team, if that has threads.
  class Substitute {
  public:
    explicit Substitute(const Team& team) noexcept;
    Substitute(const Substitute&) = delete;
    Substitute& operator=(const Substitute&) = delete;
    ~Substitute();

  private:
    const Team* outer_;
  };

  /// The workers and one caller.
  static int size();

  /// Calls `work(0)` on this thread, and `work(n)` on each worker `n < width` that is free to join
  /// before that returns. So any one call must be able to do all the work. Any thread may call
  /// this, a worker too.
  template <class Work>
    requires std::is_nothrow_invocable_v<Work&, int>
  static void run(int width, Work work) {
    if (width <= 1) return work(0);
    share(width, {&work, [](void* erased, int index) { (*static_cast<Work*>(erased))(index); }});
  }

private:
  struct Task {
    void* work;
    void (*call)(void* work, int index);
  };
  class Worker;
  struct Crew;

  static void share(int width, const Task& task);
};

} // namespace kiln::detail
