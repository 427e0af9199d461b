#include "ir/verify.hpp"

#include "support/text.hpp"

#include <algorithm>

namespace kiln::detail::ir {

namespace {

class Checker {
public:
  Checker(const Kernel& kernel, Ref ref) : kernel_(kernel), ref_(ref), each_(kernel[ref]) {}

  void checkAlways() const {
    checkOperands();
    checkTypes();
    checkPlace();
    const Operation& operation = each_.operation();
    require(each_.isAccess() == (operation.family == Family::Access) &&
                each_.array < std::ssize(kernel_.arrays),
            "has the wrong array");
    require(operation.effect != Effect::Writes || kernel_.arrayOf(each_).isWritten,
            "writes to an array that is not marked as written");
    require(each_.mask == always || each_.isAccess() || operation.effect == Effect::MayTrap,
            "cannot have a mask");
    require(operation.family != Family::Query || (each_.number >= 0 && each_.number < 3),
            "has no such dimension");
    require(each_.op != Op::Argument ||
                (each_.number >= 0 && each_.number < std::ssize(kernel_.parameters) &&
                 kernel_.parameters[std::size_t(each_.number)].type == each_.type),
            "does not match its parameter");
  }

  void checkPredicated() const {
    const bool isGuarded = isIn(Op::If);
    require(each_.op != Op::For && each_.mask == always, "is not in predicated form");
    if (each_.opensRegion()) {
      require(!isGuarded, "lies in a guard");
      Ref mask = each_.operand(0);
      while (mask != each_.parent && kernel_[mask].op == Op::And) mask = kernel_[mask].operand(0);
      require(each_.parent == none || mask == each_.parent || mask == never,
              "has a mask that does not follow from its loop's");
    }
    const Effect effect = each_.operation().effect;
    const bool mayTrap = effect == Effect::MayTrap && kernel_.constantAt(each_.operand(1)) <= 0;
    require(isGuarded || !(mayTrap || each_.isAccess() || effect == Effect::Synchronises),
            "needs a guard");
    for (const Ref operand : each_.operands) {
      const Ref loop = loopThatHides(operand);
      require(loop == none || ref_ <= kernel_[loop].end, "uses a loop's value without a result");
    }
  }

private:
  void require(bool holds, const char* flaw) const {
    if (holds) return;
    throw InvalidKernel(concat("in the IR of '", kernel_.name, "', ", each_.operation().name,
                               " (instruction ", ref_, ") ", flaw));
  }

  [[nodiscard]] bool isIn(Op region) const {
    return each_.parent != none && kernel_[each_.parent].op == region;
  }

  /// The innermost loop that the value does not outlive, or `none`.
  [[nodiscard]] Ref loopThatHides(Ref value) const {
    const Instruction& defined = kernel_[value];
    if (defined.operation().family == Family::Leaf) return none;
    Ref region = defined.op == Op::Result ? kernel_[defined.parent].parent
                 : defined.isLoop()       ? value
                                          : defined.parent;
    while (region != none && !kernel_[region].isLoop()) region = kernel_[region].parent;
    return region;
  }

  void checkOperands() const {
    std::size_t index = 0;
    each_.forEachUse([&](Ref used) {
      const bool looksAhead = each_.op == Op::Phi && index++ == 1 && each_.parent != none;
      require(used >= 0 && used < (looksAhead ? kernel_[each_.parent].end : ref_) &&
                  kernel_[used].hasValue(),
              "uses something that is not an earlier value");
    });
    require(kernel_[each_.mask].type == Type::Bool, "has a mask that is not a bool");
  }

  void checkTypes() const {
    using Last = Signature::Last;
    const Signature& signature = each_.operation().signature;
    const auto listed = std::size_t(3 - std::ranges::count(signature.operands, Slot::None));
    const std::size_t given = each_.operands.size();
    require(given == listed || (signature.last == Last::Optional && given + 1 == listed) ||
                (signature.last == Last::Repeated && given > listed),
            "has the wrong number of operands");
    std::optional<Type> open;
    const auto check = [&](Slot slot, Type type) {
      if (slot > Slot::Same && !open) open = type;
      require(fits(slot, type, open), "has the wrong types");
    };
    check(signature.result, each_.type);
    std::int64_t bytes = 0;
    for (std::size_t index = 0; index < given; ++index) {
      const Type type = kernel_[each_.operands[index]].type;
      check(signature.operands[std::min(index, listed - 1)], type);
      bytes += sizeOf(type);
    }
    require(sizesFit(sizeOf(each_.type), bytes), "has types of the wrong sizes");
  }

  static bool fits(Slot slot, Type type, std::optional<Type> open) {
    switch (slot) {
    case Slot::None: return type == Type::Void;
    case Slot::Bool: return type == Type::Bool;
    case Slot::I32: return type == Type::I32;
    case Slot::I64: return type == Type::I64;
    case Slot::Same: return type == open;
    case Slot::Integer: return isInteger(type);
    case Slot::Bits: return isInteger(type) || type == Type::Bool;
    case Slot::Real: return isReal(type);
    case Slot::Any: return type != Type::Void;
    }
    return false;
  }

  [[nodiscard]] bool sizesFit(std::int64_t result, std::int64_t operands) const {
    switch (each_.op) {
    case Op::SignExtend:
    case Op::ZeroExtend: return result > operands;
    case Op::Truncate: return result < operands;
    case Op::Bitcast:
    case Op::Pack: return result == operands;
    case Op::Extract:
      return each_.number >= 0 && each_.number % result == 0 && each_.number + result <= operands;
    default: return true;
    }
  }

  void checkPlace() const {
    require(!each_.opensRegion() || each_.end != none, "is never closed");
    switch (each_.op) {
    case Op::End: return require(!isIn(Op::Loop), "cannot close a loop that needs a repeat");
    case Op::Iteration:
    case Op::Phi: return require(isIn(Op::Loop) || isIn(Op::For), "is not directly in a loop");
    case Op::Repeat:
    case Op::ExitTest:
    case Op::Result: return require(isIn(Op::Loop), "is not directly in a loop");
    case Op::Assume: return require(each_.parent == none, "lies in a region");
    default: return;
    }
  }

  const Kernel& kernel_;
  Ref ref_;
  const Instruction& each_;
};

} // namespace

void verify(const Kernel& kernel) {
  for (Ref ref = 0; ref < kernel.size(); ++ref) Checker(kernel, ref).checkAlways();
}

void verifyPredicated(const Kernel& kernel) {
  verify(kernel);
  for (Ref ref = 0; ref < kernel.size(); ++ref) Checker(kernel, ref).checkPredicated();
}

} // namespace kiln::detail::ir
