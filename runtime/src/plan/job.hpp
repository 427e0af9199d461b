// One execution, as every kind of device sees it.
#pragma once

#include "support/float_environment.hpp"

#include <kiln/kernel.hpp>

#include <array>
#include <atomic>
#include <cstdint>
#include <string>

namespace kiln::detail {

/// The library's way to a kernel's private members.
struct KernelAccess {
  static Binding binding(Kernel& kernel) { return kernel.kilnBinding(); }
  static IdParameters idParameters(const Kernel& kernel) { return kernel.kilnIdParameters(); }
  static void runTile(Kernel& kernel, const Tile& tile) { kernel.kilnRunTile(tile); }
};

/// What other threads may see and do while a kernel runs.
struct Progress {
  std::atomic<int> pass{-1};
  std::atomic<std::uint64_t> cancellations{0};
};

using Triple = std::array<std::int64_t, 3>;

class Job {
public:
  /// Throws `RangeError` if no device could run this range.
  Job(Kernel& kernel, const KernelDescriptor* descriptor, const Range& range, int passes,
      Progress& progress);

  [[nodiscard]] Kernel& kernel() const noexcept { return kernel_; }
  /// Null unless the kernel has device code, and so is known in full.
  [[nodiscard]] const KernelDescriptor* translation() const noexcept { return translation_; }
  /// The same execution, by code that was made from that.
  [[nodiscard]] Job translatedAs(const KernelDescriptor& rewritten) const noexcept {
    Job job = *this;
    job.translation_ = &rewritten;
    return job;
  }
  [[nodiscard]] const Range& range() const noexcept { return range_; }
  [[nodiscard]] int passes() const noexcept { return passes_; }
  [[nodiscard]] bool isEmpty() const noexcept { return passes_ == 0 || range_.getItemCount() == 0; }
  [[nodiscard]] const char* name() const noexcept { return name_; }
  /// The launching thread's, in which host devices run the items.
  [[nodiscard]] FloatEnvironment floatEnvironment() const noexcept { return floatEnvironment_; }

  [[nodiscard]] Triple size() const;
  /// The range's own group, or zeros.
  [[nodiscard]] Triple givenGroup() const;
  /// How many items that has.
  [[nodiscard]] std::int64_t givenGroupSize() const;
  /// The range's own group, or else one item.
  [[nodiscard]] Triple groupOnHost() const;
  /// Throws `RangeError` unless the group fits `device`, and the kernel can count the groups.
  void checkGroup(const Triple& group, std::size_t limit, const std::string& device) const;

  void startPass(int pass) const noexcept { progress_.pass.store(pass, std::memory_order_relaxed); }
  /// Starts the pass unless there is none left, or a cancellation comes before it.
  [[nodiscard]] bool tryStartPass(int pass) const noexcept;
  [[nodiscard]] bool isCancelled() const noexcept {
    return progress_.cancellations.load(std::memory_order_relaxed) != earlierCancellations_;
  }

  /// A value for each of the range's dimensions, for messages.
  [[nodiscard]] std::string format(const Triple& values) const;
  /// The text of a `KernelError`.
  [[nodiscard]] std::string describeFailure(const Triple& item, const std::string& cause) const;
  [[nodiscard]] std::string describeFailure(const Report& report, const Variant& variant) const;
  /// Ends the process if the item that failed called `exit` or `abort`.
  static void endProcessIfAsked(const Report& report, const Variant& variant);

private:
  void checkIds() const;

  Kernel& kernel_;
  const KernelDescriptor* translation_;
  const char* name_;
  Range range_;
  int passes_;
  Progress& progress_;
  std::uint64_t earlierCancellations_;
  FloatEnvironment floatEnvironment_ = FloatEnvironment::current();
};

} // namespace kiln::detail
