#pragma once

#include <kiln/local.hpp>

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <vector>

namespace kiln::detail {

/// The memory behind each `Local`, for one thread. A thread runs one group at a time, so its
/// groups can use the same memory in turn.
class LocalArena {
public:
  void* find(const LocalName* name, std::size_t bytes, std::size_t alignment) noexcept {
    for (const Entry& entry : entries_) {
      if (entry.name == name) return entry.memory.get();
    }
    return add(name, bytes, alignment);
  }

private:
  struct Free {
    void operator()(void* memory) const noexcept { std::free(memory); }
  };
  struct Entry {
    const LocalName* name;
    std::unique_ptr<void, Free> memory;
  };

  void* add(const LocalName* name, std::size_t bytes, std::size_t alignment) noexcept;

  std::vector<Entry> entries_;
};

} // namespace kiln::detail
