#include "ir/analysis/ranges.hpp"

#include <algorithm>

namespace kiln::detail::ir {

namespace {

/// Far beyond any 64-bit value, and small enough to add to others.
constexpr WideInt huge = WideInt{1} << 100;
constexpr int deepestAssumption = 5;

std::int64_t lowestBit(std::int64_t value) {
  value |= Ranges::largestAlignment;
  return value & -value;
}

} // namespace

Bounds Ranges::boundsOf(const Affine& form) const {
  Bounds total{form.constant, form.constant};
  for (const Term& term : form.terms) {
    const Range atom = kernel_.rangeOf(term.atom);
    const auto [least, most] =
        std::minmax({WideInt{atom.least} * term.factor, WideInt{atom.most} * term.factor});
    if (least < -huge || most > huge) return {-huge, huge};
    total = {total.least + least, total.most + most};
  }
  return total;
}

std::int64_t Ranges::alignmentOf(const Terms& terms) const {
  std::int64_t bits = 0;
  for (const Term& term : terms)
    bits |= wrappedProduct(term.factor, kernel_.rangeOf(term.atom).alignment);
  return lowestBit(bits);
}

std::int64_t Ranges::alignmentOf(const Affine& form) const {
  return lowestBit(alignmentOf(form.terms) | form.constant);
}

bool Ranges::hasSamples(const Affine& form) const {
  return std::ranges::all_of(form.terms,
                             [&](const Term& term) { return samples_.contains(term.atom); });
}

std::optional<Samples> Ranges::samplesOf(const Affine& form) const {
  if (!hasSamples(form)) return std::nullopt;
  Samples total;
  total.values.fill(form.constant);
  for (const Term& term : form.terms) {
    const Samples& atom = samples_.at(term.atom);
    total.dependsOnId |= atom.dependsOnId;
    total.depth = std::max(total.depth, atom.depth);
    std::ranges::transform(total.values, atom.values, total.values.begin(),
                           [&](std::int64_t sum, std::int64_t value) {
                             return wrappedSum(sum, wrappedProduct(value, term.factor));
                           });
  }
  return total;
}

bool Ranges::areNegative(std::initializer_list<Affine> forms, bool isStable) {
  std::vector<std::pair<Terms, std::int64_t>> needed;
  Warps passing = Warps().set();
  for (const Affine& form : forms) {
    const Bounds bounds = boundsOf(form);
    // Beyond this, working out the sum may have wrapped round.
    if (!bounds.isWithin(Bounds::of(Type::I64))) return false;
    if (bounds.most < 0) continue;
    if (bounds.least >= 0 || warpsNeeded_ > sampledWarps) return false;

    // What is known before the thread starts must outweigh the worst case of the rest.
    Affine early;
    Affine late{Type::I64, true, form.constant};
    for (const Term& term : form.terms)
      (samples_.contains(term.atom) ? early : late).terms.push_back(term);
    const WideInt limit = -boundsOf(late).most;
    const Bounds reach = boundsOf(early);
    const std::optional<Samples> samples = samplesOf(early);
    if (early.isConstant() || !samples || !reach.isWithin(Bounds::of(Type::I64)) ||
        limit <= reach.least || samples->depth > deepestAssumption ||
        !(samples->dependsOnId || isStable))
      return false;
    for (std::size_t index = 0; index < samples->values.size(); ++index) {
      if (samples->values[index] >= limit) passing.reset(index / 2);
    }
    needed.emplace_back(std::move(early.terms), std::int64_t(limit));
  }
  if (needed.empty()) return true;
  if (passing.count() < warpsNeeded_ || (passing & passingWarps_).count() < sampledWarps / 2)
    return false;
  passingWarps_ &= passing;
  for (auto& [terms, limit] : needed) {
    std::int64_t& known = limits_.try_emplace(std::move(terms), limit).first->second;
    known = std::min(known, limit);
  }
  return true;
}

bool Ranges::isWithin(const Affine& form, const Bounds& bounds) {
  const Bounds known = boundsOf(form);
  if (known.isWithin(bounds)) return true;
  // So that nothing below wraps round.
  constexpr WideInt reach = WideInt{3} << 61;
  constexpr WideInt furthestEnd = WideInt{1} << 60;
  if (!known.isWithin({-reach, reach})) return false;
  const auto least = std::int64_t(std::max(bounds.least, -furthestEnd));
  const auto most = std::int64_t(std::min(bounds.most, furthestEnd));
  return areNegative({form * -1 + (least - 1), form + (-most - 1)}, true);
}

} // namespace kiln::detail::ir
