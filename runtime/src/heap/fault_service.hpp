// A thread that faults may have a small stack, or be inside `malloc`. So it only hands its request
// to a thread of the pager's, with no lock and no allocation, and waits.
#pragma once

#include "support/heap_interface.hpp"

#include <functional>

namespace kiln::detail {

struct PageRequest {
  HeapBlock& block;
  Interval pages;
  PageAccess access;
  /// Null for a fault, which has frames in its place.
  const char* caller;
  std::span<void* const> frames;
  /// For `kiln::fetch`: its bytes. Otherwise it is empty.
  Interval fetched{0, 0};
};

class FaultService {
public:
  /// `serve` gives false for a request that must wait, and then gets it again. Throws
  /// `std::system_error` if there is no thread to be had.
  /// Between requests it calls `workAhead`, for as long as that finds something to do.
  void start(std::function<bool(const PageRequest&)> serve, std::function<bool()> workAhead);

  /// Returns once it has been served. A signal handler may call this.
  void request(const PageRequest& request) noexcept;

private:
  enum class Turn : int { Free, Claimed, Posted, Served, PutOff };

  bool tryOnce(const PageRequest& request) noexcept;
  void pass(Turn turn) noexcept;
  Turn await(Turn one, Turn other) noexcept;

  std::atomic<Turn> turn_{Turn::Free};
  const PageRequest* request_ = nullptr;
};

} // namespace kiln::detail
