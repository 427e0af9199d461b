#include "cpu/fiber.hpp"

#include "support/float_environment.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

#include <kiln/error.hpp>

#include <boost/context/detail/fcontext.hpp>
#include <cxxabi.h>
#include <sys/mman.h>

#include <condition_variable>
#include <cstring>
#include <fstream>
#include <mutex>
#include <system_error>

// Weak, so that a program built with a sanitizer is served by a library built without one.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fakeStack, const void* bottom,
                                                  size_t size);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fakeStack, const void** bottom,
                                                   size_t* size);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* begin, size_t size);
[[gnu::weak]] void* __tsan_get_current_fiber();
[[gnu::weak]] void* __tsan_create_fiber(unsigned flags);
[[gnu::weak]] void __tsan_destroy_fiber(void* fiber);
[[gnu::weak]] void __tsan_switch_to_fiber(void* fiber, unsigned flags);
}
#ifdef _LIBCPPABI_VERSION
// libc++abi exports this part of the ABI, but does not declare it.
namespace __cxxabiv1 {
extern "C" struct __cxa_eh_globals* __cxa_get_globals();
}
#endif
// NOLINTEND(bugprone-reserved-identifier)

namespace kiln::detail {

namespace {

namespace fcontext = boost::context::detail;

/// Wide, so that a large frame does not step over it.
constexpr std::size_t guardSize = std::size_t{256} << 10;

/// The C++ ABI's record of the exceptions in flight, which belongs to a stack and not to a thread.
struct ExceptionState {
  void* caught = nullptr;
  unsigned uncaught = 0;
};

/// Not inlined, since a stored fiber may resume on another thread than the one it left.
[[gnu::noinline]] ExceptionState exchangeExceptionState(ExceptionState next) noexcept {
  void* globals = abi::__cxa_get_globals();
  ExceptionState previous;
  std::memcpy(&previous, globals, sizeof previous);
  std::memcpy(globals, &next, sizeof next);
  return previous;
}

/// Leaves half of the process's mappings to everything else.
std::size_t stackBudget() {
  std::size_t mappings = 0;
  if (!(std::ifstream("/proc/sys/vm/max_map_count") >> mappings)) mappings = 65530;
  // ThreadSanitizer counts each fiber among the few thousand threads that it can follow.
  return __tsan_create_fiber != nullptr ? 2048 : mappings / 4;
}

struct Stock {
  std::mutex mutex;
  std::condition_variable returned;
  std::vector<std::unique_ptr<Fiber>> idle;
  std::size_t lent = 0;
  std::size_t budget = stackBudget();
};

} // namespace

/// Lives on the stack that is being left.
struct Fiber::Switch {
  Fiber& from;
  Fiber& to;

  /// The first thing to run on the stack that was switched to.
  static Fiber& complete(fcontext::transfer_t transfer, void* fakeStack) noexcept {
    const Switch& made = *static_cast<Switch*>(transfer.data);
    made.from.context_ = transfer.fctx;
    if (__sanitizer_finish_switch_fiber != nullptr) {
      __sanitizer_finish_switch_fiber(fakeStack, &made.from.stackBottom_, &made.from.stackSize_);
    }
    return made.to;
  }

  static void enter(fcontext::transfer_t transfer) { complete(transfer, nullptr).body_(); }
};

Fiber::Fiber() noexcept {
  if (__tsan_get_current_fiber != nullptr) sanitizerFiber_ = __tsan_get_current_fiber();
}

Fiber::Fiber(std::size_t stackSize, void (*body)()) : body_(body), stackSize_(stackSize) {
  void* mapping = mmap(nullptr, guardSize + stackSize, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  mapping_ = static_cast<std::byte*>(mapping);
  if (mapping == MAP_FAILED || mprotect(mapping_ + guardSize, stackSize, PROT_READ | PROT_WRITE)) {
    const std::string cause = std::generic_category().message(errno);
    if (mapping != MAP_FAILED) munmap(mapping, guardSize + stackSize);
    throw DeviceError(concat("cannot allocate a work-item's stack: ", cause));
  }
  stackBottom_ = mapping_ + guardSize;
  // Stacks that all started at the same place in a page would fight over a few cache sets.
  static constinit std::atomic<std::size_t> made{0};
  const std::size_t usable = stackSize - made++ % 13 * 320;
  // The context takes a copy of the floating-point mode, and outlives this launch.
  const FloatScope scope = FloatScope::inDefaultMode();
  context_ = fcontext::make_fcontext(mapping_ + guardSize + usable, usable, &Switch::enter);
  if (__tsan_create_fiber != nullptr) sanitizerFiber_ = __tsan_create_fiber(0);
}

Fiber::~Fiber() {
  if (mapping_ == nullptr) return;
  if (__tsan_destroy_fiber != nullptr) __tsan_destroy_fiber(sanitizerFiber_);
  if (__asan_unpoison_memory_region != nullptr) {
    __asan_unpoison_memory_region(stackBottom_, stackSize_);
  }
  munmap(mapping_, guardSize + stackSize_);
}

void Fiber::switchTo(Fiber& next) noexcept {
  const ExceptionState exceptions = exchangeExceptionState({});
  Switch made{*this, next};
  void* const target = next.context_;
  void* fakeStack = nullptr;
  if (__sanitizer_start_switch_fiber != nullptr) {
    __sanitizer_start_switch_fiber(&fakeStack, next.stackBottom_, next.stackSize_);
  }
  if (__tsan_switch_to_fiber != nullptr) __tsan_switch_to_fiber(next.sanitizerFiber_, 0);
  const fcontext::transfer_t back = fcontext::jump_fcontext(target, &made);
  Switch::complete(back, fakeStack);
  if (exceptions.caught != nullptr || exceptions.uncaught != 0) exchangeExceptionState(exceptions);
}

FiberLoan::FiberLoan(std::size_t count, std::size_t stackSize, void (*body)(), bool mustNotWait)
    : count_(count) {
  fibers_.reserve(count);
  auto& stock = perProcess<Stock>();
  {
    std::unique_lock lock(stock.mutex);
    stock.returned.wait(
        lock, [&] { return mustNotWait || stock.lent == 0 || stock.lent + count <= stock.budget; });
    // So that giving back never allocates.
    stock.idle.reserve(stock.idle.size() + stock.lent + count);
    stock.lent += count;
    for (; fibers_.size() < count && !stock.idle.empty(); stock.idle.pop_back()) {
      if (stock.idle.back()->stackSize() < stackSize) continue;
      fibers_.push_back(std::move(stock.idle.back()));
    }
  }
  try {
    while (fibers_.size() < count) fibers_.push_back(std::make_unique<Fiber>(stackSize, body));
  } catch (...) {
    giveBack();
    throw;
  }
}

FiberLoan::~FiberLoan() { giveBack(); }

void FiberLoan::giveBack() noexcept {
  auto& stock = perProcess<Stock>();
  const std::lock_guard lock(stock.mutex);
  for (auto& fiber : fibers_) stock.idle.push_back(std::move(fiber));
  stock.lent -= count_;
  stock.returned.notify_all();
}

} // namespace kiln::detail
