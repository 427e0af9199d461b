// Which bytes each item of one launch accesses, as a function of its ids. With n = 100 and k = 7,
//
//   for (int j = 0; j < k; ++j) a[i * n + j] = 0;
//
// item i writes 4 bytes at 400 i + r, where r runs from 0 to 24 in steps of 4. Unlike the bounds
// analysis this ignores guards, so it is one pass over the index arithmetic, and cheap enough for
// every queued launch.
#pragma once

#include "ir/kernel.hpp"

#include <optional>
#include <span>

namespace kiln::detail::ir {

/// The size of a range in each dimension.
using Box = std::array<std::int64_t, 3>;

/// `first + strides * ids + r`, where the ids count from 0, and r is any multiple of `step` from 0
/// to `span`.
struct Spread {
  /// Every part of a spread lies within this, unless it is uniform.
  static constexpr std::int64_t farthest = std::int64_t{1} << 56;

  std::int64_t first = 0;
  /// 0 in a dimension of one item.
  Box strides{};
  std::int64_t step = 0;
  std::int64_t span = 0;

  [[nodiscard]] bool isUniform() const {
    return (span | strides[0] | strides[1] | strides[2]) == 0;
  }
  [[nodiscard]] bool isParallelTo(const Spread& other) const {
    return strides[0] == other.strides[0] && strides[1] == other.strides[1] &&
           strides[2] == other.strides[2];
  }
  /// The same values, with no record of which item has which.
  [[nodiscard]] Spread flattened(const Box& size) const;
  /// Covers both.
  [[nodiscard]] Spread joinedWith(const Spread& other, const Box& size) const;
};

struct AccessForm {
  std::int32_t parameter; ///< The array's.
  bool isWritten;
  std::int64_t width;
  Spread offsets = {};
};

class AccessAnalysis {
public:
  /// The kernel must be in predicated form, and outlive this. Accesses to the parameter `report`
  /// are left out.
  explicit AccessAnalysis(const Kernel& kernel, std::int32_t report = -1);

  /// Appends the same number of forms each time that it succeeds. `arguments` are by parameter,
  /// extended with their signs. For a kernel that stands in for others' items, they are those
  /// items' forms, and the result says whether it stands in for just `size`.
  bool evaluate(std::span<const std::int64_t> arguments, const Box& size,
                std::vector<AccessForm>& forms);
  /// The same for several launches at once, whose arguments are any of these values.
  void evaluate(std::span<const Spread> arguments, const Box& size, std::vector<AccessForm>& forms);
  /// The parameters that the forms depend on.
  [[nodiscard]] std::span<const std::size_t> inputs() const { return inputs_; }

private:
  struct Access {
    AccessForm form;
    Ref address;
    std::int64_t offset;
  };

  bool evaluateAfresh(const Box& size);
  [[nodiscard]] Spread valueOf(const Instruction& each, const Box& size) const;
  [[nodiscard]] Spread iterationOf(Ref loop, const Box& size) const;

  const Kernel& kernel_;
  bool standsIn_;
  std::vector<Access> accesses_;
  /// What the addresses depend on, in order.
  Refs slice_;
  std::vector<std::size_t> inputs_;
  /// By parameter; only the inputs are set.
  std::vector<Spread> arguments_;
  /// The loops that access memory in their last iteration, before they leave.
  Refs testedLate_;
  std::vector<Spread> values_;
  /// That of the launch whose values and forms these are.
  std::optional<Box> evaluatedSize_;
};

} // namespace kiln::detail::ir
