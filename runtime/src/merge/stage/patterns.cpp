#include "merge/stage/patterns.hpp"

#include "ir/analysis/affine_analysis.hpp"

#include <algorithm>
#include <map>

namespace kiln::detail::ir {

namespace {

/// A bit for each axis, and one for anything else that varies.
using Axes = unsigned;
constexpr Axes iterations = 1U << iterationAxis;
constexpr Axes unknown = 1U << axisCount;

using Point = std::array<std::int64_t, axisCount>;

void addTests(const Kernel& kernel, Test test, std::vector<Test>& tests) {
  const Instruction& each = kernel[test.value];
  const auto add = [&](Ref part, bool isNegated) { addTests(kernel, {part, isNegated}, tests); };
  if (each.op == Op::Not) return add(each.operand(0), !test.isNegated);
  if (each.op == (test.isNegated ? Op::Or : Op::And)) {
    for (const Ref operand : each.operands) add(operand, test.isNegated);
  } else if (each.op == Op::Select && !test.isNegated && each.operand(2) == never) {
    add(each.operand(0), false);
    add(each.operand(1), false);
  } else if (each.op == Op::Select && test.isNegated && each.operand(1) == always) {
    add(each.operand(0), true);
    add(each.operand(2), true);
  } else if (each.op == Op::Loop && !test.isNegated) {
    add(each.operand(0), false);
  } else if (test != Test{always, false}) {
    tests.push_back(test);
  }
}

std::vector<Test> testsOf(const Kernel& kernel, Ref mask) {
  std::vector<Test> tests;
  addTests(kernel, {mask, false}, tests);
  return tests;
}

/// Works out an index for one item and iteration.
class Probe {
public:
  enum class Arguments : std::uint8_t { Typical, AsDeclared };

  Probe(const Kernel& kernel, Point point, Arguments arguments)
      : kernel_(kernel), point_(point), arguments_(arguments), builder_(kernel) {}

  const Affine& formOf(Ref value) {
    if (const auto known = forms_.find(value); known != forms_.end()) return known->second;
    Affine form = evaluate(kernel_[value]);
    return forms_[value] = std::move(form);
  }
  [[nodiscard]] std::int64_t alignmentOf(const Affine& form) const {
    return ranges_.alignmentOf(form);
  }

private:
  Affine evaluate(const Instruction& each) {
    const auto number = std::size_t(each.number);
    if (each.op == Op::Constant) return algebra_.constant(each.type, each.number);
    if (each.op == Op::GlobalId) return Affine::number(each.type, point_[number]);
    if (each.op == Op::Iteration) return Affine::number(each.type, point_[iterationAxis]);
    if (each.op == Op::Argument) {
      return arguments_ == Arguments::Typical
                 ? algebra_.constant(each.type, kernel_.parameters[number].typical)
                 : Affine::of(each.type, builder_.argument(std::int32_t(number)));
    }
    std::vector<Affine> operands;
    operands.reserve(each.operands.size());
    for (const Ref operand : each.operands) operands.push_back(formOf(operand));
    return algebra_.evaluate(each, operands, true);
  }

  const Kernel& kernel_;
  Point point_;
  Arguments arguments_;
  Builder builder_;
  Ranges ranges_{builder_.kernel()};
  Algebra algebra_{builder_, ranges_};
  std::map<Ref, Affine> forms_;
};

class PatternFinder {
public:
  explicit PatternFinder(const Kernel& kernel) : kernel_(kernel), analysis_(kernel) {
    for (const Instruction& each : kernel) axes_.push_back(findAxes(each));
  }

  std::vector<Pattern> find() && {
    for (Ref ref = 0; ref < kernel_.size(); ++ref) {
      if (kernel_[ref].isAccess() && canMove(ref)) classify(ref);
    }
    for (const auto& [kind, byOffset] : kinds_) splitIntoPatterns(kind, byOffset);
    return std::move(patterns_);
  }

private:
  /// What accesses must share to be in one pattern.
  struct Kind {
    std::int32_t array;
    Op op;
    std::int64_t size;
    Ref loop;
    bool isBeforeExit;
    std::vector<Test> tests;
    std::vector<std::pair<std::int64_t, Refs>> terms;

    friend auto operator<=>(const Kind&, const Kind&) = default;
  };
  using ByOffset = std::map<std::int64_t, Refs>;

  [[nodiscard]] Axes axesOf(Ref value) const { return axes_[std::size_t(value)]; }

  [[nodiscard]] Axes findAxes(const Instruction& each) const {
    if (each.operation().family == Family::Leaf) return 0;
    if (each.op == Op::GlobalId) return 1U << each.number;
    if (each.op == Op::Iteration) return kernel_[each.parent].parent == none ? iterations : unknown;
    const bool mayTrap =
        each.operation().effect == Effect::MayTrap && kernel_.constantAt(each.operand(1)) <= 0;
    if (!kernel_.isArithmetic(each) || mayTrap) return unknown;
    Axes axes = 0;
    for (const Ref operand : each.operands) axes |= axesOf(operand);
    return axes;
  }

  /// Whether the test is `id + constant < limit`, or is the same for all items.
  [[nodiscard]] bool favoursFirstItem(Test test) const {
    if (axesOf(test.value) == 0) return true;
    const Instruction& each = kernel_[test.value];
    if ((each.op != Op::SignedLess && each.op != Op::UnsignedLess) || test.isNegated ||
        axesOf(each.operand(1)) != 0)
      return false;
    const Polynomial sum = analysis_.polynomialOf(each.operand(0));
    if (!sum.isExact || sum.constant < 0 || sum.constant > INT32_MAX) return false;
    return std::ranges::all_of(sum.monomials, [&](const Monomial& term) {
      const Instruction& factor = kernel_[term.factors.front()];
      // An argument, such as the range's offset, may be negative.
      const bool isOffset =
          factor.op == Op::Argument && each.op == Op::SignedLess && factor.type == Type::I32;
      return term.scale == 1 && term.factors.size() == 1 && (factor.op == Op::GlobalId || isOffset);
    });
  }

  [[nodiscard]] bool isSharedLoop(Ref loop) const {
    const Ref count = kernel_[loop].operand(1);
    return kernel_[loop].parent == none && count != none && axesOf(count) == 0 &&
           std::ranges::all_of(testsToEnter(kernel_, loop),
                               [&](Test test) { return favoursFirstItem(test); });
  }

  /// Items do not race, so only the item's own accesses to the array can be in the way.
  [[nodiscard]] bool canMove(Ref access) const {
    const Instruction& each = kernel_[access];
    const Ref loop = kernel_[each.parent].parent;
    if (each.isAtomic() || kernel_.arrayOf(each).space != Space::Global) return false;
    if (loop != none) return !kernel_.arrayOf(each).isWritten && isSharedLoop(loop);
    for (Ref ref = 0; ref < kernel_.size(); ++ref) {
      const Instruction& other = kernel_[ref];
      if (other.array != each.array) continue;
      if (each.op == Op::Load ? ref < access && other.op != Op::Load
                              : other.isAtomic() || (ref > access && other.op == Op::Load))
        return false;
    }
    return true;
  }

  void classify(Ref access) {
    const Instruction& each = kernel_[access];
    const Axes axes = axesOf(each.operand(0));
    const Ref loop = kernel_[each.parent].parent;
    const Axes needed = loop != none           ? iterations
                        : each.op == Op::Store ? (1U << kernel_.sizes.size()) - 1
                                               : 1U;
    if ((axes & unknown) != 0 || (axes & needed) != needed) return;
    std::vector<Test> tests = testsOf(kernel_, kernel_[each.parent].operand(0));
    const bool isBeforeExit = std::erase_if(tests, [&](Test test) {
                                return kernel_[test.value].op == Op::ExitTest && !test.isNegated;
                              }) == 0;
    const auto isDecided = [&](Test test) {
      return (axesOf(test.value) & ~axes) == 0 || favoursFirstItem(test);
    };
    if (!std::ranges::all_of(tests, isDecided)) return;

    const Polynomial place = analysis_.polynomialOf(each.operand(0));
    Kind kind{each.array, each.op, sizeOf(each.type), loop, isBeforeExit, std::move(tests), {}};
    for (const auto& [scale, factors] : place.monomials) kind.terms.emplace_back(scale, factors);
    kinds_[std::move(kind)][wrappedSum(place.constant, each.number)].push_back(access);
  }

  void splitIntoPatterns(const Kind& kind, const ByOffset& byOffset) {
    for (auto next = byOffset.begin(); next != byOffset.end();) {
      Pattern pattern{kind.loop, kind.isBeforeExit, 1, {next->second}, kind.tests};
      std::int64_t end = wrappedSum(next++->first, kind.size);
      if (!measure(pattern)) continue;
      // More fields than the stride has room for are neighbours' elements, as in a stencil.
      const std::int64_t room = std::abs(pattern.strides[pattern.axes.front()]) / kind.size;
      for (; next != byOffset.end() && next->first == end && std::ssize(pattern.fields) < room;
           end = wrappedSum(end, kind.size))
        pattern.fields.push_back(next++->second);
      if (kind.op == Op::Load || hasEveryStore(pattern)) patterns_.push_back(std::move(pattern));
    }
  }

  /// Otherwise an item's stores to one place could change their order.
  [[nodiscard]] bool hasEveryStore(const Pattern& pattern) const {
    std::ptrdiff_t own = 0;
    for (const Refs& accesses : pattern.fields) own += std::ssize(accesses);
    return own == std::ranges::count_if(kernel_, [&](const Instruction& each) {
             return each.op == Op::Store && each.array == kernel_[pattern.first()].array;
           });
  }

  /// Says whether the place could be worked out.
  bool measure(Pattern& pattern) const {
    const Instruction& access = kernel_[pattern.first()];
    const auto placeAt = [&](Point point) {
      return Probe(kernel_, point, Probe::Arguments::Typical).formOf(access.operand(0));
    };
    const Affine origin = placeAt({});
    pattern.firstOffset = wrappedSum(origin.constant, access.number);
    for (std::size_t axis = 0; axis < axisCount; ++axis) {
      if ((axesOf(access.operand(0)) >> axis & 1) == 0) continue;
      Point point{};
      point[axis] = 1;
      const Affine step = placeAt(point) - origin;
      if (!step.isConstant()) return false;
      pattern.strides[axis] = std::clamp<std::int64_t>(step.constant, -INT32_MAX, INT32_MAX);
      pattern.axes.push_back(axis);
    }
    std::ranges::stable_sort(pattern.axes, {},
                             [&](std::size_t axis) { return std::abs(pattern.strides[axis]); });
    if (pattern.loop == none) return true;
    Probe probe(kernel_, {}, Probe::Arguments::AsDeclared);
    pattern.tripAlignment = probe.alignmentOf(probe.formOf(kernel_[pattern.loop].operand(1)) +
                                              (pattern.isBeforeExit ? 1 : 0));
    return true;
  }

  const Kernel& kernel_;
  AffineAnalysis analysis_;
  std::vector<Axes> axes_;
  std::map<Kind, ByOffset> kinds_;
  std::vector<Pattern> patterns_;
};

} // namespace

bool Pattern::has(std::size_t axis) const { return std::ranges::count(axes, axis) != 0; }

std::vector<Pattern> findPatterns(const Kernel& kernel) { return PatternFinder(kernel).find(); }

std::vector<Test> testsToEnter(const Kernel& kernel, Ref loop) { return testsOf(kernel, loop); }

} // namespace kiln::detail::ir
