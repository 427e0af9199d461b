// A thread that faults with `SIGSEGV` blocked is killed. So the program's blocking of that signal
// is only recorded: queries report it, and real crashes obey it.
#include "masks.hpp"

#include "interpose.hpp"
#include "state.hpp"

#include <poll.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include <bit>
#include <cerrno>
#include <memory>

namespace kiln::detail {

namespace {

/// A copy of a mask that lets faults through; or null for null.
class FaultsAllowed {
public:
  explicit FaultsAllowed(const sigset_t* given) : mask_(given) {
    if (given == nullptr || !isManaging()) return;
    copy_ = *given;
    sigdelset(&copy_, SIGSEGV);
    mask_ = &copy_;
  }
  FaultsAllowed(const FaultsAllowed&) = delete;
  FaultsAllowed& operator=(const FaultsAllowed&) = delete;

  [[nodiscard]] const sigset_t* mask() const { return mask_; }

private:
  sigset_t copy_{};
  const sigset_t* mask_;
};

struct ThreadStart {
  void* (*body)(void*);
  void* argument;
  bool isOwn;
  bool blocksFaults;
};

void* beginThread(void* erased) {
  const ThreadStart start = *std::unique_ptr<ThreadStart>(static_cast<ThreadStart*>(erased));
  heapThread.ownDepth = start.isOwn ? 1 : 0;
  heapThread.blocksFaults = start.blocksFaults;
  return start.body(start.argument);
}

/// The mask is inherited through `exec`.
[[gnu::constructor(101)]] void allowFaultsAtStart() {
  if (isManaging())
    heapThread.blocksFaults = (changeMask(SIG_UNBLOCK, bitOf(SIGSEGV)) & bitOf(SIGSEGV)) != 0;
}

} // namespace

KILN_REPLACE(int, pthread_sigmask, (int how, const sigset_t* set, sigset_t* old)) {
  const bool isNamed = set != nullptr && isManaging() && sigismember(set, SIGSEGV) == 1;
  const FaultsAllowed allowed(set);
  if (const int error = KILN_NEXT(pthread_sigmask)(how, allowed.mask(), old)) return error;
  if (old != nullptr && heapThread.blocksFaults) sigaddset(old, SIGSEGV);
  if (isNamed || (set != nullptr && how == SIG_SETMASK))
    heapThread.blocksFaults = isNamed && how != SIG_UNBLOCK;
  return 0;
}

KILN_REPLACE(int, sigprocmask, (int how, const sigset_t* set, sigset_t* old)) {
  const int error = kilnOwn_pthread_sigmask(how, set, old);
  if (error != 0) errno = error;
  return error != 0 ? -1 : 0;
}

// Handlers run under the masks that these are given.
KILN_BEFORE(int, sigsuspend, (const sigset_t* mask), (allowed.mask()),
            const FaultsAllowed allowed(mask))
KILN_BEFORE(int, ppoll, (pollfd * files, nfds_t count, const timespec* time, const sigset_t* mask),
            (files, count, time, allowed.mask()), const FaultsAllowed allowed(mask))
KILN_BEFORE(int, pselect,
            (int count, fd_set* in, fd_set* out, fd_set* odd, const timespec* time,
             const sigset_t* mask),
            (count, in, out, odd, time, allowed.mask()), const FaultsAllowed allowed(mask))
KILN_BEFORE(int, epoll_pwait,
            (int set, epoll_event* events, int count, int time, const sigset_t* mask),
            (set, events, count, time, allowed.mask()), const FaultsAllowed allowed(mask))
KILN_BEFORE(int, pthread_attr_setsigmask_np, (pthread_attr_t * attributes, const sigset_t* mask),
            (attributes, allowed.mask()), const FaultsAllowed allowed(mask))

/// Kiln's and the drivers' threads take none of the program's signals, as a handler that faulted
/// there could wait for itself.
KILN_REPLACE(int, pthread_create,
             (pthread_t * thread, const pthread_attr_t* attributes, void* (*body)(void*),
              void* argument)) {
  const bool isOwn = heapThread.ownDepth != 0;
  if (!isOwn && !heapThread.blocksFaults)
    return KILN_NEXT(pthread_create)(thread, attributes, body, argument);
  auto* const start =
      new (std::nothrow) ThreadStart{body, argument, isOwn, heapThread.blocksFaults};
  if (start == nullptr) return EAGAIN;
  const std::uint64_t mask =
      changeMask(SIG_BLOCK, isOwn ? ~(synchronousSignals | bitOf(32) | bitOf(33)) : 0);
  const int error = KILN_NEXT(pthread_create)(thread, attributes, beginThread, start);
  changeMask(SIG_SETMASK, mask);
  if (error != 0) delete start;
  return error;
}

std::uint64_t changeMask(int how, std::uint64_t signals) noexcept {
  sigset_t set;
  sigset_t old;
  sigemptyset(&set);
  for (; signals != 0; signals &= signals - 1) sigaddset(&set, std::countr_zero(signals) + 1);
  KILN_NEXT(pthread_sigmask)(how, &set, &old);
  return old.__val[0];
}

} // namespace kiln::detail
