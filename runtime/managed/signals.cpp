// The fault handler, and what keeps it working. A thread that faults with `SIGSEGV` blocked is
// killed, and a handler installed later would take its place. So the program's handler and its
// blocking of that signal are only recorded: queries report them, and real crashes obey them.
#include "signals.hpp"

#include "interpose.hpp"
#include "large_blocks.hpp"
#include "state.hpp"

#include <execinfo.h>
#include <poll.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <ucontext.h>

#include <bit>
#include <cerrno>
#include <csignal>
#include <memory>
#include <utility>

namespace kiln::detail {

using Action = struct sigaction;

extern "C" {
int kilnOwn_sigaction(int number, const Action* action, Action* old);
int kilnOwn_pthread_sigmask(int how, const sigset_t* set, sigset_t* old);
}

namespace {

constexpr std::uint64_t bitOf(int number) { return std::uint64_t{1} << (number - 1); }
/// These come from the thread's own instructions, and cannot wait.
constexpr std::uint64_t synchronous = bitOf(SIGSEGV) | bitOf(SIGBUS) | bitOf(SIGFPE) |
                                      bitOf(SIGILL) | bitOf(SIGTRAP) | bitOf(SIGSYS) |
                                      bitOf(SIGABRT);

constinit std::atomic<bool> isFaultHandlerInstalled{false};
constinit bool recordsFaultFrames = false;
/// The signals that the program has handlers for, and those whose handlers would block `SIGSEGV`.
constinit std::atomic<std::uint64_t> handledSignals{0};
constinit std::atomic<std::uint64_t> faultBlockingSignals{0};
/// The program's latest actions for `SIGSEGV`. A handler may be reading one while the next is set.
constinit std::array<Action, 8> faultActions{};
constinit std::atomic<unsigned> faultActionCount{0};
constinit std::atomic<Action*> faultAction{faultActions.data()};

void setBit(std::atomic<std::uint64_t>& bits, int number, bool isSet) {
  isSet ? bits |= bitOf(number) : bits &= ~bitOf(number);
}

/// Gives the signals that were blocked before.
std::uint64_t changeMask(int how, std::uint64_t signals) {
  sigset_t set;
  sigset_t old;
  sigemptyset(&set);
  for (; signals != 0; signals &= signals - 1) sigaddset(&set, std::countr_zero(signals) + 1);
  KILN_NEXT(pthread_sigmask)(how, &set, &old);
  return old.__val[0];
}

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

struct FaultDetails {
  void* instruction = nullptr;
  /// False also where the system does not say.
  bool isWrite = false;
};

FaultDetails detailsOf([[maybe_unused]] const ucontext_t& context) {
#if defined(__x86_64__)
  constexpr greg_t writeBit = 2;
  return {std::bit_cast<void*>(context.uc_mcontext.gregs[REG_RIP]),
          (context.uc_mcontext.gregs[REG_ERR] & writeBit) != 0};
#elif defined(__aarch64__)
  return {std::bit_cast<void*>(context.uc_mcontext.pc)};
#else
  return {};
#endif
}

/// Says whether the access is worth trying again. One that faults twice may be a write, and one
/// that goes on faulting while no protection changes is a real crash.
bool tryServe(std::uintptr_t address, const ucontext_t& context) {
  HeapBlock* const block = largeBlockAt(address);
  if (block == nullptr) return false;
  HeapThread& thread = heapThread;
  const unsigned changes = block->changes;
  const bool isRepeat = thread.faultAddress == address && thread.faultChanges == changes;
  if (Pager* const pager = block->pager) {
    const FaultDetails details = detailsOf(context);
    std::array<void*, 16> stack{details.instruction};
    const std::span known(stack.data(),
                          recordsFaultFrames ? backtrace(stack.data(), stack.size()) : 1);
    pager->serveFault(*block, address,
                      details.isWrite || isRepeat ? PageAccess::Write : PageAccess::Read,
                      {std::ranges::find(known, details.instruction), known.end()});
  }
  thread.faultAddress = address;
  thread.faultChanges = block->changes;
  return !isRepeat || thread.faultChanges != changes;
}

void setFaultAction(const Action& action);

/// Does what the system would have done without the heap.
void passOn(siginfo_t* info, void* context) {
  const Action action = *faultAction;
  const bool wasSent = info->si_code <= 0;
  if (wasSent && action.sa_handler == SIG_IGN) return;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN ||
      (heapThread.blocksFaults && !wasSent)) {
    const Action fatal{};
    KILN_NEXT(sigaction)(SIGSEGV, &fatal, nullptr);
    if (wasSent) raise(SIGSEGV);
    return;
  }
  if ((action.sa_flags & SA_RESETHAND) != 0) setFaultAction({});
  changeMask(SIG_SETMASK,
             (static_cast<ucontext_t*>(context)->uc_sigmask.__val[0] | action.sa_mask.__val[0]) &
                 ~bitOf(SIGSEGV));
  (action.sa_flags & SA_SIGINFO) != 0 ? action.sa_sigaction(SIGSEGV, info, context)
                                      : action.sa_handler(SIGSEGV);
}

void onFault(int /*number*/, siginfo_t* info, void* context) {
  if (info->si_code <= 0 || !tryServe(numberOf(info->si_addr), *static_cast<ucontext_t*>(context)))
    passOn(info, context);
}

void setFaultAction(const Action& action) {
  Action& slot = faultActions[++faultActionCount % faultActions.size()];
  slot = action;
  faultAction = &slot;
  Action own{};
  own.sa_sigaction = onFault;
  own.sa_flags = SA_SIGINFO | (action.sa_flags & (SA_ONSTACK | SA_RESTART));
  sigfillset(&own.sa_mask);
  KILN_NEXT(sigaction)(SIGSEGV, &own, nullptr);
}

/// For `signal` and its relatives, which call the C library's own `sigaction`.
sighandler_t setHandler(int number, sighandler_t handler, int flags,
                        sighandler_t (*next)(int, sighandler_t)) {
  if (number != SIGSEGV) {
    const sighandler_t old = next(number, handler);
    if (old != SIG_ERR && heapThread.ownDepth == 0)
      setBit(handledSignals, number, handler != SIG_DFL && handler != SIG_IGN);
    return old;
  }
  Action action{};
  action.sa_handler = handler;
  action.sa_flags = flags;
  Action old{};
  return kilnOwn_sigaction(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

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

void installFaultHandler(bool recordsFrames) noexcept {
  recordsFaultFrames = recordsFrames;
  // Its first call loads the unwinder.
  if (void* frame = nullptr; recordsFrames) backtrace(&frame, 1);
  Action found{};
  kilnOwn_sigaction(SIGSEGV, nullptr, &found);
  setFaultAction(found);
  isFaultHandlerInstalled = true;
}

void putOffSignals() noexcept {
  if (const std::uint64_t signals = handledSignals.load(std::memory_order_relaxed) & ~synchronous)
    heapThread.putOff = signals & ~changeMask(SIG_BLOCK, signals);
}

void takeSignals() noexcept {
  if (heapThread.putOff != 0) changeMask(SIG_UNBLOCK, std::exchange(heapThread.putOff, 0));
}

KILN_REPLACE(int, sigaction, (int number, const Action* action, Action* old)) {
  if (!isManaging() || number < 1 || number >= NSIG)
    return KILN_NEXT(sigaction)(number, action, old);
  if (number == SIGSEGV && isFaultHandlerInstalled) {
    const Action before = *faultAction;
    if (action != nullptr) setFaultAction(*action);
    if (old != nullptr) *old = before;
    return 0;
  }
  Action allowed = action != nullptr ? *action : Action{};
  const bool blocksFaults = sigismember(&allowed.sa_mask, SIGSEGV) == 1;
  sigdelset(&allowed.sa_mask, SIGSEGV);
  if (KILN_NEXT(sigaction)(number, action != nullptr ? &allowed : nullptr, old) != 0) return -1;
  if (old != nullptr && (faultBlockingSignals & bitOf(number)) != 0)
    sigaddset(&old->sa_mask, SIGSEGV);
  if (action == nullptr) return 0;
  setBit(faultBlockingSignals, number, blocksFaults);
  if (heapThread.ownDepth == 0)
    setBit(handledSignals, number, allowed.sa_handler != SIG_DFL && allowed.sa_handler != SIG_IGN);
  return 0;
}

KILN_REPLACE(sighandler_t, signal, (int number, sighandler_t handler)) {
  return setHandler(number, handler, SA_RESTART, KILN_NEXT(signal));
}

/// Strict ISO C's `signal`.
KILN_REPLACE(sighandler_t, __sysv_signal,
             (int number, sighandler_t handler)) { // NOLINT(*-reserved-identifier)
  return setHandler(number, handler, int(SA_RESETHAND | SA_NODEFER), KILN_NEXT(__sysv_signal));
}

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
      changeMask(SIG_BLOCK, isOwn ? ~(synchronous | bitOf(32) | bitOf(33)) : 0);
  const int error = KILN_NEXT(pthread_create)(thread, attributes, beginThread, start);
  changeMask(SIG_SETMASK, mask);
  if (error != 0) delete start;
  return error;
}

} // namespace kiln::detail
