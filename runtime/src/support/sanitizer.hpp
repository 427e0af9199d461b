// A user's ThreadSanitizer sees no atomic in a library that was built without it, and would report
// races. These tell it what the atomics order.
#pragma once

// NOLINTBEGIN(*-reserved-identifier,*-identifier-naming): ThreadSanitizer's, if the program has it
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void __tsan_acquire(void* address);
[[gnu::weak, gnu::visibility("default")]] void __tsan_release(void* address);
}
// NOLINTEND(*-reserved-identifier,*-identifier-naming)

namespace kiln::detail {

inline void announceRelease(void* address) noexcept {
  if (__tsan_release != nullptr) __tsan_release(address);
}

inline void announceAcquire(void* address) noexcept {
  if (__tsan_acquire != nullptr) __tsan_acquire(address);
}

} // namespace kiln::detail
