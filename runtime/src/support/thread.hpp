#pragma once

#include "support/managed_heap.hpp"

#include <pthread.h>

#include <thread>
#include <utility>

namespace kiln::detail {

/// Runs `body` on a new, detached thread, which does not inherit this one's floating-point mode.
/// Throws `std::system_error` if there is no thread to be had.
template <class Body>
void startThread(const char* name, Body body) {
  const OwnWork own;
  std::thread([name, body = std::move(body)] {
    pthread_setname_np(pthread_self(), name);
    body();
  }).detach();
}

} // namespace kiln::detail
