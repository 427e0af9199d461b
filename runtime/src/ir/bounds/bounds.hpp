// Which bytes of its arrays a launch may access, worked out from the kernel's own indices. For
//
//   if (i > 0) out[i] = in[min(i + 1, n - 1)];       with n = 100, over 100 items
//
// the load has two paths. One has i in 1..98 and reads bytes 8 to 400; the other has i = 99. Each
// address is an affine form of ids and iterations, and each test on the way narrows those.
#pragma once

#include "ir/analysis/affine_analysis.hpp"
#include "ir/bounds/path.hpp"

#include <functional>

namespace kiln::detail::ir {

/// How the analysis may treat one of the kernel's arrays.
struct ArrayRole {
  enum class Wanted : std::uint8_t { No, UnlessIndexedByData, Yes };

  Wanted wanted = Wanted::No;
  /// `Launch::load` can read it.
  bool isOnHost = false;
  /// For the rows of a table of pointers: the table. Offsets then count from a row's own pointer.
  std::int32_t table = -1;
};

/// What a value depends on, from least to most.
enum class Origin : std::uint8_t { Launch, Position, Data };

/// What tells one run of an access from another: an id, or the iteration of a loop round it.
struct Axis {
  enum class Kind : std::uint8_t { None, Id, Loop };

  Kind kind = Kind::None;
  std::int32_t index = 0; ///< A dimension, or the loop.

  friend bool operator==(const Axis&, const Axis&) = default;
};

/// The offsets that are `origin`, plus a multiple of each step.
struct Lattice {
  struct Step {
    std::int64_t stride;
    /// Of the multiples. Both ends are included.
    std::int64_t least;
    std::int64_t most;
    /// Set if the multiple is just the place along that.
    Axis axis;
  };

  std::int64_t origin;
  std::vector<Step> steps;
};

/// An access, for the items and iterations on one path.
struct Reach {
  /// The access recurs `count` times, `stride` bytes apart.
  struct Repeat {
    std::int64_t stride;
    std::int64_t count;

    friend auto operator<=>(const Repeat&, const Repeat&) = default;
  };

  Ref access;
  Span offsets; ///< Of its first byte.
  /// If so, it is made at just the offsets that `repeats` lead to from the least. Shortest first.
  bool isExact;
  std::vector<Repeat> repeats;
  /// It holds all the offsets, and perhaps more. There is none where a sum may wrap round.
  std::optional<Lattice> lattice = {};
};

class BoundsAnalysis {
public:
  struct Launch {
    /// By parameter. Only those that the analysis `needs` are read.
    std::span<const Range> parameters;
    std::array<std::int64_t, 3> size;
    /// Zeros if the range leaves it open.
    std::array<std::int64_t, 3> group;
    /// Reads the host's memory, or gives nothing where there is none. If this is empty, such values
    /// are unknown, but do not count as data.
    std::function<std::optional<std::int64_t>(const Instruction& load, std::int64_t offset)> load;
    bool wantsLattices = false;
  };

  /// The kernel must be in predicated form.
  BoundsAnalysis(Kernel kernel, std::vector<ArrayRole> roles);

  /// What the wanted arrays' accesses reach: all of it, and perhaps more.
  [[nodiscard]] std::vector<Reach> evaluate(const Launch& launch) const;

  /// Whether two sets of parameters differ only in what is added to addresses, as for two rows of a
  /// matrix.
  [[nodiscard]] bool haveOneShape(std::span<const Range> before,
                                  std::span<const Range> after) const;
  /// For two that do: by array, how far its reaches move. Nothing if they move apart.
  [[nodiscard]] std::optional<std::vector<std::int64_t>>
  findShifts(std::span<const Range> before, std::span<const Range> after) const;

  [[nodiscard]] const Kernel& kernel() const { return kernel_; }
  [[nodiscard]] const ArrayRole& roleOf(std::int32_t array) const {
    return roles_[std::size_t(array)];
  }
  /// Whether `evaluate` covers the array.
  [[nodiscard]] bool covers(std::int32_t array) const {
    return roleOf(array).wanted != ArrayRole::Wanted::No;
  }
  [[nodiscard]] bool needs(std::size_t parameter) const { return isNeeded_[parameter]; }
  [[nodiscard]] Origin originOf(Ref value) const { return origins_[std::size_t(value)]; }
  /// Null unless the value is a sum of products of others.
  [[nodiscard]] const Polynomial* polynomialOf(Ref value) const;

private:
  [[nodiscard]] Origin findOrigin(const Instruction& each) const;
  [[nodiscard]] bool isOfArguments(const Monomial& monomial) const;
  /// By parameter: whether these values, or the tests and loops, depend on it.
  [[nodiscard]] std::vector<bool> findParametersOf(const Refs& values) const;

  Kernel kernel_;
  std::vector<ArrayRole> roles_;
  std::vector<Origin> origins_;
  std::vector<std::optional<Polynomial>> polynomials_;
  std::vector<bool> isNeeded_;
  /// By parameter: whether it does more than add to addresses.
  std::vector<bool> givesShape_;
  Refs accesses_;
};

} // namespace kiln::detail::ir
