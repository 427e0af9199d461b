#include "ir/bounds/bounds.hpp"

#include "ir/analysis/dependence.hpp"
#include "ir/bounds/evaluator.hpp"

#include <algorithm>

namespace kiln::detail::ir {

namespace {

/// For one access. Beyond this it is evaluated again, with less precision.
constexpr int mostPaths = 256;

} // namespace

BoundsAnalysis::BoundsAnalysis(Kernel kernel, std::vector<ArrayRole> roles)
    : kernel_(std::move(kernel)), roles_(std::move(roles)), isNeeded_(kernel_.parameters.size()) {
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
  findNeeds();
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

void BoundsAnalysis::findNeeds() {
  std::vector<bool> isRead(std::size_t(kernel_.size()));
  for (const Ref access : accesses_) isRead[std::size_t(kernel_[access].operand(0))] = true;
  // What is computed from a real is not followed, nor is what a loop passes back to its start.
  for (Ref ref = kernel_.size(); ref-- > 0;) {
    const Instruction& each = kernel_[ref];
    if (!isRead[std::size_t(ref)] && !each.opensRegion()) continue;
    if (isReal(each.type)) continue;
    if (each.op == Op::Argument) isNeeded_[std::size_t(each.number)] = true;
    for (const Ref operand : each.operands) isRead[std::size_t(operand)] = true;
  }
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
