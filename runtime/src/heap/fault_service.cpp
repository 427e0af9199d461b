#include "heap/fault_service.hpp"

#include "support/spin.hpp"
#include "support/thread.hpp"

#include <cerrno>

namespace kiln::detail {

void FaultService::start(std::function<bool(const PageRequest&)> serve,
                         std::function<bool()> workAhead) {
  startThread("kiln-pager", [this, serve = std::move(serve), workAhead = std::move(workAhead)] {
    for (;;) {
      while (turn_ != Turn::Posted && workAhead()) {
      }
      await(Turn::Posted, Turn::Posted);
      pass(serve(*request_) ? Turn::Served : Turn::PutOff);
    }
  });
}

void FaultService::pass(Turn turn) noexcept {
  turn_ = turn;
  turn_.notify_all();
}

FaultService::Turn FaultService::await(Turn one, Turn other) noexcept {
  Turn seen{};
  const auto hasCome = [&] { return (seen = turn_) == one || seen == other; };
  if (!spinUntil(hasCome)) {
    while (!hasCome()) turn_.wait(seen);
  }
  return seen;
}

bool FaultService::tryOnce(const PageRequest& request) noexcept {
  for (Turn seen = Turn::Free; !turn_.compare_exchange_strong(seen, Turn::Claimed);
       seen = Turn::Free)
    turn_.wait(seen);
  request_ = &request;
  pass(Turn::Posted);
  const bool isServed = await(Turn::Served, Turn::PutOff) == Turn::Served;
  pass(Turn::Free);
  return isServed;
}

void FaultService::request(const PageRequest& request) noexcept {
  constexpr std::chrono::microseconds pause{50};
  const int error = errno;
  {
    const OwnWork own;
    ++request.block.waiters;
    // Sleeping is a point of cancellation, which must not unwind through here.
    int cancellation = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    while (!tryOnce(request)) std::this_thread::sleep_for(pause);
    pthread_setcancelstate(cancellation, nullptr);
    --request.block.waiters;
  }
  errno = error;
}

} // namespace kiln::detail
