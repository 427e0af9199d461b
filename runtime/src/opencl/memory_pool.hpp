#pragma once

#include "opencl/backlog.hpp"
#include "opencl/cl_device.hpp"

#include <mutex>
#include <vector>

namespace kiln::detail {

class MemoryPool;

/// Narrow atomics work on whole words, and wide loads on whole lines, which may reach past the end
/// of the data.
inline constexpr std::size_t devicePadding = 16;

enum class Location : std::uint8_t {
  Device,
  /// Pinned memory that kernels write across the bus. A few results are there as the kernel ends,
  /// where a copy would take another 8 µs.
  Host,
};

/// A device buffer: memory from a pool, a window on host memory, or the application's own.
class DeviceMemory {
public:
  DeviceMemory() = default;
  DeviceMemory(DeviceMemory&&) noexcept = default;
  DeviceMemory& operator=(DeviceMemory&& other) noexcept;
  ~DeviceMemory();

  static DeviceMemory ofApplication(ClMemory handle, std::size_t size) noexcept {
    DeviceMemory memory(std::move(handle), size, nullptr);
    memory.isApplications_ = true;
    return memory;
  }

  explicit operator bool() const noexcept { return handle_ != nullptr; }
  [[nodiscard]] cl_mem handle() const noexcept { return handle_.get(); }
  [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }
  /// Unlike a handle, this is never used again for other memory. It is 0 for none.
  [[nodiscard]] std::uint64_t serial() const noexcept { return handle_ ? serial_ : 0; }
  /// Whether it is not from an earlier use. A driver may find no room for it at its first command.
  [[nodiscard]] bool isNew() const noexcept { return isNew_; }
  [[nodiscard]] bool isHostMemory() const noexcept { return pool_ == nullptr && !isApplications_; }
  [[nodiscard]] Location location() const noexcept { return location_; }

private:
  friend MemoryPool;
  DeviceMemory(ClMemory handle, std::size_t capacity, MemoryPool* pool) noexcept;

  ClMemory handle_;
  std::size_t capacity_ = 0;
  MemoryPool* pool_ = nullptr;
  std::uint64_t serial_ = 0;
  bool isApplications_ = false;
  bool isNew_ = true;
  Location location_ = Location::Device;
};

/// Keeps a bounded amount of freed device memory for later launches.
class MemoryPool {
public:
  MemoryPool(const ClDevice& device, cl_context context, const Backlog& backlog);

  /// Room for `size` bytes and the padding, with unspecified contents. `name` is for messages.
  DeviceMemory allocate(std::size_t size, const char* name, Location location = Location::Device);
  /// Lets the device work on host memory in place.
  DeviceMemory wrap(std::byte* host, std::size_t size, bool isWritten, const char* name);
  /// What `allocate` would take.
  [[nodiscard]] std::size_t capacityFor(std::size_t size) const noexcept;
  /// What `allocate` has given, and has not had back.
  [[nodiscard]] std::size_t usedBytes() const noexcept { return usedBytes_; }
  /// Frees what is idle, and says whether there was any.
  bool trim() noexcept;

private:
  friend DeviceMemory;

  struct Idle {
    ClMemory handle;
    std::size_t capacity;
    Location location;
  };

  void checkLimit(std::size_t size, const char* name) const;
  [[nodiscard]] ClMemory create(std::size_t capacity, Location location) const;
  void recycle(Idle freed) noexcept;

  const ClDevice& device_;
  cl_context context_;
  const Backlog& backlog_;
  std::mutex mutex_;
  std::vector<Idle> idle_; ///< Oldest first.
  std::size_t idleBytes_ = 0;
  std::atomic<std::size_t> usedBytes_{0};
};

} // namespace kiln::detail
