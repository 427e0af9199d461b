#include "heap/pages.hpp"

#include "support/text.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace kiln::detail {

namespace {

constexpr std::size_t hugePage = std::size_t{2} << 20;
/// Below the arena, where no other mapping will take the place of pages that have moved on.
constexpr std::uintptr_t asideBegin = heapArena.begin - (std::size_t{1} << 40);

void* pointerTo(std::uintptr_t address) { return std::bit_cast<void*>(address); }

void requireSuccess(bool hasSucceeded, const char* call) {
  if (hasSucceeded) return;
  const int error = errno;
  endProcess(concat(call, " failed on the managed heap: ", std::generic_category().message(error),
                    error == ENOMEM ? "; vm.max_map_count may be too low" : ""));
}

/// Before Linux 6.17 one call moves only what the system counts as one mapping.
// NOLINTNEXTLINE(misc-no-recursion): each level halves the size
void movePages(Interval pages, std::uintptr_t to) {
  if (mremap(pointerTo(pages.begin), pages.size(), pages.size(), MREMAP_MAYMOVE | MREMAP_FIXED,
             pointerTo(to)) != MAP_FAILED)
    return;
  requireSuccess(errno == EFAULT && pages.size() > heapPage, "mremap");
  const std::size_t half = roundUp(pages.size() / 2, heapPage);
  movePages({pages.begin, pages.begin + half}, to);
  movePages({pages.begin + half, pages.end}, to + half);
}

} // namespace

void protect(Interval pages, Protection protection) noexcept {
  constexpr std::array flags{PROT_NONE, PROT_READ, PROT_READ | PROT_WRITE};
  requireSuccess(mprotect(pointerTo(pages.begin), pages.size(), flags[std::size_t(protection)]) ==
                     0,
                 "mprotect");
}

void clearPages(Interval pages) noexcept {
  const auto clear = [&] {
    return madvise(pointerTo(pages.begin), pages.size(), MADV_DONTNEED) == 0;
  };
  requireSuccess(clear() || (munlock(pointerTo(pages.begin), pages.size()) == 0 && clear()),
                 "madvise");
}

void preparePages(Interval pages) noexcept {
  // Parts of a mapping that was never written do not merge again once they have been moved.
  __atomic_fetch_add(static_cast<volatile char*>(pointerTo(pages.begin)), 0, __ATOMIC_RELAXED);
  if (pages.size() >= 2 * hugePage) madvise(pointerTo(pages.begin), pages.size(), MADV_HUGEPAGE);
}

void fillAbsent(Interval pages, const std::function<void(std::byte*)>& fill) {
  // At the same place in a huge page, so that those move whole.
  void* const place = mmap(pointerTo(asideBegin + pages.begin % hugePage), pages.size(), PROT_NONE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  requireSuccess(place != MAP_FAILED, "mmap");
  const auto begin = std::bit_cast<std::uintptr_t>(place);
  const Interval aside{begin, begin + pages.size()};
  movePages(pages, aside.begin);
  protect(aside, Protection::Writable);
  fill(static_cast<std::byte*>(place));
  protect(aside, Protection::ReadOnly);
  movePages(aside, pages.begin);
}

void endProcess(const std::string& cause) noexcept {
  // A thread that waits for the pager may hold the stream's lock.
  const std::string message = concat("kiln: fatal error: ", cause, "\n");
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  std::abort();
}

} // namespace kiln::detail
