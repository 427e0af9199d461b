#include "host_runner.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

namespace kiln::bench {
namespace {

/// Arrays are touched in parallel, so that their pages lie near the threads that use them.
template <class Touch>
void forEachPart(std::size_t bytes, const Touch& touch) {
  constexpr std::size_t part = std::size_t{64} << 10;
#pragma omp parallel for
  for (std::size_t at = 0; at < bytes; at += part) touch(at, std::min(part, bytes - at));
}

} // namespace

HostRunner::HostRunner(const Problem& problem) : problem_(problem) {
  for (const Input& input : problem.inputs) {
    const auto* const from = static_cast<const std::byte*>(input.data.get());
    std::byte* const to = addArray(input.bytes);
    forEachPart(input.bytes,
                [=](std::size_t at, std::size_t bytes) { std::memcpy(to + at, from + at, bytes); });
  }
  for (const Result& result : problem.results) addArray(result.bytes);
  reset();
}

void HostRunner::reset() {
  for (std::size_t index = problem_.inputs.size(); const Result& result : problem_.results) {
    std::byte* const array = arrays_[index++];
    forEachPart(result.bytes, [&](std::size_t at, std::size_t bytes) {
      std::memset(array + at, int(result.start), bytes);
    });
  }
}

std::span<const std::byte> HostRunner::read(std::size_t result) {
  return {arrays_[problem_.inputs.size() + result], problem_.results[result].bytes};
}

/// In huge pages, as a `Buffer` is. Each array starts further into its page than the one before, so
/// that equal indices do not compete for one set of the cache.
std::byte* HostRunner::addArray(std::size_t bytes) {
  constexpr std::size_t page = std::size_t{2} << 20, stagger = 4096 + 256;
  const std::size_t offset = arrays_.size() * stagger;
  const std::size_t padded = ((offset + bytes) / page + 1) * page;
  auto* const memory = static_cast<std::byte*>(std::aligned_alloc(page, padded));
  if (memory == nullptr) throw std::bad_alloc();
  owned_.emplace_back(memory);
  madvise(memory, padded, MADV_HUGEPAGE);
  return arrays_.emplace_back(memory + offset);
}

} // namespace kiln::bench
