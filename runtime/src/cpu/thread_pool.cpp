#include "cpu/thread_pool.hpp"

#include "cpu/cpu_count.hpp"
#include "support/log.hpp"
#include "support/process.hpp"
#include "support/sanitizer.hpp"
#include "support/spin.hpp"
#include "support/thread.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace kiln::detail {

namespace {

constinit thread_local const Team* substitute = nullptr;
constinit std::atomic<int> knownProcessors{0};

} // namespace

/// A thread with a mailbox, which is empty, holds an offered task, or holds it marked as taken.
class alignas(128) ThreadPool::Worker {
public:
  [[noreturn]] void serve(int index) {
    while (true) {
      const Task* task = nullptr;
      waitUntil([&] { return (task = mailbox_.load()) != nullptr; });
      if (!mailbox_.compare_exchange_strong(task, taken(task))) continue;
      announceAcquire(&mailbox_);
      task->call(task->work, index);
      announceRelease(&sleepers_);
      mailbox_.store(nullptr);
      wakeSleepers();
    }
  }

  void offer(const Task& task) {
    const Task* empty = nullptr;
    announceRelease(&mailbox_);
    if (mailbox_.compare_exchange_strong(empty, &task)) wakeSleepers();
  }

  /// Takes the offer back, or waits until the worker is done with it.
  void withdraw(const Task& task) {
    const Task* seen = mailbox_.load();
    if (seen == &task && mailbox_.compare_exchange_strong(seen, nullptr)) return;
    waitUntil([&] { return mailbox_.load() != taken(&task); });
    announceAcquire(&sleepers_);
  }

private:
  /// A mark that is only ever compared.
  static const Task* taken(const Task* task) { return task + 1; }

  template <class Condition>
  void waitUntil(Condition holds) {
    if (spinUntil(holds)) return;
    std::unique_lock lock(mutex_);
    ++sleepers_;
    changed_.wait(lock, holds);
    --sleepers_;
  }

  void wakeSleepers() {
    if (sleepers_.load() == 0) return;
    {
      const std::lock_guard lock(mutex_);
    }
    changed_.notify_all();
  }

  std::atomic<const Task*> mailbox_{nullptr};
  std::atomic<int> sleepers_{0};
  std::mutex mutex_;
  std::condition_variable changed_;
};

struct ThreadPool::Crew {
  std::once_flag started;
  std::vector<std::unique_ptr<Worker>> workers;

  void start() {
    workers.reserve(std::size_t(size()));
    try {
      for (int index = 1; index < size(); ++index) {
        auto worker = std::make_unique<Worker>();
        startThread("kiln-worker", [served = worker.get(), index] { served->serve(index); });
        workers.push_back(std::move(worker));
      }
    } catch (const std::system_error& error) {
      logWarning("the thread pool has ", workers.size() + 1, " threads, not ", size(), ": ",
                 error.what());
    }
  }
};

ThreadPool::Substitute::Substitute(const Team& team) noexcept
    : outer_(std::exchange(substitute, team.size > 1 ? &team : nullptr)) {
  if (team.processors != 0) knownProcessors.store(team.processors, std::memory_order_relaxed);
}

ThreadPool::Substitute::~Substitute() { substitute = outer_; }

int ThreadPool::size() {
  static const int count = [] {
    if (settings().threads != 0) return settings().threads;
    const int usable = usableCpuCount();
    return usable == 1 ? std::max(knownProcessors.load(), 1) : usable;
  }();
  return count;
}

void ThreadPool::share(int width, const Task& task) {
  if (const Team* team = substitute) {
    const Team none;
    const Substitute notNested(none);
    auto join = [&](int index) {
      if (index < width) task.call(task.work, index);
    };
    return team->run(
        team->size, [](void* erased, int index) { (*static_cast<decltype(join)*>(erased))(index); },
        &join);
  }
  auto& crew = perProcess<Crew>();
  std::call_once(crew.started, &Crew::start, &crew);
  const std::span helpers(crew.workers.data(),
                          std::min(crew.workers.size(), std::size_t(width - 1)));
  for (const auto& worker : helpers) worker->offer(task);
  task.call(task.work, 0);
  for (const auto& worker : helpers) worker->withdraw(task);
}

} // namespace kiln::detail
