// Some memory is used by the system at times that no call brackets: a lock that threads sleep on, a
// stack, a stream's buffer. A block that is seen to hold any of these stays on the host until it is
// freed, and launches copy its arrays.
#include "interpose.hpp"
#include "large_blocks.hpp"
#include "state.hpp"

#include <aio.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include <bit>
#include <cstdarg>
#include <cstdio>
#include <tuple>

namespace kiln::detail {

namespace {

void keep(const void* memory, const char* caller) {
  if (!isInArena(numberOf(memory))) return;
  if (HeapBlock* block = largeBlockAt(numberOf(memory))) block->keepOnHost(caller);
}

/// The pager makes these calls too.
void keepUnlessOwn(const void* memory, const char* caller) {
  if (heapThread.ownDepth == 0) keep(memory, caller);
}

/// The ABI passes every integer and pointer in a word of its own, so these can be passed on as they
/// are, whatever their types.
template <std::size_t Count>
std::array<long, Count> takeWords(std::va_list& list, std::size_t count) {
  std::array<long, Count> words{};
  // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): the caller has started it
  for (long& word : std::span(words).first(std::min(count, Count))) word = va_arg(list, long);
  return words;
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)

#define KILN_WAIT(name, Object)                                                                    \
  KILN_BEFORE(int, name, (Object * object), (object), keep(object, caller))
#define KILN_WAITS(plain, timed, clocked, Object)                                                  \
  KILN_WAIT(plain, Object)                                                                         \
  KILN_BEFORE(int, timed, (Object * object, const timespec* end), (object, end),                   \
              keep(object, caller))                                                                \
  KILN_BEFORE(int, clocked, (Object * object, clockid_t clock, const timespec* end),               \
              (object, clock, end), keep(object, caller))

KILN_WAITS(pthread_mutex_lock, pthread_mutex_timedlock, pthread_mutex_clocklock, pthread_mutex_t)
KILN_WAITS(pthread_rwlock_rdlock, pthread_rwlock_timedrdlock, pthread_rwlock_clockrdlock,
           pthread_rwlock_t)
KILN_WAITS(pthread_rwlock_wrlock, pthread_rwlock_timedwrlock, pthread_rwlock_clockwrlock,
           pthread_rwlock_t)
KILN_WAITS(sem_wait, sem_timedwait, sem_clockwait, sem_t)
KILN_WAIT(pthread_barrier_wait, pthread_barrier_t)
KILN_BEFORE(int, pthread_once, (pthread_once_t * once, void (*start)()), (once, start),
            keep(once, caller))

// An older `dlsym` finds an obsolete version of these. A condition's mutex is mostly in its block.
#if __GLIBC_PREREQ(2, 36)
KILN_BEFORE(int, pthread_cond_wait, (pthread_cond_t * condition, pthread_mutex_t* mutex),
            (condition, mutex), keep(condition, caller))
KILN_BEFORE(int, pthread_cond_timedwait,
            (pthread_cond_t * condition, pthread_mutex_t* mutex, const timespec* end),
            (condition, mutex, end), keep(condition, caller))
KILN_BEFORE(int, pthread_cond_clockwait,
            (pthread_cond_t * condition, pthread_mutex_t* mutex, clockid_t clock,
             const timespec* end),
            (condition, mutex, clock, end), keep(condition, caller))
#endif

/// The C++ library waits on atomics, latches and futures through this.
KILN_REPLACE(long, syscall, (long number, ...)) {
  std::va_list list;
  va_start(list, number);
  const auto words = takeWords<6>(list, 6);
  va_end(list);
  if (number == SYS_futex) keep(std::bit_cast<void*>(words[0]), "futex");
  return std::apply([&](auto... word) { return KILN_NEXT(syscall)(number, word...); }, words);
}

KILN_BEFORE(int, pthread_attr_setstack,
            (pthread_attr_t * attributes, void* stack, std::size_t size), (attributes, stack, size),
            keep(stack, caller))
KILN_BEFORE(int, sigaltstack, (const stack_t* stack, stack_t* old), (stack, old),
            keep(stack != nullptr ? stack->ss_sp : nullptr, caller))

KILN_REPLACE(void, makecontext, (ucontext_t * context, void (*start)(), int count, ...)) {
  std::va_list list;
  va_start(list, count);
  const auto words = takeWords<32>(list, std::size_t(count));
  va_end(list);
  keep(context->uc_stack.ss_sp, "makecontext");
  std::apply([&](auto... word) { KILN_NEXT(makecontext)(context, start, count, word...); }, words);
}

KILN_BEFORE(int, setvbuf, (FILE * file, char* buffer, int mode, std::size_t size),
            (file, buffer, mode, size), keep(buffer, caller))
KILN_BEFORE(void, setbuffer, (FILE * file, char* buffer, std::size_t size), (file, buffer, size),
            keep(buffer, caller))
KILN_BEFORE(void, setbuf, (FILE * file, char* buffer), (file, buffer), keep(buffer, caller))

#define KILN_REQUEST(name, Request)                                                                \
  KILN_BEFORE(int, name, (Request * request), (request),                                           \
              keep(const_cast<void*>(request->aio_buf), caller))
KILN_REQUEST(aio_read, aiocb)
KILN_REQUEST(aio_write, aiocb)
KILN_REQUEST(aio_read64, aiocb64)
KILN_REQUEST(aio_write64, aiocb64)

// These would undo the pager's protection, change pages behind its back, or fail on absent ones.
KILN_BEFORE(int, mprotect, (void* pages, std::size_t size, int access), (pages, size, access),
            keepUnlessOwn(pages, caller))
KILN_BEFORE(int, madvise, (void* pages, std::size_t size, int advice), (pages, size, advice),
            keepUnlessOwn(advice == MADV_DONTNEED || advice == MADV_FREE ? pages : nullptr, caller))
KILN_BEFORE(int, mlock, (const void* memory, std::size_t size), (memory, size),
            keepUnlessOwn(memory, caller))

// NOLINTEND(bugprone-macro-parentheses)

} // namespace kiln::detail
