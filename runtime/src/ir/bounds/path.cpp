#include "ir/bounds/path.hpp"

#include <algorithm>

namespace kiln::detail::ir {

namespace {

/// Far beyond any 64-bit value, and small enough to add to others.
constexpr WideInt farthest = WideInt{1} << 100;

} // namespace

Span Span::joinedWith(const Span& other) const {
  return {{std::min(least, other.least), std::max(most, other.most)},
          isOpenBelow || other.isOpenBelow,
          isOpenAbove || other.isOpenAbove};
}

bool isTame(const Affine& form) {
  constexpr std::int64_t limit = std::int64_t{1} << 61;
  const auto isSmall = [](std::int64_t number) { return number > -limit && number < limit; };
  return isSmall(form.constant) && std::ranges::all_of(form.terms, isSmall, &Term::factor);
}

WideInt floorDivide(WideInt dividend, WideInt divisor) {
  if (divisor == 1) return dividend;
  return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

void Path::restart() {
  choices_.clear();
  clear();
}

bool Path::advance() {
  while (!choices_.empty() && choices_.back()) choices_.pop_back();
  if (choices_.empty()) return false;
  choices_.back() = true;
  clear();
  return true;
}

void Path::clear() {
  variables_.clear();
  constraints_.clear();
  nextChoice_ = 0;
  isFeasible = isExact = true;
}

Affine Path::addVariable(const Span& span) {
  if (span.isPoint()) return Affine::number(Type::I64, std::int64_t(span.least));
  variables_.push_back(span);
  return Affine::of(Type::I64, Ref(variables_.size() - 1));
}

Span Path::boxOf(const Affine& form, Ref without) const {
  Span total{{form.constant, form.constant}};
  for (const auto& [variable, factor] : form.terms) {
    if (variable == without) continue;
    const Span& own = spanOfVariable(variable);
    const auto scaled = [factor](WideInt end) {
      return std::clamp(end * factor, -farthest, farthest);
    };
    total.least += scaled(factor > 0 ? own.least : own.most);
    total.most += scaled(factor > 0 ? own.most : own.least);
    total.isOpenBelow |= factor > 0 ? own.isOpenBelow : own.isOpenAbove;
    total.isOpenAbove |= factor > 0 ? own.isOpenAbove : own.isOpenBelow;
  }
  return total;
}

/// Subtracting a positive multiple of a constraint can only make a form larger, and may cancel a
/// variable: with `k - i <= 0`, `4k - 4i` is at most `4k - 4i - 4(k - i)`, which is 0.
Span Path::mostOf(Affine form) const {
  Span best = boxOf(form);
  for (const Affine& constraint : constraints_) {
    for (const Term& term : constraint.terms) {
      const auto own = std::ranges::find(form.terms, term.atom, &Term::atom);
      const std::int64_t times =
          own != form.terms.end() && own->factor % term.factor == 0 ? own->factor / term.factor : 0;
      const auto isSmall = [&](std::int64_t number) {
        return std::abs(number) < INT64_MAX / 4 / times;
      };
      if (times <= 0 || !isTame(form) || !isSmall(constraint.constant) ||
          !std::ranges::all_of(constraint.terms, isSmall, &Term::factor))
        continue;
      Affine other = form - constraint * times;
      const Span span = boxOf(other);
      if (span.most >= best.most) continue;
      best = span;
      form = std::move(other);
    }
  }
  return best;
}

Span Path::spanOf(const Affine& form) const {
  if (constraints_.empty() || !isTame(form)) return boxOf(form);
  const Span above = mostOf(form);
  const Span below = mostOf(form * -1);
  return {{-below.most, above.most}, below.isOpenAbove, above.isOpenAbove};
}

bool Path::choose() {
  if (!isFeasible) return false;
  if (nextChoice_ == choices_.size()) choices_.push_back(false);
  return choices_[nextChoice_++];
}

bool Path::isNegative(const Affine& form) {
  const Span span = spanOf(form);
  if (span.most < 0 || span.least >= 0) return span.most < 0;
  const bool isChosen = choose();
  if (isTame(form)) {
    require(isChosen ? form + 1 : form * -1);
  } else {
    isExact = false;
  }
  return isChosen;
}

void Path::require(const Affine& form) {
  const Span span = spanOf(form);
  isFeasible &= span.least <= 0;
  if (!isFeasible || span.most <= 0) return;
  for (const Term& term : form.terms) narrow(term, form);
  if (form.terms.size() == 1) return;
  constraints_.push_back(form);
  isExact = false;
}

/// The term can be no more than what the rest of the form leaves for it.
void Path::narrow(const Term& term, const Affine& form) {
  const Span rest = boxOf(form, term.atom);
  if (rest.least <= -farthest / 2) return;
  const WideInt limit = floorDivide(-rest.least, std::abs(term.factor));
  Span& own = variables_[std::size_t(term.atom)];
  if (term.factor > 0) {
    own.most = std::min(own.most, limit);
    own.isOpenAbove &= rest.isOpenBelow;
  } else {
    own.least = std::max(own.least, -limit);
    own.isOpenBelow &= rest.isOpenBelow;
  }
  if (own.least <= own.most) return;
  isFeasible = false;
  own.least = own.most = 0;
}

} // namespace kiln::detail::ir
