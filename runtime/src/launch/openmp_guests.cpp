#include "launch/openmp_guests.hpp"

#include "support/process.hpp"
#include "support/thread.hpp"
#include "tune/background.hpp"

#include <system_error>

// NOLINTBEGIN(*-reserved-identifier, *-identifier-naming): the runtimes' own names
extern "C" {
/// What `#pragma omp parallel` calls under g++, and under clang++.
[[gnu::weak, gnu::visibility("default")]] void GOMP_parallel(void (*work)(void*), void* context,
                                                             unsigned threads, unsigned flags);
[[gnu::weak, gnu::visibility("default")]] void __kmpc_fork_call();
[[gnu::weak, gnu::visibility("default")]] int omp_get_max_threads();
[[gnu::weak, gnu::visibility("default")]] int omp_get_num_procs();
}
// NOLINTEND(*-reserved-identifier, *-identifier-naming)

namespace kiln::detail {

namespace {

/// A runtime does not count a team's first thread.
constexpr int countedGuests = 3;

class Guests {
public:
  void invite() noexcept {
    const int programsTeam = omp_get_max_threads();
    if (programsTeam == 1 || programsTeam + countedGuests <= processors_) return;
    if (!isInvited_.load(std::memory_order_relaxed)) isInvited_ = true;
    if (arePresent_.load(std::memory_order_relaxed) || arePresent_.exchange(true)) return;
    try {
      startThread("kiln-guest", [this] {
        Stay stay{*this};
        GOMP_parallel([](void* erased) { static_cast<Stay*>(erased)->join(); }, &stay,
                      countedGuests + 1, 0);
        arePresent_ = false;
      });
    } catch (const std::system_error&) { // NOLINT(bugprone-empty-catch): it is only slower
    }
  }

private:
  struct Stay {
    Guests& guests;
    std::atomic_flag hasWatcher{};
    std::atomic<bool> isOver{false};

    void join() {
      if (hasWatcher.test_and_set()) return isOver.wait(false);
      constexpr int quietChecks = 5;
      for (int quiet = 0; quiet < quietChecks;) {
        std::this_thread::sleep_for(longestStayOfGuests / (quietChecks + 1));
        quiet = guests.isInvited_.exchange(false) || isBuildingInBackground() ? 0 : quiet + 1;
      }
      isOver = true;
      isOver.notify_all();
    }
  };

  int processors_ = omp_get_num_procs();
  std::atomic<bool> isInvited_{false};
  std::atomic<bool> arePresent_{false};
};

} // namespace

void inviteOpenMpGuests() noexcept {
  // LLVM's runtime yields as it spins, and would go on to use the guests for the program's teams.
  const bool hasLibgomp = GOMP_parallel != nullptr && omp_get_max_threads != nullptr &&
                          omp_get_num_procs != nullptr && __kmpc_fork_call == nullptr;
  if (hasLibgomp && !isExiting()) perProcess<Guests>().invite();
}

} // namespace kiln::detail
