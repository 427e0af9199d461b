// A path or a `struct stat` may share a page with a kernel's array, as two members of one object
// do. These calls pin whatever their arguments point to in large blocks.
//
// The ABI passes every integer and pointer in a word of its own, so they need no types.
#include "interpose.hpp"
#include "large_blocks.hpp"

#include <climits>

namespace kiln::detail {

namespace {

using Word = std::uintptr_t;

class ArgumentPins {
public:
  ArgumentPins(const std::array<Word, 5>& words, std::size_t count, const char* caller) noexcept {
    for (std::size_t index = 0; index < count; ++index) {
      blocks_[index] = largeBlockAt(words[index]);
      if (blocks_[index] != nullptr)
        blocks_[index]->pin({words[index], words[index] + PATH_MAX}, PageAccess::Write, caller);
    }
  }
  ArgumentPins(const ArgumentPins&) = delete;
  ArgumentPins& operator=(const ArgumentPins&) = delete;
  ~ArgumentPins() {
    for (HeapBlock* block : blocks_) {
      if (block != nullptr) block->unpin();
    }
  }

private:
  std::array<HeapBlock*, 5> blocks_{};
};

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier)

/// Only the first `count` arguments may be pointers. It has at most six.
#define KILN_POINTERS(name, count)                                                                 \
  KILN_BEFORE(Word, name, (Word a, Word b, Word c, Word d, Word e, Word f), (a, b, c, d, e, f),    \
              const ArgumentPins pins({a, b, c, d, e}, count, caller))
#define KILN_POINTERS_AND_64(name, count) KILN_POINTERS(name, count) KILN_POINTERS(name##64, count)

KILN_POINTERS_AND_64(open, 1)
KILN_POINTERS_AND_64(openat, 2)
KILN_POINTERS_AND_64(creat, 1)
KILN_POINTERS_AND_64(fopen, 1)
KILN_POINTERS_AND_64(freopen, 1)
KILN_POINTERS_AND_64(truncate, 1)
KILN_POINTERS(__open_2, 1)
KILN_POINTERS(__open64_2, 1)
KILN_POINTERS(opendir, 1)
KILN_POINTERS(access, 1)
KILN_POINTERS(chdir, 1)
KILN_POINTERS(mkdir, 1)
KILN_POINTERS(rmdir, 1)
KILN_POINTERS(remove, 1)
KILN_POINTERS(unlink, 1)
KILN_POINTERS(rename, 2)
// Before that, they were not in the shared library.
#if __GLIBC_PREREQ(2, 33)
KILN_POINTERS_AND_64(stat, 2)
KILN_POINTERS_AND_64(lstat, 2)
KILN_POINTERS_AND_64(fstat, 2)
#endif

KILN_POINTERS(pipe, 1)
KILN_POINTERS(pipe2, 1)
KILN_POINTERS(poll, 1)
KILN_POINTERS(select, 5)
KILN_POINTERS(epoll_wait, 2)
KILN_POINTERS(socketpair, 4)
KILN_POINTERS(bind, 2)
KILN_POINTERS(connect, 2)
KILN_POINTERS(accept, 3)

// NOLINTEND(bugprone-reserved-identifier)

} // namespace kiln::detail
