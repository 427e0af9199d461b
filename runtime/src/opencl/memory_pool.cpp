#include "opencl/memory_pool.hpp"

#include "support/interval.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <utility>

namespace kiln::detail {

namespace {

/// A step may free hundreds of temporaries, and a driver takes far longer over one than a launch.
constexpr std::size_t mostIdleBuffers = 1024;
constexpr std::size_t mostIdleBytes = std::size_t{4} << 30;

constinit std::atomic<std::uint64_t> nextSerial{1};

} // namespace

DeviceMemory::DeviceMemory(ClMemory handle, std::size_t capacity, MemoryPool* pool) noexcept
    : handle_(std::move(handle)), capacity_(capacity), pool_(pool), serial_(nextSerial++) {}

DeviceMemory& DeviceMemory::operator=(DeviceMemory&& other) noexcept {
  DeviceMemory taken(std::move(other));
  std::swap(handle_, taken.handle_);
  std::swap(capacity_, taken.capacity_);
  std::swap(pool_, taken.pool_);
  std::swap(serial_, taken.serial_);
  std::swap(isApplications_, taken.isApplications_);
  std::swap(isNew_, taken.isNew_);
  std::swap(location_, taken.location_);
  return *this;
}

DeviceMemory::~DeviceMemory() {
  if (handle_ && pool_ != nullptr && !isDriverInherited()) {
    pool_->recycle({std::move(handle_), capacity_, location_});
  }
}

MemoryPool::MemoryPool(const ClDevice& device, cl_context context, const Backlog& backlog)
    : device_(device), context_(context), backlog_(backlog) {
  idle_.reserve(mostIdleBuffers + 1);
}

DeviceMemory MemoryPool::allocate(std::size_t size, const char* name, Location location) {
  checkLimit(size + devicePadding, name);
  const std::size_t capacity = capacityFor(size);
  {
    const std::lock_guard lock(mutex_);
    const auto newest = std::find_if(idle_.rbegin(), idle_.rend(), [&](const Idle& each) {
      return each.capacity == capacity && each.location == location;
    });
    if (newest != idle_.rend()) {
      DeviceMemory reused(std::move(newest->handle), capacity, this);
      reused.isNew_ = false;
      reused.location_ = location;
      idle_.erase(std::next(newest).base());
      idleBytes_ -= capacity;
      usedBytes_ += capacity;
      return reused;
    }
  }
  // Drivers allocate lazily. This ends a run of launches, so the first to use the memory is
  // enqueued by its caller, who can make room.
  backlog_.catchUp();
  DeviceMemory made(create(capacity, location), capacity, this);
  made.location_ = location;
  usedBytes_ += capacity;
  return made;
}

ClMemory MemoryPool::create(std::size_t capacity, Location location) const {
  if (location == Location::Host && device_.traits.createBufferNv != nullptr) {
    constexpr cl_bitfield onHostAndPinned = 3;
    cl_int status = CL_SUCCESS;
    ClMemory made(device_.traits.createBufferNv(context_, CL_MEM_READ_WRITE, onHostAndPinned,
                                                capacity, nullptr, &status));
    check(status, "clCreateBufferNV");
    return made;
  }
  const cl_mem_flags flags =
      CL_MEM_READ_WRITE | (location == Location::Host ? CL_MEM_ALLOC_HOST_PTR : 0);
  return ClMemory(KILN_CL_CREATE(clCreateBuffer, context_, flags, capacity, nullptr));
}

DeviceMemory MemoryPool::wrap(std::byte* host, std::size_t size, bool isWritten, const char* name) {
  checkLimit(size, name);
  // Under any other flags, a driver may be unable to pin pages that are read-only.
  const cl_mem_flags access =
      isWritten ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
  return {
      ClMemory(KILN_CL_CREATE(clCreateBuffer, context_, access | CL_MEM_USE_HOST_PTR, size, host)),
      size, nullptr};
}

bool MemoryPool::trim() noexcept {
  const std::lock_guard lock(mutex_);
  backlog_.catchUp();
  idle_.clear();
  return std::exchange(idleBytes_, 0) != 0;
}

void MemoryPool::checkLimit(std::size_t size, const char* name) const {
  if (size <= device_.maxAllocationSize) return;
  throw DeviceError(concat("'", name, "' needs ", size,
                           " bytes, above the device's allocation limit of ",
                           device_.maxAllocationSize));
}

/// Eight sizes to each doubling: few enough to reuse, and at most an eighth is wasted.
std::size_t MemoryPool::capacityFor(std::size_t size) const noexcept {
  if (device_.traits.checksBounds) return roundUp(std::max<std::size_t>(size, 1), devicePadding);
  size += devicePadding;
  const std::size_t step = std::max<std::size_t>(std::bit_floor(size) / 8, 256);
  return std::min(roundUp(size, step), device_.maxAllocationSize);
}

void MemoryPool::recycle(Idle freed) noexcept {
  const std::size_t capacity = freed.capacity;
  const std::size_t limit = std::min(device_.globalMemorySize / 4, mostIdleBytes);
  usedBytes_ -= capacity;
  if (capacity > limit) return backlog_.catchUp();
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(freed));
  idleBytes_ += capacity;
  while (idle_.size() > mostIdleBuffers || idleBytes_ > limit) {
    backlog_.catchUp();
    idleBytes_ -= idle_.front().capacity;
    idle_.erase(idle_.begin());
  }
}

} // namespace kiln::detail
