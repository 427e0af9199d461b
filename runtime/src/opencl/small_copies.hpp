// Small read-only host data on a device, known by its bytes. A loop of queued launches mostly
// passes the same coefficients each time, and an upload would cost as much as the launch.
#pragma once

#include "opencl/memory_pool.hpp"

#include <list>
#include <memory>

namespace kiln::detail {

class SmallCopies {
public:
  static constexpr std::size_t largest = std::size_t{16} << 10;
  using Memory = std::shared_ptr<const DeviceMemory>;

  /// `losses` is the backlog's count, as a loss spoils every copy. Null if there is none.
  Memory find(const std::vector<std::byte>& bytes, std::size_t losses);
  void add(std::vector<std::byte> bytes, Memory memory, std::size_t losses);

private:
  struct Copy {
    std::vector<std::byte> bytes;
    Memory memory;
    std::size_t losses;
  };

  std::mutex mutex_;
  std::list<Copy> copies_; ///< The last to be used comes first.
};

} // namespace kiln::detail
