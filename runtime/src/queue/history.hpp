// What has been learnt about the sequences of launches that a program makes. They form a trie: a
// node stands for the launches on the way to it, each known by its kernel and by which of the
// earlier ones' arrays it is given.
#pragma once

#include "fuse/fusion_plan.hpp"
#include "queue/fusible_kernel.hpp"
#include "tune/contest.hpp"

#include <list>
#include <memory>

namespace kiln::detail {

class FusedProgram;

/// Measures whether a sequence runs faster fused.
class FusionTrial {
public:
  struct Turn {
    bool isFused;
    bool isTimed;
  };

  [[nodiscard]] Turn next() const;
  /// After each turn. Says whether it ended the trial.
  bool record(Turn turn, double secondsPerLaunch);
  [[nodiscard]] bool isLost() const { return isOver_ && contest_.leader() == separate; }
  /// Of one launch that is not fused; 0 until it is known.
  [[nodiscard]] double separateSeconds() const { return separateSeconds_; }
  [[nodiscard]] double fusedSeconds() const { return fusedSeconds_; }

private:
  static constexpr std::size_t separate = 0;
  static constexpr std::size_t fused = 1;

  Contest contest_ = [] {
    Contest contest(separate);
    contest.challenge(fused);
    return contest;
  }();
  /// A driver may compile at a program's first launch, so that is not timed.
  bool hasRunFused_ = false;
  bool isOver_ = false;
  double separateSeconds_ = 0;
  double fusedSeconds_ = 0;
};

/// The ways to run one sequence as a whole.
struct Fusions {
  /// On a device. They last as long as the process.
  std::vector<FusedProgram*> programs;
  /// What would suit the runs that none of those did, and how much time it might have saved them.
  std::optional<ir::FusionPlan> wanted;
  double credit = 0;
  std::size_t recurrences = 0;

  FusionTrial trial;
  /// Launches are worth holding back for it.
  bool isUseful = false;
  bool wasLogged = false;
};

/// A step that the dependence test has to allow. One that it keeps refusing is tried ever less
/// often.
class Junction {
public:
  bool shouldTry();
  /// Says whether this is its first refusal.
  bool noteRefused();
  void noteAllowed() { refusals_ = 0; }

private:
  int refusals_ = 0;
  int skipsLeft_ = 0;
  bool wasEverRefused_ = false;
};

struct HistoryNode {
  /// Null for a root, which stands for a device and a class of sizes.
  FusibleKernel* kernel = nullptr;
  /// As in `ir::Part`.
  std::vector<std::int32_t> arrays = {};
  HistoryNode* parent = nullptr;
  std::list<HistoryNode> children = {};

  Junction entry = {};
  /// For all the launches of a loop whose body ends here.
  Junction repetition = {};
  Fusions once = {};
  Fusions looped = {};
  /// How many `Fusions` here or below are useful.
  int useful = 0;

  void setUseful(Fusions& own, bool isUseful);
};

} // namespace kiln::detail
