// Appends instructions with value numbering: a pure value that is asked for twice is computed once.
#pragma once

#include "ir/kernel.hpp"

#include <functional>
#include <unordered_map>

namespace kiln::detail::ir {

class Builder {
public:
  /// A set of values that have surely been computed. Scopes form a dominator tree.
  using Scope = std::int32_t;

  explicit Builder(Interface interface);

  Kernel& kernel() { return kernel_; }
  [[nodiscard]] const Kernel& kernel() const { return kernel_; }
  Instruction& operator[](Ref ref) { return kernel_[ref]; }
  const Instruction& operator[](Ref ref) const { return kernel_[ref]; }

  /// An integer is cut to the type's width. For a real, `number` is its bits.
  Ref constant(Type type, std::int64_t number);
  Ref argument(std::int32_t parameter);
  /// An equal value that is in scope, if the instruction is pure; or else a new one.
  Ref add(Instruction instruction);
  Ref add(Op op, Type type, Refs operands) { return add({op, type, std::move(operands)}); }
  [[nodiscard]] std::optional<Ref> find(const Instruction& instruction) const;
  /// Extends an integer with its sign, or truncates it.
  Ref resize(Ref value, Type type);

  /// Adds an `If`, `For` or `Loop`. Inside it, values are reused from `dominator`.
  Ref open(Instruction instruction, Scope dominator);
  Ref open(Instruction instruction) { return open(std::move(instruction), scope_); }
  Ref openIf(Ref condition, double weight = 1);
  /// `repeats` is for a `Loop`.
  void close(Ref repeats = none);

  [[nodiscard]] Scope scope() const { return scope_; }
  void enter(Scope scope);

  /// Until the innermost region closes.
  void assumeTrue(Ref condition) { regions_.back().truths.push_back(condition); }
  [[nodiscard]] bool isTrue(Ref condition) const;

  /// Logic on masks, folded where the answer is plain.
  Ref negation(Ref value);
  Ref both(Ref first, Ref second);
  Ref either(Ref first, Ref second);
  Ref anyOf(Refs values);
  Ref allOf(Refs values);

private:
  struct OpenRegion {
    Scope outer;
    Refs truths = {};
  };
  struct ScopeNode {
    Scope dominator;
    bool isEntered;
  };
  struct Numbered {
    Ref value;
    Scope scope;
  };

  [[nodiscard]] bool areOpposite(Ref first, Ref second) const;
  Ref joined(Op op, Refs values);
  void markEntered(bool isEntered);

  Kernel kernel_;
  std::vector<OpenRegion> regions_{{0}};
  std::vector<ScopeNode> scopes_{{-1, true}};
  Scope scope_ = 0;
  /// By hash. A collision only loses a chance to share.
  std::unordered_map<std::uint64_t, Numbered> numbered_;
};

/// Makes a new kernel from an old one. A pass visits the old instructions in order, and either
/// copies each or says what replaces it.
class Rewriter : public Builder {
public:
  explicit Rewriter(const Kernel& source) : Rewriter(source, source) {}
  Rewriter(const Kernel& source, Interface interface);

  /// Goes on with another kernel's code. It must have the same parameters and arrays.
  void setSource(const Kernel& source);

  [[nodiscard]] Ref replacementOf(Ref old) const { return replacements_[std::size_t(old)]; }
  void replace(Ref old, Ref value) { replacements_[std::size_t(old)] = value; }
  void copy(Ref old);
  void copyAll();

  /// Must come before a loop is copied again.
  void finishPhis();
  Kernel finish() &&;

private:
  const Kernel* source_;
  Refs replacements_;
  /// Their second operands are still the source's.
  Refs phis_;
};

/// Computes a pure value again from its leaves, as it may lie in a region. Declared ranges are left
/// out, since they may rest on that region's condition. `from` may be the builder's own kernel.
/// `substitute` may give a value to use in an instruction's place, or else `none`.
Ref recompute(const Kernel& from, Ref value, Builder& builder,
              const std::function<Ref(const Instruction&)>& substitute = {});

} // namespace kiln::detail::ir
