#include "launch/openmp_guests.hpp"

#include "support/process.hpp"
#include "support/thread.hpp"
#include "tune/background.hpp"

#include <system_error>

// What `#pragma omp parallel` calls. LLVM's runtime has it too.
extern "C" [[gnu::weak, gnu::visibility("default")]] void
GOMP_parallel(void (*work)(void*), void* context, unsigned threads, unsigned flags);

namespace kiln::detail {

namespace {

class Guests {
public:
  void invite() noexcept {
    if (!isInvited_.load(std::memory_order_relaxed)) isInvited_ = true;
    if (arePresent_.load(std::memory_order_relaxed) || arePresent_.exchange(true)) return;
    try {
      startThread("kiln-guest", [this] {
        // A runtime does not count a team's first thread.
        constexpr unsigned teamSize = 4;
        Stay stay{*this};
        GOMP_parallel([](void* erased) { static_cast<Stay*>(erased)->join(); }, &stay, teamSize, 0);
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

  std::atomic<bool> isInvited_{false};
  std::atomic<bool> arePresent_{false};
};

} // namespace

void inviteOpenMpGuests() noexcept {
  if (GOMP_parallel != nullptr && !isExiting()) perProcess<Guests>().invite();
}

} // namespace kiln::detail
