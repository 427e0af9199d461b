#include "ir/bounds/bounds.hpp"

#include "ir/bounds/evaluator.hpp"

#include <algorithm>
#include <utility>

namespace kiln::detail::ir {

namespace {

/// For one access. Beyond this it is evaluated again, with less precision.
constexpr int mostPaths = 256;

} // namespace

BoundsAnalysis::BoundsAnalysis(Kernel kernel, std::vector<ArrayRole> roles)
    : kernel_(std::move(kernel)), roles_(std::move(roles)) {
  const AffineAnalysis forms(kernel_);
  for (Ref ref = 0; ref < kernel_.size(); ++ref) {
    const Instruction& each = kernel_[ref];
    origins_.push_back(findOrigin(each));
    const bool isSum = each.operation().family == Family::Linear && each.op != Op::ZeroExtend;
    polynomials_.push_back(isSum ? std::optional(forms.polynomialOf(ref)) : std::nullopt);
    if (!each.isAccess()) continue;
    ArrayRole::Wanted& wanted = roles_[std::size_t(each.array)].wanted;
    if (wanted == ArrayRole::Wanted::UnlessIndexedByData &&
        originOf(each.operand(0)) == Origin::Data)
      wanted = ArrayRole::Wanted::No;
  }
  for (Ref ref = 0; ref < kernel_.size(); ++ref) {
    if (kernel_[ref].isAccess() && covers(kernel_[ref].array)) accesses_.push_back(ref);
  }
  Refs addresses;
  Refs varyingParts;
  for (const Ref access : accesses_) {
    addresses.push_back(kernel_[access].operand(0));
    const Polynomial* sum = polynomialOf(addresses.back());
    if (sum == nullptr) {
      varyingParts.push_back(addresses.back());
      continue;
    }
    for (const Monomial& each : sum->monomials) {
      if (!isOfArguments(each))
        varyingParts.insert(varyingParts.end(), each.factors.begin(), each.factors.end());
    }
  }
  isNeeded_ = findParametersOf(addresses);
  givesShape_ = findParametersOf(varyingParts);
}

bool BoundsAnalysis::isOfArguments(const Monomial& monomial) const {
  return std::ranges::all_of(monomial.factors, [&](Ref factor) {
    return kernel_[factor].op == Op::Argument && originOf(factor) == Origin::Launch;
  });
}

Origin BoundsAnalysis::findOrigin(const Instruction& each) const {
  Origin most = Origin::Launch;
  if (each.op == Op::Phi || isReal(each.type) || each.isAtomic() || each.op == Op::Shuffle)
    return Origin::Data;
  for (const Ref operand : each.operands) most = std::max(most, originOf(operand));
  switch (each.op) {
  case Op::GlobalId:
  case Op::LocalId:
  case Op::GroupId: return Origin::Position;
  case Op::Argument:
    return kernel_.parameters[std::size_t(each.number)].isVarying ? Origin::Position : most;
  case Op::Iteration: {
    const Ref count = each.operands.empty() ? kernel_[each.parent].operand(1) : each.operand(0);
    return count == none ? Origin::Data : std::max(originOf(count), Origin::Position);
  }
  case Op::Load:
    if (kernel_.arrayOf(each).space == Space::Table) return std::min(most, Origin::Position);
    return most == Origin::Launch && roleOf(each.array).isOnHost && !kernel_.arrayOf(each).isWritten
               ? most
               : Origin::Data;
  default: return most;
  }
}

std::vector<bool> BoundsAnalysis::findParametersOf(const Refs& values) const {
  std::vector<bool> found(kernel_.parameters.size());
  std::vector<bool> isRead(std::size_t(kernel_.size()));
  for (const Ref value : values) isRead[std::size_t(value)] = true;
  // What is computed from a real is not followed, nor is what a loop passes back to its start.
  for (Ref ref = kernel_.size(); ref-- > 0;) {
    const Instruction& each = kernel_[ref];
    if (!isRead[std::size_t(ref)] && !each.opensRegion()) continue;
    if (isReal(each.type)) continue;
    if (each.op == Op::Argument) found[std::size_t(each.number)] = true;
    for (const Ref operand : each.operands) isRead[std::size_t(operand)] = true;
  }
  return found;
}

bool BoundsAnalysis::haveOneShape(std::span<const Range> before,
                                  std::span<const Range> after) const {
  for (std::size_t index = 0; index < givesShape_.size(); ++index) {
    if (givesShape_[index] && before[index] != after[index]) return false;
  }
  return true;
}

std::optional<std::vector<std::int64_t>>
BoundsAnalysis::findShifts(std::span<const Range> before, std::span<const Range> after) const {
  const auto valueOf = [&](const Monomial& monomial, std::span<const Range> parameters) {
    std::int64_t product = monomial.scale;
    for (const Ref factor : monomial.factors)
      product = wrappedProduct(product, parameters[std::size_t(kernel_[factor].number)].least);
    return std::uint64_t(product);
  };
  constexpr std::int64_t unset = INT64_MIN;
  constexpr std::int64_t farthest = std::int64_t{1} << 40;
  std::vector<std::int64_t> shifts(roles_.size(), unset);
  for (const Ref access : accesses_) {
    std::uint64_t change = 0;
    if (const Polynomial* sum = polynomialOf(kernel_[access].operand(0))) {
      for (const Monomial& each : sum->monomials)
        change += isOfArguments(each) ? valueOf(each, after) - valueOf(each, before) : 0;
    }
    const auto shift = std::int64_t(change);
    const std::int64_t known = std::exchange(shifts[std::size_t(kernel_[access].array)], shift);
    if (shift < -farthest || shift > farthest || (known != unset && known != shift))
      return std::nullopt;
  }
  std::ranges::replace(shifts, unset, 0);
  return shifts;
}

const Polynomial* BoundsAnalysis::polynomialOf(Ref value) const {
  const std::optional<Polynomial>& known = polynomials_[std::size_t(value)];
  return known ? &*known : nullptr;
}

std::vector<Reach> BoundsAnalysis::evaluate(const Launch& launch) const {
  std::vector<Reach> reaches;
  reaches.reserve(accesses_.size());
  Evaluator evaluator(*this, launch);
  for (const Ref access : accesses_) {
    const std::size_t earlier = reaches.size();
    for (const Precision precision :
         {Precision::Full, Precision::WithoutDataTests, Precision::WithoutTests}) {
      reaches.resize(earlier);
      if (evaluator.addReaches(access, precision, mostPaths, reaches)) break;
    }
  }
  return reaches;
}

} // namespace kiln::detail::ir
