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
  /// Zeros unless the kernel uses groups.
  Sides group{};

  void setGroup(const Sides& sides);
};
LaunchSummary summarise(const ClDevice& device, const Layout& layout, const Sides& size);
/// An array's part of an `Observation`.
std::int64_t observe(const ClDevice& device, const Block& block);

struct Choice {
  /// The tuner leaves both empty for the plain program.
  std::shared_ptr<BuiltKernel> built;
  std::optional<Grid> grid;
  std::array<int, 3> mergedItems{1, 1, 1};
  bool isStaged = false;
  /// Whether its time is to be compared with others, so that it should be for a single pass.
  bool isTrial = false;
  /// Whether a queued launch should be waited for, to be timed.
  bool wantsTime = false;
  bool isTuning = false;

  Search* search = nullptr;
  std::optional<std::size_t> entrant;

  /// That program lasts as long as the process.
  void usePlain(BuiltKernel& plain, const Grid& plainGrid) {
    built = {std::shared_ptr<void>(), &plain};
    grid = plainGrid;
  }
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
  /// Builds the program that launches like this one will start with. It is for another thread.
  void buildLeader(const LaunchSummary& launch);
  /// Waits for a program only if that is likely to pay, and only a few times in all.
  Choice choose(const LaunchSummary& launch, int passes, Profile& profile);
  /// Says whether tuning goes on.
  bool record(const Choice& choice, double seconds, int passes);

private:
  /// A shape that is forced serves every size. The last part is the launch's group.
  using ClassKey = std::tuple<SizeClass, std::optional<BlockShape>, Sides>;

  Search* findSearch(const LaunchSummary& launch);
  Search& startSearch(const LaunchSummary& launch, int passes);
  void provideLeader(const Search& search, const LaunchSummary& launch, int passes,
                     Profile& profile);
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
