#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace kiln::detail {

/// Finds the fastest of some numbered entrants from the times of real launches. One challenger at a
/// time takes turns with the leader, so that work which drifts from launch to launch misleads less.
class Contest {
public:
  explicit Contest(std::size_t leader) : leader_(leader) {}

  [[nodiscard]] std::size_t leader() const { return leader_; }
  [[nodiscard]] bool hasChallenger() const { return challenger_.has_value(); }
  void challenge(std::size_t entrant);

  /// Whose turn it is.
  [[nodiscard]] std::size_t next() const;

  struct Verdict {
    std::size_t challenger;
    double challengerSeconds;
    double leaderSeconds; ///< Of the one that led until now.
  };
  /// Gives a verdict if this settles the challenge.
  std::optional<Verdict> record(std::size_t entrant, double seconds);

private:
  std::size_t leader_;
  std::optional<std::size_t> challenger_;
  std::vector<double> leaderTimes_;
  std::vector<double> challengerTimes_;
};

} // namespace kiln::detail
