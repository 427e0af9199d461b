#pragma once

#include "tune/candidates.hpp"
#include "tune/contest.hpp"
#include "tune/merged_builds.hpp"

#include <future>

namespace kiln::detail {

/// The choice between candidates for launches of about one size, for which some facts hold.
class Search {
public:
  struct Entrant {
    Candidate candidate;
    /// Null for the plain program.
    MergedBuild* build;
  };

  /// Ranking the candidates takes milliseconds, which a short launch would not repay.
  enum class Ranking : std::uint8_t { Now, OnceEarned };

  /// Starts from an earlier process's winner, or else from the model's guess, or until there is one
  /// from the plain program. `recordKey` is empty if nothing is to be measured.
  /// `expectedSeconds` is the model's time for the plain program.
  Search(MergedBuilds& builds, const Workload& workload, std::string recordKey, Ranking ranking,
         double expectedSeconds);
  /// Has only this candidate.
  Search(MergedBuilds& builds, const Workload& workload, const Candidate& forced);

  [[nodiscard]] const Facts& facts() const { return facts_; }
  [[nodiscard]] const Entrant& leader() const { return entrants_[contest_.leader()]; }
  [[nodiscard]] std::size_t launches() const { return launches_; }
  [[nodiscard]] bool isTuning() const;
  [[nodiscard]] bool isDone() const { return phase_ == Phase::Done; }
  [[nodiscard]] bool isRanked() const { return isRanked_; }
  /// Whether this program has won, or still could.
  [[nodiscard]] bool needs(const MergedBuild& build) const;
  [[nodiscard]] bool isInTrial() const { return contest_.hasChallenger(); }
  /// Whether the next launch is worth a wait, to be timed. Outside trials, ever fewer are.
  [[nodiscard]] bool wantsTime() const {
    return isInTrial() || (phase_ == Phase::Watching && launches_ >= 2 * launchesWhenTimed_);
  }

  /// The number of the entrant for the next launch. Only the leader's program may be unbuilt.
  std::size_t next();
  const Entrant& operator[](std::size_t entrant) const { return entrants_[entrant]; }
  /// `entrant` is empty if the launch had to make do with another program.
  void record(std::optional<std::size_t> entrant, double seconds, int passes);

private:
  enum class Phase : std::uint8_t { Watching, Shapes, Details, Groups, Done };

  [[nodiscard]] Workload workload() const;
  [[nodiscard]] bool isLongEnoughToTune() const;
  void enter(const Candidate& candidate);
  void startFrom(const std::vector<Candidate>& ranked);
  /// Takes the next step for which a kernel must first have run for a while.
  void spendEarnings();
  void advance();
  void startPhase(Phase phase, const std::vector<Candidate>& newcomers);
  void finish();

  MergedBuilds& builds_;
  const ClDevice& device_;
  Facts facts_;
  Sides size_;
  std::size_t bytes_;
  std::string recordKey_;
  double expectedSeconds_ = 0;

  bool isRanked_ = true;
  /// Valid while another thread is working it out.
  std::future<std::vector<Candidate>> ranking_;
  std::vector<Entrant> entrants_;
  /// Those that have not had their turn.
  std::vector<std::size_t> waiting_;
  Contest contest_{0};
  Phase phase_ = Phase::Done;
  std::size_t launches_ = 0;
  std::size_t launchesWhenTimed_ = 0;
  double totalSeconds_ = 0;
  double latestSeconds_ = 1;
  /// What each launch earns towards builds.
  double earnings_ = 0;
};

} // namespace kiln::detail
