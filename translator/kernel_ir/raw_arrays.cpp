// The check that a raw array has bounds. It runs the runtime's analysis for a launch about which
// nothing is known:
//
//   p[i * n + k]                      bounded, whatever `n` turns out to be
//   p[std::clamp(column[k], 0, n)]    bounded
//   p[column[k]]                      open: only the type of `column` limits it
#include "kernel_ir/raw_arrays.hpp"

#include "ir/bounds/roles.hpp"
#include "ir/text.hpp"
#include "ir/verify.hpp"
#include "kernel_ir/variant_ir.hpp"
#include "model/ir.hpp"
#include "model/refusal.hpp"

#include <set>

namespace kiln::translator {
namespace {

using namespace llvm;
using ir::Op;
using ir::Ref;

/// Stands for any size, but leaves room to multiply.
constexpr std::int64_t largeNumber = 1 << 20;
/// With sizes up to this, only data takes an index across the range of an `int`.
constexpr std::int64_t smallNumber = 1 << 6;

std::vector<ir::ArrayRole> rolesOf(const LoweredKernel& lowered) {
  std::vector<detail::Region> regions;
  for (const Region& region : lowered.regions) {
    detail::Region& made = regions.emplace_back();
    made.source = region.slot.source;
    made.parent = region.parent;
    made.isFamily = region.isFamily;
    made.isObject = region.isObject();
    made.isOpen = region.isOpen;
  }
  const LoweredVariant& variant = lowered.plain();
  SmallVector<std::int32_t> arrays;
  for (const Array& array : variant.arrays) arrays.push_back(array.region);
  std::vector<ir::ArrayRole> roles;
  for (const Array& array : variant.arrays) {
    roles.push_back(array.region < 0
                        ? ir::ArrayRole()
                        : ir::roleOfRegion(regions, variant.uses, arrays, array.region));
    if (!array.isRaw) roles.back().wanted = ir::ArrayRole::Wanted::No;
  }
  return roles;
}

std::vector<ir::Range> anyArguments(const LoweredKernel& lowered, const ir::Kernel& code,
                                    std::int64_t size) {
  const LoweredVariant& variant = lowered.plain();
  std::vector<ir::Range> ranges;
  for (const auto& [parameter, declared] : zip(variant.parameters, code.parameters)) {
    const detail::Argument& argument = parameter.argument;
    const std::int64_t most = declared.type == ir::Type::I8    ? INT8_MAX
                              : declared.type == ir::Type::I16 ? INT16_MAX
                                                               : size;
    ir::Range& range = ranges.emplace_back(ir::Range{-most - 1, most});
    if (argument.kind == detail::ArgumentKind::Distance) range = {0, 0};
    if (argument.kind != detail::ArgumentKind::Address) continue;
    const std::uint64_t located =
        variant.uses[argument.index].located ? detail::locatedAddressBit : 0;
    const std::uint64_t tag = (detail::firstBufferTag + argument.index) << detail::addressTagShift;
    // The arrays lie in order, so that a loop from one pointer to another has something to do.
    const std::uint64_t address =
        located | tag | (detail::addressOffsetMask / 2 + 1 + std::uint64_t{argument.index} * size);
    range.least = range.most = lowered.regions[argument.index].isFamily ? 0 : std::int64_t(address);
  }
  return ranges;
}

/// What makes the value depend on data, in the user's terms.
std::string sourceOfData(const ir::BoundsAnalysis& analysis, const LoweredVariant& variant,
                         Ref value, std::int32_t table) {
  const ir::Kernel& code = analysis.kernel();
  const ir::Instruction& each = code[value];
  if (each.op == Op::Load && each.array == table)
    return sourceOfData(analysis, variant, each.operand(0), -1);
  if (analysis.originOf(value) != ir::Origin::Data) return "";
  if (each.isAccess() && !isReal(each.type)) return quote(variant.arrays[each.array].name);
  if (each.op == Op::Phi) return "a variable that a loop changes";
  if (isReal(each.type)) return "a floating-point value";
  const Ref count = each.op == Op::Iteration ? code[each.parent].operand(1) : ir::none;
  for (const Ref operand : count != ir::none ? ir::Refs{count} : each.operands)
    if (std::string source = sourceOfData(analysis, variant, operand, table); !source.empty())
      return source;
  return each.op == Op::Iteration ? "a loop with no known limit" : "";
}

/// What a launch can reach if its range and its arguments are at most `size`.
auto reachesUpTo(std::int64_t size, const ir::BoundsAnalysis& analysis,
                 const LoweredKernel& lowered) {
  const std::vector<ir::Range> arguments = anyArguments(lowered, analysis.kernel(), size);
  return analysis.evaluate({arguments, {size, size, size}, {}, {}});
}

std::set<Ref> findOpenAccesses(const ir::BoundsAnalysis& analysis, const LoweredKernel& lowered) {
  std::set<Ref> open;
  for (const ir::Reach& reach : reachesUpTo(largeNumber, analysis, lowered))
    if (reach.offsets.isOpen()) open.insert(reach.access);
  return open;
}

Faults findOpenIndices(const VariantIr& plainIr, const LoweredKernel& lowered) {
  const LoweredVariant& variant = lowered.plain();
  const ir::BoundsAnalysis analysis(*plainIr.code(), rolesOf(lowered));
  const ir::Kernel& code = analysis.kernel();
  Faults faults;
  for (const Ref access : findOpenAccesses(analysis, lowered)) {
    const std::int32_t array = code[access].array;
    const std::string source =
        sourceOfData(analysis, variant, code[access].operand(0), analysis.roleOf(array).table);
    faults.push_back({Problem::HostPointer,
                      quote(variant.arrays[array].name) + ", whose index comes from " +
                          (source.empty() ? "data" : source) + ",",
                      plainIr.locationOf(access), Advice::BoundIndex});
  }
  return faults;
}

} // namespace

std::vector<int> findOpenArrays(const LoweredKernel& lowered) try {
  const VariantIr made(lowered, "kernel", VariantIr::Use::BoundsOnly);
  if (!made.code()) return {};
  const ir::BoundsAnalysis analysis(*made.code(), rolesOf(lowered));
  std::set<Ref> open = findOpenAccesses(analysis, lowered);
  // An index that is put together from bytes, as a field of a packed struct is, has bounds, but
  // they are of no use.
  for (const ir::Reach& reach : reachesUpTo(smallNumber, analysis, lowered)) {
    const bool isData =
        analysis.originOf(analysis.kernel()[reach.access].operand(0)) == ir::Origin::Data;
    if (isData && reach.offsets.most - reach.offsets.least >= INT32_MAX) open.insert(reach.access);
  }
  std::vector<int> regions;
  regions.reserve(open.size());
  for (const Ref access : open)
    regions.push_back(lowered.plain().arrays[analysis.kernel()[access].array].region);
  return regions;
} catch (const ir::InvalidKernel& error) {
  throw Refusal(Problem::Internal, error.what());
}

std::string writeBoundsIr(const LoweredKernel& lowered, const std::string& entry) try {
  const VariantIr made(lowered, entry, VariantIr::Use::BoundsOnly);
  if (!made.code()) throw Refusal(Problem::Internal, "its raw pointers' indices could not be read");
  if (Faults faults = findOpenIndices(made, lowered); !faults.empty())
    throw Refusal(std::move(faults));
  return ir::print(*made.code());
} catch (const ir::InvalidKernel& error) {
  throw Refusal(Problem::Internal, error.what());
}

} // namespace kiln::translator
