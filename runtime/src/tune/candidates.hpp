// The ways in which a launch could run, and a guess at the time of each.
#pragma once

#include "merge/merged_program.hpp"
#include "tune/workload.hpp"

#include <optional>
#include <vector>

namespace kiln::detail {

struct Candidate {
  /// Empty for the plain program, whose group is chosen as for any kernel.
  std::optional<BlockShape> shape;
  /// Threads in a group.
  Sides group{1, 1, 1};
  /// For a shape that accumulates: groups for each compute unit.
  std::size_t groupsPerUnit = 0;

  [[nodiscard]] std::string text() const;
  static std::optional<Candidate> parse(const std::string& text);
  friend bool operator==(const Candidate&, const Candidate&) = default;
};

/// One that was read from its text, made ready for this launch; or nothing if it does not suit.
std::optional<Candidate> fitCandidate(const Workload& workload, Candidate candidate);

struct Estimate {
  /// With the group and the registers that are likely to suit it.
  Candidate candidate;
  /// Infinite for a shape that is too large.
  double seconds;
};
Estimate estimate(const Workload& workload, BlockShape shape);

/// Those that are worth trying, likeliest first. For a short launch there is only the plain one.
std::vector<Candidate> rankCandidates(const Workload& workload);
/// The same block, with its loops and edges treated in other ways.
std::vector<Candidate> otherDetails(const Workload& workload, const Candidate& candidate);
/// The same program in other groups.
std::vector<Candidate> otherGroups(const Workload& workload, const Candidate& candidate);

/// `limit` is the built kernel's largest group.
Grid mergedGrid(const Workload& workload, const Candidate& candidate, std::size_t limit);

} // namespace kiln::detail
