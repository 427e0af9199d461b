#include "merge/facts.hpp"

#include "support/text.hpp"

#include <algorithm>
#include <bit>

namespace kiln::detail {

namespace {

using Level = Fact::Level;

/// Half of the local memory that OpenCL promises.
constexpr std::size_t largestCopy = std::size_t{16} << 10;

std::int64_t divisorOf(Level level) {
  return level == Level::MultipleOf16 ? 16 : level == Level::MultipleOf4 ? 4 : 1;
}

/// Other scalars only take part in arithmetic, where knowing them would gain little.
bool isWorthKnowing(const KernelDescriptor& kernel, std::size_t argument) {
  const ArgumentKind kind = kernel.plain.arguments[argument].kind;
  if (kind == ArgumentKind::Memory || kind == ArgumentKind::GlobalSize) return true;
  return kind != ArgumentKind::Pass && std::ranges::any_of(kernel.itemCode.steps, [&](Step step) {
           return step.op == Op::Argument && std::size_t(step.number) == argument &&
                  (step.flags & Step::isIndex) != 0 && step.type >= Scalar::Char &&
                  step.type <= Scalar::Long;
         });
}

} // namespace

std::int64_t describeMemory(std::size_t size, bool isInLines) {
  const std::size_t small = size <= largestCopy ? std::bit_ceil(std::max<std::size_t>(size, 8)) : 0;
  return std::int64_t(small) | (isInLines ? 1 : 0);
}

bool Fact::holdsFor(std::int64_t actual) const {
  if (level == Level::Exact) return actual == value;
  return level == Level::Nothing ||
         (actual >= 0 && actual <= largestSmall && actual % divisorOf(level) == 0);
}

bool Fact::isMultipleOf(std::int64_t divisor) const {
  return (isExact() ? value : divisorOf(level)) % divisor == 0;
}

Facts::Facts(const KernelDescriptor& kernel, Observation launch) : kernel_(&kernel) {
  for (std::size_t index = 0; index < launch.size(); ++index) {
    facts_.push_back({isWorthKnowing(kernel, index) ? Level::Exact : Level::Nothing,
                      relevantPart(index, launch[index])});
  }
}

std::int64_t Facts::relevantPart(std::size_t argument, std::int64_t observed) const {
  if (kernel_->plain.arguments[argument].kind != ArgumentKind::Memory) return observed;
  const bool sizeMatters =
      std::ranges::any_of(kernel_->itemCode.arrays, [&](const ItemArray& array) {
        return std::size_t(array.argument) == argument && array.accumulate != nullptr;
      });
  return sizeMatters ? observed : observed & 1;
}

std::size_t Facts::sizeArgument(std::size_t dim) const {
  const std::span<const Argument> arguments = kernel_->plain.arguments;
  const auto found = std::ranges::find_if(arguments, [&](const Argument& argument) {
    return argument.kind == ArgumentKind::GlobalSize && argument.index == dim;
  });
  return std::size_t(found - arguments.begin());
}

const Fact* Facts::size(std::size_t dim) const {
  return dim < kernel_->guardedDims ? &facts_[sizeArgument(dim)] : nullptr;
}

bool Facts::holdFor(const Observation& launch) const {
  for (std::size_t index = 0; index < facts_.size(); ++index) {
    if (!facts_[index].holdsFor(relevantPart(index, launch[index]))) return false;
  }
  return true;
}

void Facts::widenFor(const Facts& other) {
  for (std::size_t index = 0; index < facts_.size(); ++index) {
    Fact& own = facts_[index];
    const Fact& theirs = other.facts_[index];
    const std::int64_t known = theirs.isExact() ? theirs.value : divisorOf(theirs.level);
    if (own.isExact() && theirs.isExact() && own.value == theirs.value) continue;
    const bool isMemory = kernel_->plain.arguments[index].kind == ArgumentKind::Memory;
    own.level =
        std::max({own.level, theirs.level, isMemory ? Level::Nothing : Level::MultipleOf16});
    while (!own.holdsFor(own.value) || !own.holdsFor(known)) own.level = Level(int(own.level) + 1);
  }
}

void Facts::forgetSizes() {
  for (std::size_t index = 0; index < facts_.size(); ++index) {
    if (kernel_->plain.arguments[index].kind == ArgumentKind::GlobalSize)
      facts_[index].level = Level::Small;
  }
}

void Facts::forgetScalars() {
  for (std::size_t index = 0; index < facts_.size(); ++index) {
    if (kernel_->plain.arguments[index].kind != ArgumentKind::Memory)
      facts_[index].level = Level::Nothing;
  }
}

std::string Facts::outline() const {
  constexpr std::int64_t largestCount = 128;
  Facts rough = *this;
  for (Fact& fact : rough.facts_) {
    if (fact.isExact() && fact.value > largestCount)
      fact.level = fact.value % 4 == 0 ? Level::MultipleOf4 : Level::Small;
  }
  return rough.text();
}

std::string Facts::text() const {
  std::string text;
  for (const Fact& fact : facts_) {
    text += fact.isExact()                 ? concat(fact.value, " ")
            : fact.level == Level::Nothing ? "? "
                                           : concat(divisorOf(fact.level), "n ");
  }
  return text;
}

} // namespace kiln::detail
