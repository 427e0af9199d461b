#include "ir/analysis/affine.hpp"

#include <algorithm>

namespace kiln::detail::ir {

namespace {

void dropZeros(Terms& terms) {
  std::erase_if(terms, [](const Term& term) { return term.factor == 0; });
}

} // namespace

Affine Affine::number(Type type, std::int64_t value) {
  const std::int64_t spareBits = 64 - 8 * sizeOf(type);
  return {type, true, std::int64_t(std::uint64_t(value) << spareBits) >> spareBits};
}

Affine operator+(Affine left, const Affine& right) {
  for (const Term& term : right.terms) {
    const auto place = std::ranges::lower_bound(left.terms, term.atom, {}, &Term::atom);
    if (place != left.terms.end() && place->atom == term.atom) {
      place->factor = wrappedSum(place->factor, term.factor);
    } else {
      left.terms.insert(place, term);
    }
  }
  dropZeros(left.terms);
  return std::move(left) + right.constant;
}

Affine operator+(Affine left, std::int64_t right) {
  left.constant = wrappedSum(left.constant, right);
  return left;
}

Affine operator*(Affine left, std::int64_t right) {
  left.constant = wrappedProduct(left.constant, right);
  for (Term& term : left.terms) term.factor = wrappedProduct(term.factor, right);
  dropZeros(left.terms);
  return left;
}

} // namespace kiln::detail::ir
