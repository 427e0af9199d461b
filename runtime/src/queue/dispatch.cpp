#include "queue/dispatch.hpp"

#include "queue/sender.hpp"
#include "support/settings.hpp"
#include "support/statistics.hpp"

#include <algorithm>
#include <bit>

namespace kiln::detail {

namespace {

/// A scalar's size to within a factor of four, whether it is an integer or a real number.
std::uint64_t magnitudeOf(const Operand& scalar) {
  const auto bits = std::uint64_t(scalar.word < 0 ? ~scalar.word : scalar.word);
  const std::uint64_t halfExponent = bits >> (scalar.size == sizeof(double) ? 53 : 24);
  return std::uint64_t(std::bit_width(bits)) + 64 * halfExponent;
}

/// A hash of them all, since any may be a loop's count.
std::uint64_t magnitudesOf(std::span<const Operand> operands) {
  std::uint64_t hash = 0;
  for (const Operand& operand : operands) {
    if (operand.kind != Operand::Kind::Array && operand.kind != Operand::Kind::Offset)
      hash = hash * 65'537 + magnitudeOf(operand);
  }
  return hash;
}

} // namespace

void Dispatch::enqueue(cl_command_queue queue, bool& hasStarted) const {
  BuiltKernel& built = *choice.built;
  const std::lock_guard lock(built.argumentMutex);
  for (std::size_t number = 0; number < choice.grid->sliceCount(); ++number) {
    const Slice slice = choice.grid->slice(number);
    for (cl_uint index = 0; const Operand& operand : operands) {
      if (operand.kind == Operand::Kind::Array) {
        built.arguments.setMemory(index, operand.memory, std::uint64_t(operand.word));
      } else if (operand.kind == Operand::Kind::LocalSize) {
        built.arguments.setLocalSize(index, std::size_t(operand.word));
      } else {
        const bool isOffset = operand.kind == Operand::Kind::Offset;
        built.arguments.setScalar(index, operand.size,
                                  operand.word +
                                      std::int64_t(isOffset ? slice.start[operand.dim] : 0));
      }
      ++index;
    }
    // A staged group may have threads in a dimension that the range lacks.
    const int used = std::max(dims, slice.local[2] > 1 ? 3 : slice.local[1] > 1 ? 2 : 1);
    if (built.slicer) {
      built.slicer->enqueue(queue, built.kernel.get(), used, slice, magnitudesOf(operands),
                            hasStarted);
      continue;
    }
    KILN_CL(clEnqueueNDRangeKernel, queue, built.kernel.get(), cl_uint(used), nullptr,
            slice.global.data(), slice.local.data(), 0, nullptr, nullptr);
    hasStarted = true;
  }
  if (!built.hasRun) built.hasRun = true;
}

Backlog::Mark Dispatch::send(bool& hasStarted) const {
  if (reportsLate) context->lateReport().noteUse();
  Backlog::Mark mark = Sender::of(*context).send(*this, hasStarted);
  if (reportsLate) context->lateReport().noteUse();
  Backlog& backlog = context->backlog();
  if (backlog.lossCount() != losses && backlog.causeOfLoss(mark, mark).empty())
    mark = backlog.addLost(backlog.causeAfter(losses));
  noteQueued(mark);
  return mark;
}

Backlog::Mark Dispatch::sendAndMeasure(bool& hasStarted) const {
  if (!choice.wantsTime && !settings().timesEveryLaunch()) return send(hasStarted);
  Backlog::Mark mark = 0;
  const auto time =
      timeOnIdleDevice(*context, choice.built->name, [&] { mark = send(hasStarted); });
  if (tuner != nullptr) tuner->record(choice, std::chrono::duration<double>(time).count(), 1);
  countUsage(choice.built->name, context->device().name, {.time = time});
  return mark;
}

void Dispatch::noteQueued(Backlog::Mark mark) const {
  for (const Operand& operand : operands) {
    if (operand.buffer != nullptr) operand.buffer->noteQueued(*context, mark);
  }
}

std::string Dispatch::describeFailure(const std::exception& error) const {
  return concat("kernel '", choice.built->name, "' failed on ", context->device().name, ": ",
                error.what());
}

} // namespace kiln::detail
