#include "cpu/work_shares.hpp"

#include <algorithm>

namespace kiln::detail {

int usefulThreads(const Job& job, int available, std::int64_t stepsForThread) {
  const KernelDescriptor* translation = job.translation();
  const std::int64_t itemSteps = translation != nullptr ? translation->simdCode.itemSteps : 0;
  if (itemSteps == 0) return available;
  const std::int64_t itemsForThread = std::max<std::int64_t>(stepsForThread / itemSteps, 1);
  return int(std::clamp<std::int64_t>(job.range().getItemCount() / itemsForThread, 1, available));
}

WorkShares::WorkShares(std::int64_t units, int threads)
    : units_(units),
      shares_(std::min<std::int64_t>(units, threads) > 1 ? std::min<std::int64_t>(units, threads)
                                                         : 0) {}

void WorkShares::deal() noexcept {
  const std::int64_t count = std::ssize(shares_);
  std::int64_t begin = 0;
  for (std::int64_t index = 0; index < count; ++index) {
    Share& share = shares_[index];
    const std::int64_t size = units_ / count + (index < units_ % count ? 1 : 0);
    share.next.store(begin, std::memory_order_relaxed);
    share.limit = begin += size;
    share.largestChunk = std::max<std::int64_t>(size / 16, 1);
  }
}

/// Chunks shrink towards the end, so that the threads finish together.
bool WorkShares::Share::take(std::int64_t& begin, std::int64_t& end) noexcept {
  constexpr std::int64_t wholeVectors = 64;
  begin = next.load(std::memory_order_relaxed);
  do {
    if (begin >= limit) return false;
    std::int64_t size = std::clamp((limit - begin) / 2, (largestChunk + 7) / 8, largestChunk);
    if (size > wholeVectors) size -= size % wholeVectors;
    end = begin + std::min(size, limit - begin);
  } while (!next.compare_exchange_weak(begin, end, std::memory_order_relaxed));
  return true;
}

bool WorkShares::Cursor::advance() noexcept {
  if (shares_.shares_.empty()) {
    end = shares_.units_;
    return finished_++ == 0;
  }
  for (const int count = shares_.threads(); finished_ < count; ++finished_)
    if (shares_.shares_[(own_ + finished_) % count].take(begin, end)) return true;
  return false;
}

} // namespace kiln::detail
