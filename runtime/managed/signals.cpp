// The program's signal handlers are only recorded, and the system is given these in their place:
//
// - The heap's `SIGSEGV` handler must stay first. It passes real crashes on.
// - Any other handler may fault, and the pager cannot serve a thread that was interrupted while
//   it held a lock of Kiln's, a driver's or the allocator's. So its signal is *put off*: blocked,
//   and sent again.
#include "signals.hpp"

#include "faults.hpp"
#include "interpose.hpp"
#include "masks.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace kiln::detail {

using Action = struct sigaction;

extern "C" int kilnOwn_sigaction(int number, const Action* action, Action* old);

namespace {

constinit std::atomic<bool> isFaultHandlerInstalled{false};
constinit std::array<Action, NSIG> programActions{};

bool hasHandler(const Action& action) {
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

void callHandler(const Action& action, int number, siginfo_t* info, void* context) {
  if ((action.sa_flags & SA_RESETHAND) != 0) {
    const Action usual{};
    kilnOwn_sigaction(number, &usual, nullptr);
  }
  // The mask that a handler changes is not the one that it returns to.
  const std::uint64_t putOff = std::exchange(heapThread.putOff, 0);
  (action.sa_flags & SA_SIGINFO) != 0 ? action.sa_sigaction(number, info, context)
                                      : action.sa_handler(number);
  heapThread.putOff = putOff;
}

void onSignal(int number, siginfo_t* info, void* context) {
  HeapThread& thread = heapThread;
  if ((thread.ownDepth == 0 && !thread.isInAllocator) ||
      (bitOf(number) & synchronousSignals) != 0) {
    callHandler(Action(programActions[number]), number, info, context);
    return;
  }
  const int error = errno;
  changeMask(SIG_BLOCK, ~synchronousSignals);
  sigaddset(&static_cast<ucontext_t*>(context)->uc_sigmask, number);
  thread.putOff |= bitOf(number);
  syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), number, info);
  errno = error;
}

void onFault(int /*number*/, siginfo_t* info, void* context) {
  const ucontext_t& interrupted = *static_cast<ucontext_t*>(context);
  const bool wasSent = info->si_code <= 0;
  if (!wasSent && tryServeFault(numberOf(info->si_addr), interrupted)) return;

  // What the system would have done without the heap.
  const Action action = programActions[SIGSEGV];
  if (wasSent && action.sa_handler == SIG_IGN) return;
  if (!hasHandler(action) || (heapThread.blocksFaults && !wasSent)) {
    const Action fatal{};
    KILN_NEXT(sigaction)(SIGSEGV, &fatal, nullptr);
    if (wasSent) raise(SIGSEGV);
    return;
  }
  changeMask(SIG_SETMASK,
             (interrupted.uc_sigmask.__val[0] | action.sa_mask.__val[0]) & ~bitOf(SIGSEGV));
  callHandler(action, SIGSEGV, info, context);
}

/// What the system is given in place of the program's action.
Action standInFor(int number, Action action) {
  if (number == SIGSEGV) {
    action.sa_sigaction = onFault;
    action.sa_flags = SA_SIGINFO | (action.sa_flags & (SA_ONSTACK | SA_RESTART));
    sigfillset(&action.sa_mask);
  } else {
    action.sa_sigaction = onSignal;
    action.sa_flags = SA_SIGINFO | int(action.sa_flags & ~SA_RESETHAND);
    sigdelset(&action.sa_mask, SIGSEGV);
  }
  return action;
}

/// For `signal` and its relatives, which would call the C library's own `sigaction`.
sighandler_t setHandler(int number, sighandler_t handler, int flags) {
  Action action{};
  action.sa_handler = handler;
  action.sa_flags = flags;
  Action old{};
  return kilnOwn_sigaction(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

} // namespace

void installFaultHandler() noexcept {
  Action found{};
  kilnOwn_sigaction(SIGSEGV, nullptr, &found);
  isFaultHandlerInstalled = true;
  kilnOwn_sigaction(SIGSEGV, &found, nullptr);
}

void unblockPutOff() noexcept {
  if (heapThread.ownDepth == 0 && !heapThread.isInAllocator)
    changeMask(SIG_UNBLOCK, std::exchange(heapThread.putOff, 0));
}

KILN_REPLACE(int, sigaction, (int number, const Action* action, Action* old)) {
  if (!isManaging() || number < 1 || number >= NSIG ||
      (number == SIGSEGV && !isFaultHandlerInstalled))
    return KILN_NEXT(sigaction)(number, action, old);
  const Action before = programActions[number];
  Action given{};
  if (action != nullptr && (hasHandler(*action) || number == SIGSEGV)) {
    programActions[number] = *action;
    given = standInFor(number, *action);
    action = &given;
  }
  if (KILN_NEXT(sigaction)(number, action, old) != 0) return -1;
  if (old != nullptr && (old->sa_sigaction == onSignal || old->sa_sigaction == onFault))
    *old = before;
  return 0;
}

KILN_REPLACE(sighandler_t, signal, (int number, sighandler_t handler)) {
  return isManaging() ? setHandler(number, handler, SA_RESTART)
                      : KILN_NEXT(signal)(number, handler);
}

// NOLINTBEGIN(*-reserved-identifier)
/// Strict ISO C's `signal`.
KILN_REPLACE(sighandler_t, __sysv_signal, (int number, sighandler_t handler)) {
  return isManaging() ? setHandler(number, handler, int(SA_RESETHAND | SA_NODEFER))
                      : KILN_NEXT(__sysv_signal)(number, handler);
}
// NOLINTEND(*-reserved-identifier)

} // namespace kiln::detail
