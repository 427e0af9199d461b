#include "merge/knowledge.hpp"

#include "support/text.hpp"

#include <algorithm>

namespace kiln::detail {

namespace {

/// Far beyond any 64-bit value, and small enough to add to others.
constexpr WideInt huge = WideInt{1} << 100;
constexpr int deepestAssumption = 5;

std::int64_t lowestBit(std::int64_t value) {
  value |= Knowledge::largestAlignment;
  return value & -value;
}

} // namespace

Bounds Bounds::of(Scalar type) {
  const WideInt half = WideInt{1} << (8 * sizeOf(type) - 1);
  return {-half, half - 1};
}

AtomInfo Knowledge::infoOf(Ref atom) const {
  const auto found = atoms_.find(atom);
  return found != atoms_.end() ? found->second : AtomInfo{Bounds::of(listing_[atom].type)};
}

Bounds Knowledge::boundsOf(const Sum& sum) const {
  Bounds total{sum.constant, sum.constant};
  for (const Term& term : sum.terms) {
    const Bounds atom = infoOf(term.atom).bounds;
    const auto [least, most] = std::minmax({atom.least * term.factor, atom.most * term.factor});
    if (least < -huge || most > huge) return {-huge, huge};
    total = {total.least + least, total.most + most};
  }
  return total;
}

std::int64_t Knowledge::alignmentOf(const Terms& terms) const {
  std::int64_t bits = 0;
  for (const Term& term : terms) bits |= wrappedProduct(term.factor, infoOf(term.atom).alignment);
  return lowestBit(bits);
}

AtomInfo Knowledge::about(const Sum& sum) const {
  AtomInfo info{boundsOf(sum), lowestBit(alignmentOf(sum.terms) | sum.constant)};
  Samples samples;
  samples.fill(sum.constant);
  for (const Term& term : sum.terms) {
    const AtomInfo atom = infoOf(term.atom);
    if (!atom.samples) return info;
    info.dependsOnId |= atom.dependsOnId;
    info.depth = std::max(info.depth, atom.depth);
    for (std::size_t index = 0; index < samples.size(); ++index)
      samples[index] =
          wrappedSum(samples[index], wrappedProduct((*atom.samples)[index], term.factor));
  }
  info.samples = std::make_shared<Samples>(samples);
  return info;
}

bool Knowledge::areNegative(std::initializer_list<Sum> sums, bool isExpected) {
  std::vector<std::pair<Terms, std::int64_t>> needed;
  Warps passing = Warps().set();
  for (const Sum& sum : sums) {
    const Bounds bounds = boundsOf(sum);
    // Beyond this, working out the sum may have wrapped round.
    if (!bounds.isWithin(Bounds::of(Scalar::Long))) return false;
    if (bounds.most < 0) continue;
    if (bounds.least >= 0 || warpsNeeded_ > sampledWarps) return false;

    Sum early;
    Sum late{Scalar::Long, true, sum.constant};
    for (const Term& term : sum.terms)
      (infoOf(term.atom).samples ? early : late).terms.push_back(term);
    if (early.isConstant()) return false;
    const WideInt limit = -boundsOf(late).most;
    const AtomInfo info = about(early);
    if (!info.bounds.isWithin(Bounds::of(Scalar::Long)) || limit <= info.bounds.least ||
        info.depth > deepestAssumption || !(info.dependsOnId || isExpected))
      return false;
    for (std::size_t index = 0; index < info.samples->size(); ++index) {
      if ((*info.samples)[index] >= limit) passing.reset(index / 2);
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

bool Knowledge::isWithin(const Sum& sum, const Bounds& bounds) {
  const Bounds known = boundsOf(sum);
  if (known.isWithin(bounds)) return true;
  // So that nothing below wraps round.
  constexpr WideInt reach = WideInt{3} << 61;
  constexpr WideInt furthestEnd = WideInt{1} << 60;
  if (!known.isWithin({-reach, reach})) return false;
  const auto least = std::int64_t(std::max(bounds.least, -furthestEnd));
  const auto most = std::int64_t(std::min(bounds.most, furthestEnd));
  return areNegative({sum * -1 + (least - 1), sum + (-most - 1)}, true);
}

std::vector<std::string> Knowledge::assumptions() const {
  std::vector<std::string> tests;
  for (const auto& [terms, limit] : limits_) {
    std::string sum;
    for (const Term& term : terms) {
      sum += concat(sum.empty() ? "" : " + ", "(ulong)", listing_.expand(term.atom), " * ",
                    std::uint64_t(term.factor), "UL");
    }
    tests.push_back(concat("(long)(", sum, ") < ", limit, "L"));
  }
  return tests;
}

} // namespace kiln::detail
