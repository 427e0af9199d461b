#pragma once

#include "merge/mergeable.hpp"

#include <deque>

namespace kiln::translator {

/// A `detail::ItemCode` that owns its text.
struct WrittenItemCode {
  std::string obstacle;
  std::string preamble;
  std::vector<detail::Step> steps;
  std::vector<detail::ItemArray> arrays;
  /// What the steps and arrays point to.
  std::unique_ptr<std::deque<std::string>> texts = std::make_unique<std::deque<std::string>>();
};

/// Gives the steps of the plain variant their OpenCL C, and numbers their arguments and arrays.
WrittenItemCode writeItemCode(const Mergeable& mergeable, const LoweredVariant& variant);

} // namespace kiln::translator
