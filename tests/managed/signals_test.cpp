// The program's handlers, masks and crashes, beside the heap's own faults.
#include "managed.hpp"

#include <sys/mman.h>
#include <sys/time.h>

#include <bit>
#include <climits>
#include <csetjmp>
#include <csignal>
#include <thread>

namespace kiln::test {
namespace {

using Action = struct sigaction;

sigjmp_buf escape;
Words* shared = nullptr;
std::atomic<unsigned> seen{0};

void crash() {
  void* const page = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *static_cast<volatile char*>(page) = 1;
}

bool escapesFromACrash() {
  if (sigsetjmp(escape, 1) != 0) return true;
  crash();
  return false;
}

void handle(int number, void (*handler)(int), int flags = 0) {
  Action action{};
  action.sa_handler = handler;
  action.sa_flags = flags;
  sigfillset(&action.sa_mask);
  sigaction(number, &action, nullptr);
}

/// The signal that ends a process which has data on the device, and then runs `body`; or 0.
int fatalSignalOf(const std::function<void(Words&)>& body) {
  const int status = statusOf([&] {
    Words words(count);
    leaveOnDevice(words);
    body(words);
  });
  return WIFSIGNALED(status) ? WTERMSIG(status) : -WEXITSTATUS(status);
}

TEST(Signals, RealCrashesStillEndTheProcess) {
  onDevice([] {
    EXPECT_EQ(fatalSignalOf([](Words&) { crash(); }), SIGSEGV);
    EXPECT_EQ(fatalSignalOf([](Words& words) { reinterpret_cast<void (*)()>(words.data())(); }),
              SIGSEGV);
    EXPECT_EQ(fatalSignalOf([](Words&) {
                std::signal(SIGSEGV, SIG_DFL);
                std::raise(SIGSEGV);
              }),
              SIGSEGV);
    EXPECT_EQ(fatalSignalOf([](Words&) {
                handle(SIGSEGV, [](int) {}, int(SA_RESETHAND));
                crash();
              }),
              SIGSEGV);
  });
}

TEST(Signals, TheProgramsHandlerGetsOnlyRealCrashes) {
  for (const bool isSetFirst : {true, false}) {
    onDevice([&] {
      const auto handler = +[](int) { siglongjmp(escape, 1); };
      Words words(count);
      // A driver may install a handler of its own when it starts.
      static_cast<void>(getDefaultDevice());
      if (isSetFirst) handle(SIGSEGV, handler);
      leaveOnDevice(words);
      if (!isSetFirst) std::signal(SIGSEGV, handler);
      for (const unsigned round : {1U, 2U}) {
        EXPECT_THAT(words, Each(round));
        EXPECT_TRUE(escapesFromACrash());
        leaveOnDevice(words);
      }
      Action found{};
      sigaction(SIGSEGV, nullptr, &found);
      EXPECT_EQ(found.sa_handler, handler);
    });
  }
}

TEST(Signals, AGuardPageOfTheProgramsOwnStillGuards) {
  onDevice([] {
    EXPECT_EQ(fatalSignalOf([](Words& words) {
                void* const page = std::bit_cast<void*>(
                    std::bit_cast<std::uintptr_t>(&words[count / 2]) / 4096 * 4096);
                mprotect(page, 4096, PROT_READ);
                EXPECT_THAT(words, Each(1U));
                if (!HasFailure()) words[count / 2] = 0;
              }),
              SIGSEGV);
  });
}

TEST(Signals, AThreadThatBlocksThemAllCanStillRead) {
  onDevice([] {
    Words words(count);
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    leaveOnDevice(words);
    std::jthread([&] {
      EXPECT_THAT(words, Each(1U));
      sigset_t now;
      sigprocmask(SIG_SETMASK, nullptr, &now);
      EXPECT_EQ(sigismember(&now, SIGSEGV), 1);
    }).join();
    leaveOnDevice(words);
    EXPECT_THAT(words, Each(2U));
  });
}

TEST(Signals, AHandlerThatBlocksThemAllCanStillRead) {
  onDevice([] {
    Words words(count);
    shared = &words;
    leaveOnDevice(words);
    handle(SIGUSR1, [](int) { seen = shared->back(); });
    std::raise(SIGUSR1);
    EXPECT_EQ(seen, 1U);
    Action found{};
    sigaction(SIGUSR1, nullptr, &found);
    EXPECT_EQ(sigismember(&found.sa_mask, SIGSEGV), 1);
  });
}

TEST(Signals, AHandlerMayReadWhileTheThreadLaunchesOrAllocates) {
  onDevice([] {
    Words words(count);
    shared = &words;
    leaveOnDevice(words);
    handle(SIGVTALRM, [](int) { seen += shared->back() != 0 ? 1 : 0; }, SA_RESTART);
    const itimerval often{{0, 500}, {0, 500}};
    setitimer(ITIMER_VIRTUAL, &often, nullptr);
    unsigned launches = 1;
    for (; seen < 200; ++launches) {
      addOne(words);
      // They are too large for the allocator's cache, so it takes its lock.
      const std::vector<std::string> blocks(200, std::string(2000, 'x'));
    }
    std::signal(SIGVTALRM, SIG_IGN);
    EXPECT_THAT(words, Each(launches));
  });
}

TEST(Signals, AHandlerMayWriteOutWhatLaunchesAreUsing) {
  onDevice([] {
    Words words(count);
    shared = &words;
    const Buffer<unsigned> other(64);
    leaveOnDevice(words);
    static const int file = fileno(std::tmpfile());
    handle(
        SIGVTALRM,
        [](int) {
          seen += pwrite(file, shared->data(), 4096, 0) == 4096 && time(nullptr) != 0 ? 1 : 0;
        },
        SA_RESTART);
    const itimerval often{{0, 500}, {0, 500}};
    setitimer(ITIMER_VIRTUAL, &often, nullptr);
    unsigned passes = 1;
    for (; seen < 50; passes += 100) {
      makeKernel([&](int i) { ++words[i]; }).execute(count, 100);
      other.fill(other.read()[0] + 1);
    }
    std::signal(SIGVTALRM, SIG_IGN);
    EXPECT_THAT(words, Each(passes));
  });
}

TEST(Signals, AOneShotHandlerGetsItsValueAndIsThenReset) {
  onDevice([] {
    Action action{};
    action.sa_sigaction = [](int, siginfo_t* info, void*) {
      seen = unsigned(info->si_value.sival_int);
    };
    action.sa_flags = SA_SIGINFO | int(SA_RESETHAND);
    sigaction(SIGRTMIN, &action, nullptr);
    sigqueue(getpid(), SIGRTMIN, {42});
    EXPECT_EQ(seen, 42U);
    sigaction(SIGRTMIN, nullptr, &action);
    EXPECT_EQ(action.sa_handler, SIG_DFL);
  });
}

TEST(Signals, AHandlerMayCancelEndlessPasses) {
  onDevice([] {
    Words words(count);
    auto kernel = makeKernel([&](int i) { ++words[i]; });
    static Kernel* running = nullptr;
    running = &kernel.execute(count);
    handle(SIGVTALRM, [](int) { running->cancel(); });
    const itimerval often{{0, 20'000}, {0, 20'000}};
    setitimer(ITIMER_VIRTUAL, &often, nullptr);
    kernel.execute(count, INT_MAX);
    std::signal(SIGVTALRM, SIG_IGN);
    EXPECT_THAT(words, Each(unsigned(kernel.getCurrentPass()) + 2));
  });
}

} // namespace
} // namespace kiln::test
