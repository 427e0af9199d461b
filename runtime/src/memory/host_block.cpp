#include "memory/host_block.hpp"

#include "support/managed_heap.hpp"
#include "support/process.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <new>
#include <span>
#include <vector>

namespace kiln::detail {

namespace {

constexpr std::size_t mappedAlignment = 4096;
/// What drivers that share host memory ask for.
constexpr std::size_t leastAlignment = 128;
constexpr std::size_t smallestMapped = std::size_t{1} << 20;

/// Mappings that were never touched. They take only addresses, and save three system calls each.
class SpareMappings {
public:
  std::byte* take(std::size_t size) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(spare_, size, &std::span<std::byte>::size);
    if (found == spare_.end()) return nullptr;
    std::byte* const data = found->data();
    spare_.erase(found);
    return data;
  }

  void keep(std::span<std::byte> mapping) {
    const std::lock_guard lock(mutex_);
    spare_.push_back(mapping);
    if (spare_.size() > mostSpare) dropOldest();
  }

  /// Says whether there were any.
  bool clear() {
    const std::lock_guard lock(mutex_);
    const bool hadAny = !spare_.empty();
    while (!spare_.empty()) dropOldest();
    return hadAny;
  }

private:
  static constexpr std::size_t mostSpare = 32;

  void dropOldest() {
    munmap(spare_.front().data(), spare_.front().size());
    spare_.erase(spare_.begin());
  }

  std::mutex mutex_;
  std::vector<std::span<std::byte>> spare_;
};

std::byte* mapZeros(std::size_t size) {
  auto& spare = perProcess<SpareMappings>();
  if (std::byte* reused = spare.take(size)) return reused;
  do {
    void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) continue;
    madvise(memory, size, MADV_HUGEPAGE);
    return static_cast<std::byte*>(memory);
  } while (spare.clear());
  throw std::bad_alloc();
}

} // namespace

HostBlock::HostBlock(std::size_t size, std::size_t alignment) {
  if (size >= smallestMapped && alignment <= mappedAlignment) {
    data_ = mapZeros(size);
    mappedSize_ = size;
    return;
  }
  void* memory = nullptr;
  if (posix_memalign(&memory, std::max(alignment, leastAlignment), size) != 0)
    throw std::bad_alloc();
  data_ = static_cast<std::byte*>(memory);
  keepOnHost(data_, "a Buffer");
}

HostBlock::~HostBlock() {
  if (mappedSize_ == 0) {
    std::free(data_);
  } else if (isTouched_) {
    munmap(data_, mappedSize_);
  } else {
    perProcess<SpareMappings>().keep({data_, mappedSize_});
  }
}

} // namespace kiln::detail
