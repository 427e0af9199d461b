#pragma once

#include "fuse/fuse.hpp"
#include "queue/dispatch.hpp"
#include "queue/sequence.hpp"

namespace kiln::detail {

/// A sequence's launches as one kernel on one device. It has a descriptor of its own, so it is
/// merged and tuned like any other. It must last as long as the process.
class FusedProgram {
public:
  /// For runs like this one of the sequence.
  FusedProgram(Context& context, const Sequence& sequence, ir::FusionPlan plan);

  /// Any thread may call it, once. A failure leaves the program unusable.
  void build() noexcept;

  [[nodiscard]] const ir::FusionPlan& plan() const { return plan_; }
  [[nodiscard]] bool isReady() const { return isReady_; }

  /// The sequence's whole iterations, of which `last` is the last launch. Nothing if the device
  /// cannot run it. `table` must live until it has been sent.
  std::optional<Dispatch> dispatchFor(const Sequence& sequence, const Dispatch& last,
                                      DeviceMemory& table);

private:
  void describe();
  [[nodiscard]] QuickVector<Operand> operandsFor(const ir::ArgumentTable& arguments,
                                                 std::span<const Operand> arrays) const;
  [[nodiscard]] LaunchSummary summaryOf(std::span<const Operand> operands, const Sides& size) const;
  [[nodiscard]] Tuner* tunerFor(const Sides& size) const;
  DeviceMemory uploadTable(const ir::ArgumentTable& arguments) const;

  Context& context_;
  ir::FusionPlan plan_;
  std::vector<const FusibleKernel*> kernels_;
  std::vector<ir::Part> parts_;
  std::string name_;
  /// The run that asked for it, for which the merged program is built too.
  std::vector<std::int64_t> firstWords_;
  std::vector<Operand> firstArrays_;
  Sides firstSize_;

  std::optional<ir::FusedKernel> fused_;
  std::string text_;
  std::string source_;
  std::vector<Argument> arguments_;
  std::atomic<void*> builds_{nullptr};
  KernelDescriptor descriptor_{};
  BuiltKernel* plain_ = nullptr;
  std::atomic<bool> isReady_{false};
};

} // namespace kiln::detail
