#pragma once

#include "queue/operand.hpp"
#include "support/trace.hpp"
#include "tune/tuner.hpp"

namespace kiln::detail {

/// One pass of a launch, reduced to what the driver needs. It refers to nothing of the caller's.
struct Dispatch {
  Context* context = nullptr;
  QuickVector<Operand> operands = {};
  int dims = 1;
  /// It always has a program and a grid.
  Choice choice = {};
  /// Null unless the items can be merged.
  Tuner* tuner = nullptr;
  /// The backlog's count when the data was checked. A later loss may have spoilt it.
  std::size_t losses = 0;
  /// It is given the context's `LateReport`.
  bool reportsLate = false;

  /// Sets `hasStarted` once the driver has taken any part of it.
  void enqueue(cl_command_queue queue, bool& hasStarted) const;
  /// Gives it to the `Sender`, and tells its `Buffer`s. Gives its mark.
  Backlog::Mark send(bool& hasStarted) const;
  /// The same, but first waits for the queue and times it, if the tuner or a report asks.
  Backlog::Mark sendAndMeasure(bool& hasStarted) const;
  /// Tells its `Buffer`s which work they now depend on.
  void noteQueued(Backlog::Mark mark) const;
  [[nodiscard]] std::string describeFailure(const std::exception& error) const;
};

/// How long the work that `send` queues takes on an idle device, with the cost of queueing it.
template <class Send>
std::chrono::nanoseconds timeOnIdleDevice(Context& context, std::string_view name,
                                          const Send& send) {
  context.backlog().settle();
  return timeKernel(name, context.device().name, [&] {
    send();
    context.backlog().settle();
  });
}

} // namespace kiln::detail
