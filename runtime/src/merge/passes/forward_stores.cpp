#include "merge/passes/forward_stores.hpp"

#include "ir/analysis/affine_analysis.hpp"
#include "ir/builder.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace kiln::detail::ir {

namespace {

/// Value numbering across guards: for each instruction, the first that has the same value wherever
/// both run.
Refs numberValues(const Kernel& kernel) {
  std::map<std::tuple<Op, Type, std::int64_t, std::int32_t, Refs>, Ref> firsts;
  Refs numbers;
  for (Ref ref = 0; const Instruction& each : kernel) {
    Refs operands;
    if (kernel.isPure(each))
      each.forEachUse([&](Ref used) { operands.push_back(numbers[std::size_t(used)]); });
    numbers.push_back(
        kernel.isPure(each)
            ? firsts.try_emplace({each.op, each.type, each.number, each.array, operands}, ref)
                  .first->second
            : ref);
    ++ref;
  }
  return numbers;
}

struct Location {
  std::int32_t array;
  /// The address but for its constant: each product of numbered values, and its scale.
  std::map<Refs, std::int64_t> terms;
  std::int64_t offset;
  std::int64_t size;

  [[nodiscard]] bool mayOverlap(const Location& other) const {
    if (array != other.array) return false;
    const WideInt distance = WideInt{other.offset} - offset;
    return terms != other.terms || (distance < size && -distance < other.size);
  }
  friend bool operator==(const Location&, const Location&) = default;
};

class Forwarder {
public:
  explicit Forwarder(const Kernel& kernel)
      : kernel_(kernel), affine_(kernel), numbers_(numberValues(kernel)) {}

  /// By load: the value that it is known to give, or `none`.
  Refs run() && {
    Refs known(std::size_t(kernel_.size()), none);
    for (Ref ref = 0; ref < kernel_.size(); ++ref) {
      const Instruction& each = kernel_[ref];
      if (each.op == Op::Loop) {
        enterLoop(ref);
      } else if (each.op == Op::Repeat) {
        std::erase_if(stores_, [&](const Stored& stored) { return stored.store > each.parent; });
      } else if (each.operation().effect == Effect::Synchronises) {
        stores_.clear();
      } else if (each.isAccess() && kernel_.arrayOf(each).space == Space::Global) {
        known[std::size_t(ref)] = visit(ref);
      }
    }
    return known;
  }

private:
  struct Stored {
    Ref store;
    Location location;
  };

  /// A later iteration sees what an earlier one wrote.
  void enterLoop(Ref loop) {
    for (Ref ref = loop; ref < kernel_[loop].end; ++ref) {
      if (kernel_[ref].operation().effect != Effect::Writes) continue;
      std::erase_if(stores_, [&](const Stored& stored) {
        return stored.location.array == kernel_[ref].array;
      });
    }
  }

  Ref visit(Ref access) {
    const Instruction& each = kernel_[access];
    Location location = locationOf(each);
    if (each.op != Op::Load) {
      std::erase_if(stores_,
                    [&](const Stored& stored) { return stored.location.mayOverlap(location); });
      if (each.op == Op::Store) stores_.push_back({access, std::move(location)});
      return none;
    }
    const auto found = std::ranges::find(stores_, location, &Stored::location);
    if (found == stores_.end()) return none;
    const Instruction& store = kernel_[found->store];
    const bool isSure = store.type == each.type && implies(maskOf(each), maskOf(store));
    return isSure ? store.operand(1) : none;
  }

  [[nodiscard]] Location locationOf(const Instruction& access) const {
    const Polynomial address = affine_.polynomialOf(access.operand(0));
    Location location{
        access.array, {}, wrappedSum(address.constant, access.number), sizeOf(access.type)};
    for (const Monomial& monomial : address.monomials) {
      Refs factors = monomial.factors;
      for (Ref& factor : factors) factor = numbers_[std::size_t(factor)];
      std::ranges::sort(factors);
      location.terms[factors] = wrappedSum(location.terms[factors], monomial.scale);
    }
    return location;
  }

  [[nodiscard]] Ref maskOf(const Instruction& access) const {
    return kernel_[access.parent].operand(0);
  }

  [[nodiscard]] bool implies(Ref mask, Ref wider) const {
    while (numbers_[std::size_t(mask)] != numbers_[std::size_t(wider)]) {
      if (kernel_[mask].op != Op::And && kernel_[mask].op != Op::Loop) return wider == always;
      mask = kernel_[mask].operand(0);
    }
    return true;
  }

  const Kernel& kernel_;
  AffineAnalysis affine_;
  Refs numbers_;
  std::vector<Stored> stores_;
};

} // namespace

void forwardStores(Kernel& kernel) {
  const Refs known = Forwarder(kernel).run();
  std::vector<bool> isRead(kernel.arrays.size());
  for (std::size_t index = 0; const Instruction& each : kernel) {
    if (known[index++] == none && each.isAccess() && each.op != Op::Store)
      isRead[std::size_t(each.array)] = true;
  }
  Rewriter out(kernel);
  for (Ref ref = 0; ref < kernel.size(); ++ref) {
    const Instruction& each = kernel[ref];
    if (known[std::size_t(ref)] != none) {
      out.replace(ref, out.replacementOf(known[std::size_t(ref)]));
    } else if (each.op != Op::Store || !kernel.arrayOf(each).isDead ||
               isRead[std::size_t(each.array)]) {
      out.copy(ref);
    }
  }
  kernel = std::move(out).finish();
}

} // namespace kiln::detail::ir
