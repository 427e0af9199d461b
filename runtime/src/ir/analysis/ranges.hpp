// What is known about affine forms, and what is speculated about them.
//
// A form that has only ids and arguments in it can be worked out before a thread starts. Take the
// test `x - 1 < 0`, which clamps a stencil at its edge: it is false in nearly all of a sample of
// threads. So it is taken to be false, and `-x < 0` joins the assumptions that a thread must meet
// to run this code.
#pragma once

#include "ir/analysis/affine.hpp"

#include <bitset>
#include <initializer_list>
#include <map>
#include <unordered_map>

namespace kiln::detail::ir {

__extension__ using WideInt = __int128;

/// Of a form as a true integer, which may lie beyond any type. Both ends are included.
struct Bounds {
  WideInt least;
  WideInt most;

  static Bounds of(Type type) { return {Range::of(type).least, Range::of(type).most}; }
  [[nodiscard]] bool isWithin(const Bounds& outer) const {
    return least >= outer.least && most <= outer.most;
  }
};

inline constexpr std::size_t sampledWarps = 32;

/// Of a value that can be worked out, with no fault, before the thread starts.
struct Samples {
  /// In the first and the last thread of some warps that are spread over the range.
  std::array<std::int64_t, 2 * sampledWarps> values{};
  bool dependsOnId = false;
  int depth = 0; ///< Of the expression that would work it out.
};

class Ranges {
public:
  static constexpr std::int64_t largestAlignment = std::int64_t{1} << 30;

  /// A test is assumed if it holds in `warpsNeeded` of the sampled warps: by default, never.
  explicit Ranges(const Kernel& kernel, std::size_t warpsNeeded = sampledWarps + 1)
      : kernel_(kernel), warpsNeeded_(warpsNeeded) {}

  [[nodiscard]] Bounds boundsOf(const Affine& form) const;
  /// A power of two that divides it.
  [[nodiscard]] std::int64_t alignmentOf(const Terms& terms) const;
  [[nodiscard]] std::int64_t alignmentOf(const Affine& form) const;

  void setSamples(Ref atom, const Samples& samples) { samples_.insert_or_assign(atom, samples); }
  [[nodiscard]] bool hasSamples(const Affine& form) const;
  [[nodiscard]] std::optional<Samples> samplesOf(const Affine& form) const;

  /// Whether all of them are, or can be assumed to be. A test of arguments alone is assumed only if
  /// it `isStable`, as the next launch could fail it in every thread.
  bool areNegative(std::initializer_list<Affine> forms, bool isStable);
  bool isWithin(const Affine& form, const Bounds& bounds);

  /// Each sum of terms has been assumed to be below its number.
  [[nodiscard]] const std::map<Terms, std::int64_t>& assumptions() const { return limits_; }

private:
  using Warps = std::bitset<sampledWarps>;

  const Kernel& kernel_;
  std::size_t warpsNeeded_;
  std::unordered_map<Ref, Samples> samples_;
  std::map<Terms, std::int64_t> limits_;
  Warps passingWarps_ = Warps().set();
};

} // namespace kiln::detail::ir
