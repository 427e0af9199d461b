#include "ir/analysis/affine_analysis.hpp"

namespace kiln::detail::ir {

namespace {

/// The most that the result can have.
std::size_t countTerms(Op op, const std::vector<Affine>& operands) {
  const auto alone = [&](std::size_t index) {
    return index < operands.size() ? operands[index].terms.size() : 0;
  };
  const auto inProduct = [&](std::size_t left, std::size_t right) {
    return alone(left) * alone(right) + (operands[right].constant != 0 ? alone(left) : 0) +
           (operands[left].constant != 0 ? alone(right) : 0);
  };
  if (op == Op::Multiply || op == Op::MultiplyAdd) return inProduct(0, 1) + alone(2);
  return alone(0) + (op == Op::Induction ? inProduct(1, 2) : alone(1));
}

} // namespace

AffineAnalysis::AffineAnalysis(const Kernel& kernel) : kernel_(kernel) {
  forms_.reserve(std::size_t(kernel.size()));
  for (const Instruction& each : kernel) {
    forms_.push_back(each.op == Op::Constant && isInteger(each.type)
                         ? Affine::number(each.type, each.number)
                     : each.operation().family == Family::Linear ? evaluate(each)
                                                                 : std::nullopt);
  }
}

/// The operands are given in forms that `Algebra` need not make atoms of its own for.
std::optional<Affine> AffineAnalysis::evaluate(const Instruction& instruction) {
  const bool needsExact = instruction.has(Instruction::noWrap) || instruction.op == Op::SignExtend;
  std::vector<Affine> operands;
  for (const Ref operand : instruction.operands) {
    const std::optional<Affine>& form = forms_[std::size_t(operand)];
    operands.push_back(form && (form->isExact || !needsExact) ? *form : asAtom(operand));
  }
  if (countTerms(instruction.op, operands) > Algebra::mostTerms) {
    for (std::size_t index = 0; index < operands.size(); ++index) {
      if (!operands[index].isConstant()) operands[index] = asAtom(instruction.operands[index]);
    }
  }
  if (instruction.op == Op::ZeroExtend && !operands[0].isConstant() &&
      !ranges_.isWithin(operands[0], {0, Bounds::of(operands[0].type).most}))
    return std::nullopt;
  return algebra_.evaluate(instruction, operands, true);
}

Affine AffineAnalysis::asAtom(Ref value) {
  const Type type = kernel_[value].type;
  return Affine::of(
      type,
      atoms_.add(
          {.op = Op::Opaque, .type = type, .number = value, .range = kernel_.rangeOf(value)}));
}

void AffineAnalysis::addFactors(Ref atom, Refs& factors) const {
  if (const std::optional<std::pair<Ref, Ref>> pair = algebra_.factorsOf(atom)) {
    addFactors(pair->first, factors);
    addFactors(pair->second, factors);
  } else if (atoms_[atom].op == Op::Opaque) {
    factors.push_back(Ref(atoms_[atom].number));
  } else {
    throw InvalidKernel("the affine analysis has an atom that stands for no value");
  }
}

Polynomial AffineAnalysis::polynomialOf(Ref value) const {
  const std::optional<Affine>& form = forms_[std::size_t(value)];
  if (!form) return {0, {{1, {value}}}, true};
  Polynomial polynomial{form->constant, {}, form->isExact};
  for (const Term& term : form->terms) {
    polynomial.monomials.push_back({term.factor, {}});
    addFactors(term.atom, polynomial.monomials.back().factors);
  }
  return polynomial;
}

std::int64_t AffineAnalysis::alignmentOf(Ref value) const {
  const std::optional<Affine>& form = forms_[std::size_t(value)];
  return form ? ranges_.alignmentOf(*form) : kernel_.rangeOf(value).alignment;
}

} // namespace kiln::detail::ir
