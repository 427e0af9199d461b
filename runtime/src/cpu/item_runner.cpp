#include "cpu/item_runner.hpp"

#include "plan/lookup.hpp"
#include "support/text.hpp"

#include <kiln/error.hpp>

#include <cxxabi.h>

#include <algorithm>
#include <utility>

namespace kiln::detail {

constinit thread_local HostItem hostItem;

namespace {

constinit thread_local ItemRunner* currentRunner = nullptr;

constexpr Line endOfKernel{-1};
constexpr std::int64_t longestTileSide = 1 << 30;
constexpr std::size_t baseStackSize = std::size_t{512} << 10;

/// Unwinds an item whose group has failed. A kernel's `catch (const std::exception&)` misses it.
struct Abandoned {};

/// The range's fault and not the item's, so it stays a `RangeError`.
struct IdOverflow : RangeError {
  using RangeError::RangeError;
};

std::string describe(Line line) {
  return line == endOfKernel ? "the end of the kernel"
                             : concat("the barrier on line ", static_cast<int>(line));
}

} // namespace

ItemRunner::ItemRunner(const Job& job, const HostItem& start, bool isNested, FirstError& error,
                       SharedFlags& flags) noexcept
    : job_(job), error_(error), flags_(flags), isNested_(isNested),
      outerItem_(std::exchange(item_, start)), outerRunner_(std::exchange(currentRunner, this)),
      groupSize_(std::size_t(valueOf(start.axes[0].localSize) * valueOf(start.axes[1].localSize) *
                             valueOf(start.axes[2].localSize))) {}

ItemRunner::~ItemRunner() {
  item_ = outerItem_;
  currentRunner = outerRunner_;
}

bool ItemRunner::isInsideKernel() noexcept { return currentRunner != nullptr; }

void ItemRunner::runGroups(std::int64_t begin, std::int64_t end) noexcept {
  try {
    if (groupSize_ == 1) return runSingleItems(begin, end);
    for (std::int64_t number = begin; number < end && !error_.isSet(); ++number) runGroup(number);
  } catch (...) {
    recordException();
  }
}

void ItemRunner::runSingleItems(std::int64_t begin, std::int64_t end) {
  const auto& [x, y, z] = item_.axes;
  const std::int64_t width = valueOf(x.size);
  const std::int64_t height = valueOf(y.size);
  while (begin < end) {
    const std::int64_t column = begin % width;
    const std::int64_t row = begin / width % height;
    const std::int64_t columns = std::min({width - column, end - begin, longestTileSide});
    const std::int64_t rows =
        columns == width ? std::min({height - row, (end - begin) / width, longestTileSide}) : 1;
    item_.axes[2].id = Coordinate{valueOf(z.firstId) + begin / width / height};
    KernelAccess::runTile(job_.kernel(), {valueOf(x.firstId) + column, valueOf(y.firstId) + row,
                                          int(columns), int(rows)});
    begin += columns * rows;
  }
}

void ItemRunner::runGroup(std::int64_t number) {
  for (Axis& axis : item_.axes) {
    const std::int64_t group = number % valueOf(axis.groupCount);
    number /= valueOf(axis.groupCount);
    axis.group = Coordinate{group};
    axis.groupFirstId = Coordinate{valueOf(axis.firstId) + group * valueOf(axis.localSize)};
  }
  phase_ = Phase::FirstItem;
  runItem(0);
  expected_ = endOfKernel;
  if (phase_ == Phase::OnFibers) {
    passControl();
  } else if (!hasGroupFailed_) {
    phase_ = Phase::WithoutBarriers;
    runRestWithoutBarriers();
  }
}

void ItemRunner::runRestWithoutBarriers() {
  const auto& [x, y, z] = item_.axes;
  const Tile plane{valueOf(x.groupFirstId), valueOf(y.groupFirstId), int(x.localSize),
                   int(y.localSize)};
  Kernel& kernel = job_.kernel();
  if (plane.width > 1) KernelAccess::runTile(kernel, {plane.x + 1, plane.y, plane.width - 1, 1});
  if (plane.height > 1) {
    KernelAccess::runTile(kernel, {plane.x, plane.y + 1, plane.width, plane.height - 1});
  }
  for (std::int64_t layer = 1; layer < valueOf(z.localSize); ++layer) {
    item_.axes[2].id = Coordinate{valueOf(z.groupFirstId) + layer};
    KernelAccess::runTile(kernel, plane);
  }
}

void ItemRunner::runItem(std::size_t index) noexcept {
  auto rest = static_cast<std::uint32_t>(index);
  for (Axis& axis : item_.axes) {
    const auto localSize = static_cast<std::uint32_t>(axis.localSize);
    axis.id = Coordinate{valueOf(axis.groupFirstId) + rest % localSize};
    rest /= localSize;
  }
  try {
    job_.kernel().run();
  } catch (...) {
    recordException();
  }
}

void ItemRunner::barrier(Line line) {
  if (groupSize_ == 1) return;
  if (running_ == 0 && phase_ != Phase::WithoutBarriers) {
    if (phase_ == Phase::FirstItem) startFibers();
    expected_ = line;
  } else if (line != expected_) {
    recordDisagreement(line);
  }
  if (!hasGroupFailed_) {
    const Triple id = currentItem();
    passControl();
    for (int dim = 0; dim < 3; ++dim) item_.axes[dim].id = Coordinate{id[dim]};
  }
  if (hasGroupFailed_ && std::uncaught_exceptions() == 0) throw Abandoned{};
}

void ItemRunner::startFibers() {
  if (!fibers_) {
    const KernelDescriptor* translation = job_.translation();
    const std::size_t privateBytes = translation != nullptr ? translation->plain.privateBytes : 0;
    const std::size_t stackSize = baseStackSize + 4 * privateBytes / baseStackSize * baseStackSize;
    fibers_.emplace(groupSize_ - 1, stackSize, &fiberBody, isNested_);
  }
  isFinished_.assign(groupSize_, 0);
  phase_ = Phase::OnFibers;
}

/// Switches to the next item that has not finished, or back to the first.
void ItemRunner::passControl() noexcept {
  const std::size_t from = running_;
  do {
    running_ = running_ + 1 == groupSize_ ? 0 : running_ + 1;
  } while (isFinished_[running_] != 0);
  if (running_ == from) return;
  const auto fiberOf = [this](std::size_t index) -> Fiber& {
    return index == 0 ? ownStack_ : (*fibers_)[index - 1];
  };
  fiberOf(from).switchTo(fiberOf(running_));
}

void ItemRunner::fiberBody() {
  while (true) runItemOnFiber();
}

/// Not inlined: each call may be on another thread, with another `currentRunner`.
[[gnu::noinline]] void ItemRunner::runItemOnFiber() noexcept {
  ItemRunner& runner = *currentRunner;
  // A fiber has a floating-point environment of its own.
  if (!runner.hasGroupFailed_) runner.flags_.run([&] { runner.runItem(runner.running_); });
  if (runner.expected_ != endOfKernel) runner.recordDisagreement(endOfKernel);
  runner.isFinished_[runner.running_] = 1;
  runner.passControl();
}

void ItemRunner::recordException() noexcept {
  if (std::exchange(hasGroupFailed_, true)) return;
  const auto fail = [this](const std::string& cause) {
    error_.offer(std::make_exception_ptr(KernelError(job_.describeFailure(currentItem(), cause))));
  };
  try {
    throw;
  } catch (const IdOverflow& overflow) {
    error_.offer(std::make_exception_ptr(
        RangeError(concat("kernel '", job_.name(), "': ", overflow.what()))));
  } catch (const std::exception& exception) {
    fail(exception.what());
  } catch (...) {
    const std::type_info* type = abi::__cxa_current_exception_type();
    fail(concat("it threw an exception of type ", type != nullptr ? demangle(*type) : "unknown"));
  }
}

void ItemRunner::recordDisagreement(Line reached) noexcept {
  if (std::exchange(hasGroupFailed_, true)) return;
  error_.offer(std::make_exception_ptr(KernelError(job_.describeFailure(
      currentItem(),
      concat("it reached ", describe(reached), ", but the first item of its group reached ",
             describe(expected_), "; all items of a group must reach the same barriers")))));
}

Triple ItemRunner::currentItem() const noexcept {
  return {valueOf(item_.axes[0].id), valueOf(item_.axes[1].id), valueOf(item_.axes[2].id)};
}

void hostBarrier(Line line) {
  if (currentRunner != nullptr) currentRunner->barrier(line);
}

void* hostLocalMemory(const LocalName* name, std::size_t bytes, std::size_t alignment) noexcept {
  if (currentRunner != nullptr) return currentRunner->locals().find(name, bytes, alignment);
  // Outside a launch, as when a test calls `run()` itself, the thread is a group of one.
  thread_local LocalArena ownGroup;
  return ownGroup.find(name, bytes, alignment);
}

void throwIdOverflow(const char* function, std::int64_t value) {
  throw IdOverflow(concat(value, " does not fit the type that ", function,
                          "() returns here; ask for a wider one, as in ", function,
                          "<std::int64_t>()"));
}

} // namespace kiln::detail
