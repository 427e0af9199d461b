#include "support/safe_read.hpp"

#include "support/managed_heap.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>

namespace kiln::detail {

namespace {

constexpr std::size_t smallestPage = 4096;

/// How many bytes come before the first that cannot be read. Where the call itself is refused, the
/// memory is taken to be there.
std::size_t readStart(std::byte* to, const std::byte* from, std::size_t size) noexcept {
  const auto address = reinterpret_cast<std::uintptr_t>(from);
  HostPins pins;
  pins.add({address, address + size}, PageAccess::Read, "a launch's preparation");
  const iovec local{to, size};
  const iovec remote{const_cast<std::byte*>(from), size};
  const ssize_t count = process_vm_readv(gettid(), &local, 1, &remote, 1, 0);
  if (count >= 0 || errno == EFAULT) return std::size_t(std::max<ssize_t>(count, 0));
  std::memcpy(to, from, size);
  return size;
}

} // namespace

bool tryRead(std::byte* to, const std::byte* from, std::size_t size) noexcept {
  return readStart(to, from, size) == size;
}

bool isReadable(const std::byte* begin, std::size_t size) noexcept {
  std::byte copy{};
  const bool isInOnePage =
      reinterpret_cast<std::uintptr_t>(begin) % smallestPage + size <= smallestPage;
  return tryRead(&copy, begin, 1) && (isInOnePage || tryRead(&copy, begin + size - 1, 1));
}

void readWhatIsThere(std::byte* to, const std::byte* from, std::size_t size) noexcept {
  for (std::size_t done = 0; done < size;) {
    const std::size_t count = readStart(to + done, from + done, size - done);
    done += count;
    if (count != 0) continue;
    const std::size_t skipped = std::min(
        smallestPage - reinterpret_cast<std::uintptr_t>(from + done) % smallestPage, size - done);
    std::memset(to + done, 0, skipped);
    done += skipped;
  }
}

} // namespace kiln::detail
