#include "kernel_ir/coverage.hpp"

#include "ir/analysis/affine_analysis.hpp"

#include <set>

namespace kiln::translator {
namespace {

using namespace llvm;
using detail::ArgumentKind;
using ir::Op;
using ir::Ref;

constexpr std::int64_t largestElement = 256;

/// For y and z, the argument and the factor of `detail::Coverage::Pitch`.
using Pitches = std::array<std::pair<std::int32_t, std::int64_t>, 2>;

/// Whether every item has this mask, in a loop's first iteration at least.
bool isForEveryItem(const ir::Kernel& code, Ref mask) {
  while (code[mask].op == Op::Loop) mask = code[mask].operand(0);
  return mask == ir::always;
}

/// Nothing unless the address, but for its constant, is that of element `x + y * p + z * q`.
std::optional<Pitches> findPitches(const ir::Polynomial& address, std::int64_t elementSize,
                                   const ir::Kernel& code, const LoweredVariant& variant) {
  const auto isArgument = [&](Ref factor, std::initializer_list<ArgumentKind> kinds) {
    return code[factor].op == Op::Argument &&
           is_contained(kinds, variant.parameters[code[factor].number].argument.kind);
  };
  const auto isId = [&](Ref factor) { return code[factor].op == Op::GlobalId; };
  Pitches pitches{{{-1, 0}, {-1, 0}}};
  bool hasX = false;
  for (const auto& [scale, factors] : address.monomials) {
    // An offset is only ever added to its id, which stands for the sum here.
    if (any_of(factors,
               [&](Ref factor) { return isArgument(factor, {ArgumentKind::GlobalOffset}); }))
      continue;
    const auto id = find_if(factors, isId);
    if (id == factors.end() || factors.size() > 2 || scale % elementSize != 0 || !isInt<48>(scale))
      return std::nullopt;
    const Ref other = factors.size() == 1 ? ir::none : factors[id == factors.begin() ? 1 : 0];
    if (other != ir::none && !isArgument(other, {ArgumentKind::Value, ArgumentKind::GlobalSize}))
      return std::nullopt;
    const std::pair pitch{other == ir::none ? -1 : std::int32_t(code[other].number),
                          scale / elementSize};
    const std::int64_t dim = code[*id].number;
    if (dim == 0
            ? std::exchange(hasX, true) || pitch != std::pair<std::int32_t, std::int64_t>{-1, 1}
            : std::exchange(pitches[dim - 1], pitch).second != 0)
      return std::nullopt;
  }
  return hasX ? std::optional(pitches) : std::nullopt;
}

} // namespace

void findCoverage(const ir::Kernel& code, LoweredKernel& lowered) {
  LoweredVariant& variant = lowered.plain();
  const ir::AffineAnalysis analysis(code);
  // By region and index: the bytes of that element that are stored.
  std::map<std::pair<int, Pitches>, std::set<std::int64_t>> storedBytes;
  for (const ir::Instruction& store : code) {
    if (store.op != Op::Store || !isForEveryItem(code, code[store.parent].operand(0))) continue;
    const Array& array = variant.arrays[store.array];
    if (array.region < 0 || array.space != Space::Global) continue;
    const Region& region = lowered.regions[array.region];
    const auto elementSize = std::int64_t(region.slot.element->size);
    if (variant.use(array.region).read || region.isFamily || region.isObject() ||
        elementSize > largestElement)
      continue;

    const ir::Polynomial address = analysis.polynomialOf(store.operand(0));
    const std::optional<Pitches> pitches = findPitches(address, elementSize, code, variant);
    if (!pitches || address.constant < 0 || address.constant > elementSize - sizeOf(store.type))
      continue;
    std::set<std::int64_t>& bytes = storedBytes[{array.region, *pitches}];
    for (std::int64_t byte = 0; byte < sizeOf(store.type); ++byte)
      bytes.insert(address.constant + byte);
    const auto& [y, z] = *pitches;
    if (std::ssize(bytes) == elementSize)
      variant.use(array.region).coverage = {true, {{y.first, y.second}, {z.first, z.second}}};
  }
}

} // namespace kiln::translator
