// Locks and stacks that share a block with an array, and children of `fork`.
#include "managed.hpp"

#include <pthread.h>
#include <ucontext.h>

#include <bit>
#include <condition_variable>
#include <cstring>
#include <memory>
#include <mutex>
#include <thread>

namespace kiln::test {
namespace {

template <class Neighbour>
struct Shared {
  std::array<unsigned, count> words{};
  Neighbour neighbour{};
};

TEST(Neighbours, AContendedMutex) {
  onDevice([] {
    const auto shared = std::make_unique<Shared<std::mutex>>();
    leaveOnDevice(shared->words);
    std::vector<std::jthread> threads;
    threads.reserve(3);
    for (int index = 0; index < 3; ++index) {
      threads.emplace_back([&](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
          const std::lock_guard lock(shared->neighbour);
          std::this_thread::yield();
        }
      });
    }
    const std::lock_guard lock(shared->neighbour);
    for (int step = 0; step < 20; ++step) addOne(shared->words);
    for (std::jthread& thread : threads) thread.request_stop();
    EXPECT_FALSE(isAbsent(&shared->neighbour));
    EXPECT_THAT(shared->words, Each(21U));
  });
}

TEST(Neighbours, AConditionVariable) {
  onDevice([] {
    const auto shared = std::make_unique<Shared<std::condition_variable>>();
    leaveOnDevice(shared->words);
    std::mutex mutex;
    std::unique_lock lock(mutex);
    bool isDone = false;
    const std::jthread launcher([&] {
      const std::lock_guard own(mutex);
      addOne(shared->words);
      EXPECT_FALSE(isAbsent(&shared->neighbour));
      isDone = true;
      shared->neighbour.notify_all();
    });
    shared->neighbour.wait(lock, [&] { return isDone; });
    EXPECT_THAT(shared->words, Each(2U));
  });
}

TEST(Neighbours, AnAtomicThatAThreadWaitsOn) {
  onDevice([] {
    const auto shared = std::make_unique<Shared<std::atomic<int>>>();
    const std::jthread waiter([&] { shared->neighbour.wait(0); });
    unsigned launches = 0;
    do {
      addOne(shared->words);
      ++launches;
    } while (isAbsent(shared->words.data()));
    shared->neighbour = 1;
    shared->neighbour.notify_all();
    EXPECT_THAT(shared->words, Each(launches));
  });
}

struct StackAndArray {
  std::array<char, std::size_t{8} << 20> stack;
  std::array<unsigned, count> words;
};
StackAndArray* both = nullptr;

TEST(Neighbours, AThreadsStack) {
  onDevice([] {
    const auto owned = std::make_unique<StackAndArray>();
    both = owned.get();
    leaveOnDevice(both->words);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, both->stack.data(), both->stack.size());
    pthread_t thread{};
    const auto body = [](void*) -> void* {
      std::jthread([] { addOne(both->words); }).join();
      return nullptr;
    };
    ASSERT_EQ(pthread_create(&thread, &attributes, body, nullptr), 0);
    pthread_join(thread, nullptr);
    EXPECT_THAT(both->words, Each(2U));
  });
}

TEST(Neighbours, AFibersStackAndItsOwnArrays) {
  onDevice([] {
    const auto owned = std::make_unique<StackAndArray>();
    both = owned.get();
    leaveOnDevice(both->words);
    ucontext_t caller{};
    ucontext_t fiber{};
    getcontext(&fiber);
    fiber.uc_stack = {both->stack.data(), 0, both->stack.size()};
    fiber.uc_link = &caller;
    void (*const body)(int, int) = [](int first, int second) {
      std::array<unsigned, count> local{};
      addOne(local);
      addOne(both->words);
      EXPECT_THAT(local, Each(unsigned(second - first)));
    };
    makecontext(&fiber, std::bit_cast<void (*)()>(body), 2, 6, 7);
    swapcontext(&caller, &fiber);
    EXPECT_THAT(both->words, Each(2U));
  });
}

TEST(Children, HaveTheResultsAndAHeapOfTheirOwn) {
  onDevice([] {
    Words words = counting(count), cleared(count);
    leaveOnDevice(cleared);
    std::memset(cleared.data(), 0, count * sizeof(unsigned));
    leaveOnDevice(words);
    EXPECT_EQ(
        statusOf([&] {
          EXPECT_EQ(words, counting(count, 1));
          EXPECT_THAT(cleared, Each(0U));
          makeKernel([&](int i) { words[i] = 0; }).setDevice(Device::threadPool()).execute(count);
          EXPECT_EQ(words, cleared);
        }),
        0);
    leaveOnDevice(words);
    EXPECT_EQ(words, counting(count, 2));
  });
}

TEST(Children, MayBeMadeWhileAnotherThreadLaunches) {
  onDevice([] {
    Words constant(count), changing(count);
    leaveOnDevice(constant);
    const std::jthread launcher([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        addOne(changing);
        Words temporary(count);
        addOne(temporary);
      }
    });
    for (int child = 0; child < 20; ++child) {
      EXPECT_EQ(statusOf([&] {
                  EXPECT_THAT(constant, Each(1U));
                  std::ranges::fill(changing, 0);
                }),
                0);
    }
  });
}

TEST(Exit, DestructorsSeeTheResults) {
  const std::string log = onDevice([] {
    static struct Reporter {
      Words words = Words(count);
      ~Reporter() { std::fprintf(stderr, "last: %u\n", ++words.back()); }
    } reporter;
    leaveOnDevice(reporter.words);
  });
  EXPECT_EQ(log, "last: 2\n");
}

} // namespace
} // namespace kiln::test
