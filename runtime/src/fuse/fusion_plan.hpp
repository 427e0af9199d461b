// What a fused kernel may take for granted about the launches that it replaces.
#pragma once

#include "ir/kernel.hpp"

#include <span>

namespace kiln::detail::ir {

/// One launch of the sequence that is fused. That sequence is the *body*, and it may repeat.
struct Part {
  static constexpr std::int32_t notShared = -1;

  const Kernel* kernel;
  /// By parameter: which of the body's arrays it is given.
  std::vector<std::int32_t> arrays;
};

/// The scalar arguments of a body's launches, extended with their signs. A *column* is one
/// parameter of one part, counted through the body; a row is one iteration.
struct ArgumentTable {
  std::span<const std::int64_t> words;
  std::size_t columns;

  [[nodiscard]] std::size_t rows() const { return words.size() / columns; }
  [[nodiscard]] std::int64_t at(std::size_t row, std::size_t column) const {
    return words[row * columns + column];
  }
};

struct FusionPlan {
  /// From one iteration to the next.
  enum class Change : std::uint8_t { None, Linear, Any };

  struct Column {
    Type type;
    /// The first column that always has the same value. Sharing a parameter lets two parts' indices
    /// be seen to be equal.
    std::size_t sameAs;
    Change change = Change::None;
  };

  /// The narrowest plan, which `widenFor` then makes true.
  FusionPlan(std::span<const Part> body, std::size_t arrayCount, bool repeats);

  /// `abandoned` is by array, as `isDead` is.
  [[nodiscard]] bool holdsFor(const ArgumentTable& table, const std::vector<bool>& abandoned) const;
  void widenFor(const ArgumentTable& table, const std::vector<bool>& abandoned);

  bool isLoop;
  std::vector<Column> columns;
  /// Nothing reads the array after the last launch.
  std::vector<bool> isDead;
};

} // namespace kiln::detail::ir
