#include "merge/facts.hpp"

#include "ir/analysis/accumulation.hpp"
#include "ir/analysis/dependence.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace kiln::detail {

namespace {

using Level = Fact::Level;
using Subject = Fact::Subject;

/// Half of the local memory that OpenCL promises.
constexpr std::size_t largestCopy = std::size_t{16} << 10;

std::int64_t divisorOf(Level level) {
  return level == Level::MultipleOf16 ? 16 : level == Level::MultipleOf4 ? 4 : 1;
}

/// An array's size matters only if a group may keep a copy of it.
std::int64_t relevantPart(Subject subject, std::int64_t observed) {
  return subject == Subject::Memory ? observed & 1 : observed;
}

} // namespace

std::int64_t describeMemory(std::size_t size, bool isAligned) {
  const std::size_t small = size <= largestCopy ? std::bit_ceil(std::max<std::size_t>(size, 8)) : 0;
  return std::int64_t(small) | (isAligned ? 1 : 0);
}

bool Fact::holdsFor(std::int64_t actual) const {
  if (level == Level::Exact) return actual == value;
  return level == Level::Nothing ||
         (actual >= 0 && actual <= largestSmall && actual % divisorOf(level) == 0);
}

Facts::Facts(const ir::Kernel& kernel, const Observation& launch) : facts_(launch.size()) {
  // Other scalars only take part in arithmetic, where knowing them would gain little.
  const std::vector<bool> isIndex = ir::findIndices(kernel);
  for (std::size_t index = 0; const ir::Instruction& each : kernel) {
    const auto parameter = std::size_t(each.number);
    if (isIndex[index++] && each.op == ir::Op::Argument && isInteger(each.type) &&
        !kernel.parameters[parameter].isVarying)
      facts_[parameter].level = Level::Exact;
  }
  for (const std::int32_t size : kernel.sizes)
    facts_[std::size_t(size)] = {Subject::Size, Level::Exact};
  const std::vector<std::optional<ir::Accumulation>> accumulations = ir::findAccumulations(kernel);
  for (std::size_t index = 0; const ir::Array& array : kernel.arrays) {
    const bool isCopied = accumulations[index++] || array.space == ir::Space::Local;
    const Subject subject = isCopied ? Subject::CopiedMemory : Subject::Memory;
    if (array.parameter >= 0) facts_[std::size_t(array.parameter)] = {subject, Level::Exact};
  }
  for (Fact& side : std::span(facts_).subspan(kernel.parameters.size()))
    side = {Subject::GroupSide, Level::Exact};
  for (std::size_t index = 0; Fact & fact : facts_)
    fact.value = relevantPart(fact.subject, launch[index++]);
}

ir::Kernel Facts::declaredIn(ir::Kernel kernel) const {
  for (std::size_t index = 0; ir::Parameter & parameter : kernel.parameters) {
    const Fact& fact = facts_[index++];
    if (!isInteger(parameter.type)) continue;
    parameter.typical = fact.value;
    if (fact.isExact()) {
      parameter.range = {fact.value, fact.value};
    } else if (fact.level != Level::Nothing) {
      parameter.range = {0, std::min(ir::Range::of(parameter.type).most, Fact::largestSmall),
                         divisorOf(fact.level)};
    }
  }
  for (ir::Array& array : kernel.arrays) {
    if (array.parameter < 0) continue;
    const Fact& fact = facts_[std::size_t(array.parameter)];
    array.isAligned = fact.isExact() && (fact.value & 1) != 0;
    array.size = fact.smallSize();
  }
  return kernel;
}

bool Facts::hasSmallAccumulator() const {
  return std::ranges::any_of(
      facts_, [](const Fact& fact) { return fact.isMemory() && fact.smallSize() != 0; });
}

std::array<int, 3> Facts::group() const {
  const auto sides = std::span(facts_).last<3>();
  return {int(sides[0].value), int(sides[1].value), int(sides[2].value)};
}

bool Facts::holdFor(const Observation& launch) const {
  for (std::size_t index = 0; index < facts_.size(); ++index) {
    if (!facts_[index].holdsFor(relevantPart(facts_[index].subject, launch[index]))) return false;
  }
  return true;
}

void Facts::widenFor(const Facts& other) {
  for (std::size_t index = 0; index < facts_.size(); ++index) {
    Fact& own = facts_[index];
    const Fact& theirs = other.facts_[index];
    const std::int64_t known = theirs.isExact() ? theirs.value : divisorOf(theirs.level);
    if (own.isExact() && theirs.isExact() && own.value == theirs.value) continue;
    own.level =
        std::max({own.level, theirs.level, own.isMemory() ? Level::Nothing : Level::MultipleOf16});
    while (!own.holdsFor(own.value) || !own.holdsFor(known)) own.level = Level(int(own.level) + 1);
  }
}

void Facts::forgetSizes() {
  for (Fact& fact : facts_) {
    if (fact.subject == Subject::Size) fact.level = Level::Small;
  }
}

void Facts::forgetScalars() {
  for (Fact& fact : facts_) {
    if (fact.subject <= Subject::Size) fact.level = Level::Nothing;
  }
}

std::string Facts::outline() const {
  constexpr std::int64_t largestCount = 128;
  Facts rough = *this;
  for (Fact& fact : rough.facts_) {
    if (fact.isExact() && fact.value > largestCount && fact.subject != Subject::GroupSide)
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
