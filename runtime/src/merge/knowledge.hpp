// What is known about sums, and what is assumed about them.
//
// A sum of ids and arguments can be worked out before a block starts. If a test of such a sum comes
// out the same way for most blocks, as tests for an edge do, it is assumed, and joins the condition
// under which a block may run this code.
#pragma once

#include "merge/sum.hpp"

#include <array>
#include <bitset>
#include <initializer_list>
#include <map>
#include <memory>

namespace kiln::detail {

__extension__ using WideInt = __int128;

/// Both ends are included.
struct Bounds {
  WideInt least;
  WideInt most;

  static Bounds of(Scalar type);
  [[nodiscard]] bool isWithin(const Bounds& outer) const {
    return least >= outer.least && most <= outer.most;
  }
};

/// A value in the first and the last thread of some warps that are spread over the range.
inline constexpr std::size_t sampledWarps = 32;
using Samples = std::array<std::int64_t, 2 * sampledWarps>;

struct AtomInfo {
  Bounds bounds;
  std::int64_t alignment = 1; ///< A power of two that divides it.
  /// Not null if it can be worked out, with no fault, before the block starts.
  std::shared_ptr<const Samples> samples = nullptr;
  bool dependsOnId = false;
  int depth = 0; ///< Of the expression that would work it out.
};

class Knowledge {
public:
  static constexpr std::int64_t largestAlignment = std::int64_t{1} << 30;

  /// A test is assumed if it holds in `warpsNeeded` of the sampled warps.
  Knowledge(const Listing& listing, std::size_t warpsNeeded)
      : listing_(listing), warpsNeeded_(warpsNeeded) {}

  /// The information must hold for every item, whatever path it takes.
  void describe(Ref atom, AtomInfo info) { atoms_.insert_or_assign(atom, std::move(info)); }
  /// Of the sum as a true integer.
  [[nodiscard]] AtomInfo about(const Sum& sum) const;
  [[nodiscard]] Bounds boundsOf(const Sum& sum) const;
  [[nodiscard]] std::int64_t alignmentOf(const Terms& terms) const;

  /// Whether all of them are, or can be assumed to be. A test of arguments alone is assumed only if
  /// it `isExpected`, as the next launch could fail it in every block.
  bool areNegative(std::initializer_list<Sum> sums, bool isExpected);
  bool isWithin(const Sum& sum, const Bounds& bounds);

  /// Expressions that must all hold.
  [[nodiscard]] std::vector<std::string> assumptions() const;

private:
  using Warps = std::bitset<sampledWarps>;

  [[nodiscard]] AtomInfo infoOf(Ref atom) const;

  const Listing& listing_;
  std::size_t warpsNeeded_;
  std::unordered_map<Ref, AtomInfo> atoms_;
  /// Each sum of terms is assumed to be below its number.
  std::map<Terms, std::int64_t> limits_;
  Warps passingWarps_ = Warps().set();
};

} // namespace kiln::detail
