// A kernel's work at one size, in terms that do not depend on who runs it.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace kiln::bench {

struct Input {
  std::shared_ptr<const void> data;
  std::size_t bytes = 0;
};

struct Result {
  std::size_t bytes = 0;
  /// What every byte holds before a turn's first launch.
  std::byte start{};
  /// Whether these are the contents after so many launches.
  std::function<bool(std::span<const std::byte>, int launches)> isCorrect;
};

struct Problem {
  /// The items in each dimension.
  std::vector<int> range;
  /// Both are in the order of the body's parameters.
  std::vector<Input> inputs;
  std::vector<Result> results;
  /// The bytes read and written by a kernel that only streams through memory; otherwise 0.
  std::size_t streamedBytes = 0;
  /// The side of a square group, for a kernel that uses one; otherwise 0.
  int groupSide = 0;
};

template <class Body>
struct Posed {
  Body body;
  Problem problem;
};

/// `n` is the side of a square or cube, or else the number of items.
template <class Body>
Posed<Body> pose(int n);

} // namespace kiln::bench
