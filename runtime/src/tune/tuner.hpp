// Picks the program for each launch of a kernel whose items can be merged.
#pragma once

#include "plan/layout.hpp"
#include "tune/search.hpp"
#include "tune/size_class.hpp"

#include <map>

namespace kiln::detail {

/// What a launch tells the tuner.
struct LaunchSummary {
  Observation observation;
  Sides size{};
  std::size_t bytes = 0;
};
LaunchSummary summarise(const ClDevice& device, const Layout& layout, const Sides& size);

struct Choice {
  /// Null for the plain program, and then there is no grid.
  std::shared_ptr<BuiltKernel> built;
  std::optional<Grid> grid;
  std::array<int, 3> mergedItems{1, 1, 1};
  /// Whether its time is to be compared with others, so that it should be for a single pass.
  bool isTrial = false;

  Search* search = nullptr;
  std::optional<std::size_t> entrant;
};

/// There is one for each kernel, device and constant space. Any thread may call it.
class Tuner {
public:
  Tuner(const Context& context, const KernelDescriptor& kernel, ConstantSpace space);

  /// Null if this launch cannot be merged.
  static Tuner* find(const Context& context, const KernelDescriptor& kernel, const Variant& variant,
                     ConstantSpace space, const Sides& size);

  /// Builds a program that would suit a long launch like this one, whatever its size. After this,
  /// no launch waits for a merged program.
  void prepare(const LaunchSummary& launch);
  /// May build a program, but only a few times in all.
  Choice choose(const LaunchSummary& launch, Profile& profile);
  /// Says whether tuning goes on.
  bool record(const Choice& choice, double seconds, int passes);

private:
  /// A shape that is forced serves every size.
  using ClassKey = std::pair<SizeClass, std::optional<BlockShape>>;

  Search& searchFor(const LaunchSummary& launch, Profile& profile);
  [[nodiscard]] std::string recordKey(const ClassKey& key, const Facts& facts) const;
  [[nodiscard]] Workload workloadOf(const LaunchSummary& launch, const Facts& facts) const;
  const Search::Entrant& standIn(const Search& search, const LaunchSummary& launch);
  void releaseLosers();

  std::mutex mutex_;
  const ClDevice& device_;
  MergedBuilds builds_;
  std::map<ClassKey, std::deque<Search>> classes_;
  /// For a search whose own program is not built yet.
  std::map<const Search*, Search::Entrant> standIns_;
  /// What `prepare` built, for sizes that are still to come.
  MergedBuild* prepared_ = nullptr;
  int waitsLeft_;
};

} // namespace kiln::detail
