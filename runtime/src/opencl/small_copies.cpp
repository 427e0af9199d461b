#include "opencl/small_copies.hpp"

#include <algorithm>
#include <cstring>

namespace kiln::detail {

SmallCopies::Memory SmallCopies::find(const std::vector<std::byte>& bytes, std::size_t losses) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find_if(copies_, [&](const Copy& copy) {
    return copy.losses == losses && copy.bytes.size() == bytes.size() &&
           std::memcmp(copy.bytes.data(), bytes.data(), bytes.size()) == 0;
  });
  if (found == copies_.end()) return nullptr;
  copies_.splice(copies_.begin(), copies_, found);
  return found->memory;
}

void SmallCopies::add(std::vector<std::byte> bytes, Memory memory, std::size_t losses) {
  constexpr std::size_t mostCopies = 64;
  const std::lock_guard lock(mutex_);
  copies_.push_front({std::move(bytes), std::move(memory), losses});
  if (copies_.size() > mostCopies) copies_.pop_back();
}

} // namespace kiln::detail
