// The mirrors of all the heap's blocks, and the one lock that they share.
//
// The fault service needs that lock, and so whoever holds it must never fault: it touches no memory
// of the user's, but for pages that it has just found to be readable.
#pragma once

#include "heap/fault_service.hpp"
#include "heap/mirror.hpp"

#include <deque>
#include <list>
#include <mutex>
#include <thread>

namespace kiln::detail {

class HeapPager final : public Pager {
public:
  class Lock {
  public:
    explicit Lock(HeapPager& pager) : pager_(pager), guard_(pager.mutex_) {
      pager_.holder_.store(std::this_thread::get_id(), std::memory_order_relaxed);
    }
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock() { pager_.holder_.store({}, std::memory_order_relaxed); }

  private:
    HeapPager& pager_;
    OwnWork own_;
    std::lock_guard<std::mutex> guard_;
  };

  static HeapPager& instance();

  /// How often the host has needed pages that a device was using.
  static std::uint64_t requestsServed() noexcept { return served.load(std::memory_order_relaxed); }

  /// See `kiln::fetch`.
  void fetch(Interval bytes);

  /// The rest needs a `Lock`. This gives the block's mirror, whose pages may then become more
  /// protected until the lock is released; or null if they may not.
  Mirror* tryClaim(HeapBlock& block);
  /// A value for `Mirror::lastUse` that is later than all before.
  std::uint64_t nextUse() noexcept { return ++uses_; }
  /// Evicts mirrors that were last used before `use`, until the device has room for this many
  /// bytes.
  void makeRoom(Context& context, std::size_t bytes, std::uint64_t use);
  /// Evicts the oldest such mirror, and says whether there was any.
  bool tryEvict(const Context& context, std::uint64_t use);
  static void evict(Mirror& mirror, const char* why);

private:
  static inline constinit std::atomic<std::uint64_t> served{0};

  void bringHome(HeapBlock& block, Interval bytes, PageAccess access,
                 const char* caller) noexcept override;
  void serveFault(HeapBlock& block, std::uintptr_t address, PageAccess access,
                  std::span<void* const> frames) noexcept override;
  Interval zero(HeapBlock& block, Interval bytes) noexcept override;
  bool discard(HeapBlock& block) noexcept override;
  void forget(HeapBlock& block) noexcept override;

  /// Made if there is none. Null if that cannot be done.
  Mirror* mirrorOf(HeapBlock& block);
  bool tryServe(const PageRequest& request);
  bool tryFetchExpected();
  void remove(HeapBlock& block);

  std::mutex mutex_;
  std::atomic<std::thread::id> holder_;
  std::list<Mirror> mirrors_;
  std::uint64_t uses_ = 0;
  bool isServing_ = false;
  /// Blocks with pages that the host is expected to read. Only the service's thread uses this.
  std::deque<HeapBlock*> beingRead_;
  FaultService service_;
};

} // namespace kiln::detail
