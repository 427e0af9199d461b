// Keeps launches, and the host's own use of `Buffer`s, apart where they share memory and one
// writes.
#pragma once

#include "plan/footprint.hpp"
#include "support/device_info.hpp"
#include "support/interval_list.hpp"

#include <optional>
#include <thread>

namespace kiln::detail {

/// Addresses that are used. A `Buffer` stands for its contents by the address of its handle.
struct Claims {
  struct Uses {
    IntervalList all;
    IntervalList written;

    [[nodiscard]] bool conflictsWith(const Uses& other) const noexcept {
      return written.intersects(other.all) || other.written.intersects(all);
    }
  };
  Uses host;
  Uses buffers;

  static Claims of(const Footprint& footprint);
  static Claims ofBuffer(const void* handle, bool isWritten);
};

/// Collects claims in any order.
class ClaimsBuilder {
public:
  void addHost(Interval addresses, bool isWritten) { host_.add(addresses, isWritten); }
  void addBuffer(const void* handle, bool isWritten) {
    buffers_.add({addressOf(handle), addressOf(handle) + 1}, isWritten);
  }
  Claims finish() &&;

private:
  struct Uses {
    std::vector<Interval> all;
    std::vector<Interval> written;

    void add(Interval addresses, bool isWritten);
  };
  Uses host_;
  Uses buffers_;
};

/// A place in the process's order of work, held until the work is done.
///
/// A kernel that was not translated may touch anything. It is ordered after every asynchronous
/// launch before it and, if it is asynchronous itself, before all that follows. Work that starts
/// inside such a kernel waits only for what is running, since what is queued may be waiting for it.
class Ticket {
public:
  struct Order {
    bool isAsync = false;
    /// Null for the host's own accesses. One thread's launches on a device run in order.
    const DeviceInfo* device = nullptr;
  };

  /// `footprint` must outlive the ticket. Null means that the memory is unknown.
  Ticket(const Footprint* footprint, Order order);
  explicit Ticket(Claims claims);
  Ticket(const Ticket&) = delete;
  Ticket& operator=(const Ticket&) = delete;
  ~Ticket();

  /// Waits until no earlier launch could still change which memory a kernel reaches.
  static void awaitUnknownLaunches();
  /// Waits for the earlier work that conflicts over host memory; `Buffer`s may still be in use.
  void awaitHostMemory();
  /// Waits until the work may run. Held launches go first too, but for a launch with a footprint,
  /// which may join them, and so must see to that itself.
  void start();

private:
  struct Queue;

  void enqueue();
  [[nodiscard]] bool isKnown() const noexcept {
    return footprint_ != nullptr || claims_.has_value();
  }
  [[nodiscard]] bool mustWaitFor(Ticket& other, bool isEarlier);
  /// Worked out only when another ticket is there to compare with.
  const Claims& claims();

  Queue& queue_;
  const Footprint* footprint_ = nullptr;
  std::optional<Claims> claims_;
  Order order_;
  std::thread::id thread_ = std::this_thread::get_id();
  bool isNested_;
  bool isRunning_ = false;
};

} // namespace kiln::detail
