// An array that has memory only where a kernel needs it.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <map>
#include <span>
#include <system_error>
#include <vector>

inline unsigned firstValueAt(std::int64_t index) {
  return static_cast<unsigned>(index * 2654435761 + 12345) >> 7;
}

/// The elements that a plain loop has touched, by index.
using Touched = std::map<std::int64_t, unsigned>;

/// Stands in for a pointer, in that loop.
struct Recorder {
  Touched* touched;

  unsigned& operator[](std::int64_t index) const {
    return touched->try_emplace(index, firstValueAt(index)).first->second;
  }
};

/// A page with no touched element cannot be accessed. The lowest element starts a page, or the
/// highest ends one.
class FencedArray {
public:
  FencedArray(const Touched& touched, bool startsPage, int protection) {
    const std::int64_t perPage = getpagesize() / std::int64_t{sizeof(unsigned)};
    const std::int64_t least = touched.empty() ? 0 : touched.begin()->first;
    const std::int64_t count = touched.empty() ? 1 : touched.rbegin()->first + 1 - least;
    const std::int64_t lead = perPage + (startsPage ? 0 : perPage - count % perPage);
    bytes_ = static_cast<std::size_t>(lead + count + 2 * perPage) * sizeof(unsigned);
    mapping_ = mmap(nullptr, bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping_ == MAP_FAILED) throw std::system_error(errno, std::generic_category());
    origin_ = static_cast<unsigned*>(mapping_) + (lead - least);
    for (const auto& [index, value] : touched) {
      if (!present_.empty() && index <= present_.back()) continue;
      const std::int64_t first = index - (index - least + lead) % perPage;
      mprotect(origin_ + first, getpagesize(), PROT_READ | PROT_WRITE);
      for (std::int64_t each = first; each < first + perPage; ++each)
        origin_[present_.emplace_back(each)] = firstValueAt(each);
      mprotect(origin_ + first, getpagesize(), protection);
    }
  }
  FencedArray(const FencedArray&) = delete;
  FencedArray& operator=(const FencedArray&) = delete;
  ~FencedArray() { munmap(mapping_, bytes_); }

  /// Where index 0 is, or would be.
  [[nodiscard]] unsigned* origin() const { return origin_; }
  /// The indices at which there is memory.
  [[nodiscard]] std::span<const std::int64_t> present() const { return present_; }

private:
  void* mapping_;
  std::size_t bytes_;
  unsigned* origin_;
  std::vector<std::int64_t> present_;
};
