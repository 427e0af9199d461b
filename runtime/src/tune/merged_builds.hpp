// The merged programs of one kernel on one device.
#pragma once

#include "merge/merged_program.hpp"
#include "opencl/grid.hpp"
#include "opencl/program.hpp"
#include "tune/kernel_copy.hpp"

#include <atomic>
#include <deque>
#include <mutex>

namespace kiln::detail {

struct MergedBuild {
  enum class State : std::uint8_t { Unbuilt, Queued, Ready, Failed };

  MergedBuild(const BlockShape& shape, Facts facts, std::size_t groupSize)
      : shape(shape), facts(std::move(facts)), groupSize(groupSize) {}

  const BlockShape shape;
  const Facts facts;
  /// As in `BuildChoice`.
  const std::size_t groupSize;
  std::atomic<State> state{State::Unbuilt};
  /// Set before `state` is `Ready`. A launch that is using it shares it.
  std::shared_ptr<BuiltKernel> built;
  std::mutex building;
};

/// It must last as long as the process. Only one thread at a time may call it.
class MergedBuilds {
public:
  MergedBuilds(const Context& context, const KernelDescriptor& kernel, ConstantSpace space)
      : context_(context), identity_(identityOf(kernel)), kernel_(kernel), space_(space) {}

  [[nodiscard]] const KernelDescriptor& kernel() const { return kernel_.descriptor(); }
  [[nodiscard]] const ir::Kernel& code() const { return kernel_.code(); }
  std::deque<MergedBuild>& all() { return builds_; }

  /// Adds it, unbuilt, if it is new.
  MergedBuild& find(const BlockShape& shape, const Facts& facts, const Sides& group);
  /// Whether an earlier process built it, so that it is likely to load quickly.
  [[nodiscard]] bool isCached(const MergedBuild& build) const;
  [[nodiscard]] bool hasPlain() const { return isBuilt(context_, identity_); }
  /// These do nothing to a program that has been built, or has failed.
  void buildNow(MergedBuild& build, std::chrono::nanoseconds& time) const;
  void buildLater(MergedBuild& build);
  /// NVIDIA's driver takes no launch during a third of each build. So on a GPU a kernel pays for
  /// its candidates with the time that it runs, and this builds one only if it can afford it.
  void buildLaterIfEarned(MergedBuild& build);
  void earn(double seconds) { earned_ += seconds; }
  /// Frees a program that is ready, and says whether it was. It can be built again.
  static bool release(MergedBuild& build);

private:
  [[nodiscard]] std::string cacheKey(const MergedBuild& build) const;
  [[nodiscard]] std::unique_ptr<BuiltKernel> buildFrom(const std::string& source,
                                                       const MergedBuild& build) const;

  const Context& context_;
  const void* identity_;
  KernelCopy kernel_;
  ConstantSpace space_;
  std::deque<MergedBuild> builds_;
  double earned_ = 0;
  /// On background builds. One that is under way counts as long as the last.
  std::atomic<double> spent_{0};
  std::atomic<double> lastBuildSeconds_{0.1};
};

} // namespace kiln::detail
