// Finds the loops, regions and calls of a unit that OFFLOAD is about, and writes each one's edits.
#pragma once

#include "model/diagnostics.hpp"
#include "offload/source.hpp"

namespace kiln::translator::offload {

/// The lines of one file.
struct Lines {
  Location first;
  unsigned last;

  [[nodiscard]] bool contain(const Location& place) const;
};

/// A place that gets a remark.
struct Mark {
  Location location;
  /// Its kernels' lambdas start in this column of that line, where no other mark's do.
  unsigned anchor = 0;
  std::string whyNot = {};
};

/// What is offloaded or stays as a whole.
struct Candidate {
  std::vector<Mark> marks;
  /// Its text, and for a call that of the functions that it is given.
  std::vector<Lines> lines = {};
  /// The name of the outermost function round it, whose lambdas get other numbers in their symbols.
  Location function = {};
  bool isCall = false;

  TokenRange tokens = {};
  /// For a call this replaces `tokens`. Otherwise it goes before `pragma`, and a brace after them.
  std::string text = {};
  clang::SourceLocation pragma = {};
  std::string definition = {}; ///< For the end of the unit.

  [[nodiscard]] bool stays() const { return !marks.front().whyNot.empty(); }
  /// `culprit` is one of `marks`, or null for all.
  void keep(const std::string& whyNot, const Mark* culprit = nullptr);
};

/// In the order of the source, with the calls last.
std::vector<Candidate> findCandidates(const Source& source);

} // namespace kiln::translator::offload
