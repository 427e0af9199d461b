#include "ir/builder.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace kiln::detail::ir {

namespace {

auto keyOf(const Instruction& each) {
  return std::tie(each.op, each.type, each.operands, each.number, each.flags, each.mask,
                  each.array);
}

std::uint64_t hashOf(const Instruction& each) {
  std::uint64_t hash = std::uint64_t(each.op) << 16 | std::uint64_t(each.type) << 8 | each.flags;
  const auto mix = [&](std::int64_t part) {
    hash *= 0x9E3779B97F4A7C15;
    hash ^= (hash >> 29) + std::uint64_t(part);
  };
  mix(each.number);
  mix(each.array);
  each.forEachUse(mix);
  return hash;
}

} // namespace

Builder::Builder(Interface interface) : kernel_(std::move(interface)) {
  for (const Ref truth : {never, always}) numbered_[hashOf(kernel_[truth])] = {truth, 0};
}

Ref Builder::constant(Type type, std::int64_t number) {
  if (isInteger(type)) {
    const std::int64_t spareBits = 64 - 8 * sizeOf(type);
    number = std::int64_t(std::uint64_t(number) << spareBits) >> spareBits;
  }
  return add({Op::Constant, type, {}, number});
}

Ref Builder::argument(std::int32_t parameter) {
  return add({Op::Argument, kernel_.parameters[std::size_t(parameter)].type, {}, parameter});
}

Ref Builder::add(Instruction instruction) {
  if (!kernel_.isPure(instruction)) return kernel_.append(std::move(instruction));
  if (const std::optional<Ref> known = find(instruction)) return *known;
  // A leaf takes no code, so it is in every scope.
  const Scope scope = instruction.operation().family == Family::Leaf ? 0 : scope_;
  numbered_[hashOf(instruction)] = {kernel_.size(), scope};
  return kernel_.append(std::move(instruction));
}

std::optional<Ref> Builder::find(const Instruction& instruction) const {
  const auto found = numbered_.find(hashOf(instruction));
  if (found == numbered_.end()) return std::nullopt;
  const auto [value, scope] = found->second;
  const bool isUsable =
      scopes_[std::size_t(scope)].isEntered && keyOf(kernel_[value]) == keyOf(instruction);
  return isUsable ? std::optional(value) : std::nullopt;
}

Ref Builder::resize(Ref value, Type type) {
  const Type own = kernel_[value].type;
  if (own == type) return value;
  if (const std::optional<std::int64_t> known = kernel_.constantAt(value))
    return constant(type, *known);
  return add(own < type ? Op::SignExtend : Op::Truncate, type, {value});
}

Ref Builder::open(Instruction instruction, Scope dominator) {
  regions_.push_back({scope_});
  if (instruction.op == Op::If) assumeTrue(instruction.operand(0));
  scopes_.push_back({dominator, false});
  enter(Scope(scopes_.size() - 1));
  return kernel_.append(std::move(instruction));
}

Ref Builder::openIf(Ref condition, double weight) {
  return open({.op = Op::If, .operands = {condition}, .weight = weight});
}

void Builder::close(Ref repeats) {
  kernel_.append(repeats == none ? Instruction{Op::End}
                                 : Instruction{Op::Repeat, Type::Void, {repeats}});
  enter(regions_.back().outer);
  regions_.pop_back();
}

void Builder::enter(Scope scope) {
  if (scope == scope_) return;
  markEntered(false);
  scope_ = scope;
  markEntered(true);
}

void Builder::markEntered(bool isEntered) {
  for (Scope scope = scope_; scope >= 0; scope = scopes_[std::size_t(scope)].dominator)
    scopes_[std::size_t(scope)].isEntered = isEntered;
}

bool Builder::isTrue(Ref condition) const {
  return condition == always || std::ranges::any_of(regions_, [&](const OpenRegion& region) {
           return std::ranges::count(region.truths, condition) != 0;
         });
}

bool Builder::areOpposite(Ref first, Ref second) const {
  const auto negates = [&](Ref left, Ref right) {
    return kernel_[left].op == Op::Not && kernel_[left].operand(0) == right;
  };
  return negates(first, second) || negates(second, first);
}

Ref Builder::negation(Ref value) {
  if (value == never || value == always) return value == never ? always : never;
  if (kernel_[value].op == Op::Not) return kernel_[value].operand(0);
  return add(Op::Not, Type::Bool, {value});
}

Ref Builder::both(Ref first, Ref second) {
  if (first == never || second == never || areOpposite(first, second)) return never;
  if (second == always || first == second) return first;
  return isTrue(first) ? second : add(Op::And, Type::Bool, {first, second});
}

Ref Builder::either(Ref first, Ref second) {
  if (first == always || second == always || areOpposite(first, second)) return always;
  if (second == never || first == second) return first;
  if (first == never) return second;
  // Where the arms of a branch meet again, (m && c) || (m && !c) is m.
  const Instruction& left = kernel_[first];
  const Instruction& right = kernel_[second];
  const auto isPair = [](const Instruction& each) {
    return each.op == Op::And && each.operands.size() == 2;
  };
  if (isPair(left) && isPair(right) && left.operand(0) == right.operand(0) &&
      areOpposite(left.operand(1), right.operand(1)))
    return left.operand(0);
  return add(Op::Or, Type::Bool, {first, second});
}

Ref Builder::joined(Op op, Refs values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values.size() == 1 ? values[0] : add(op, Type::Bool, std::move(values));
}

Ref Builder::anyOf(Refs values) {
  if (std::ranges::any_of(values, [&](Ref value) { return isTrue(value); })) return always;
  std::erase(values, never);
  const Ref any = values.empty() ? never : joined(Op::Or, std::move(values));
  return isTrue(any) ? always : any;
}

Ref Builder::allOf(Refs values) {
  if (std::ranges::count(values, never) != 0) return never;
  std::erase_if(values, [&](Ref value) { return isTrue(value); });
  return values.empty() ? always : joined(Op::And, std::move(values));
}

Rewriter::Rewriter(const Kernel& source, Interface interface)
    : Builder(std::move(interface)), source_(&source),
      replacements_(std::size_t(source.size()), none) {}

void Rewriter::setSource(const Kernel& source) {
  finishPhis();
  source_ = &source;
  replacements_.assign(std::size_t(source.size()), none);
}

void Rewriter::copy(Ref old) {
  Instruction instruction = (*source_)[old];
  const Ref next = instruction.operand(1);
  instruction.mapUses([&](Ref used) { return replacementOf(used); });
  if (instruction.op == Op::Phi) {
    instruction.operands[1] = next;
    phis_.push_back(kernel().size());
  }
  if (instruction.closesRegion()) return close(instruction.operand(0));
  replace(old,
          instruction.opensRegion() ? open(std::move(instruction)) : add(std::move(instruction)));
}

void Rewriter::copyAll() {
  for (Ref ref = 0; ref < source_->size(); ++ref) copy(ref);
}

void Rewriter::finishPhis() {
  for (const Ref phi : phis_) (*this)[phi].operands[1] = replacementOf((*this)[phi].operands[1]);
  phis_.clear();
}

Kernel Rewriter::finish() && {
  finishPhis();
  return std::move(kernel());
}

Ref recompute(const Kernel& from, Ref value, Builder& builder,
              const std::function<Ref(const Instruction&)>& substitute) {
  std::map<Ref, Ref> done;
  const std::function<Ref(Ref)> again = [&](Ref ref) {
    if (const auto known = done.find(ref); known != done.end()) return known->second;
    Instruction copy = from[ref];
    if (const Ref other = substitute ? substitute(copy) : none; other != none) return other;
    if (!from.isPure(copy)) throw InvalidKernel("a value with an effect cannot be computed again");
    copy.range.reset();
    copy.mapUses(again);
    return done[ref] = builder.add(std::move(copy));
  };
  return again(value);
}

} // namespace kiln::detail::ir
