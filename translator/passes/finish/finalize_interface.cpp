// Earlier passes add arrays and parameters as they first need them, and simplification leaves some
// unused. This fixes the kernel's signature, and changes no IR:
//
//   scale, in_size (unused), in, first_x, out, size_x    =>    in, out, scale, first_x, size_x
#include "passes/finish/finalize_interface.hpp"

#include "model/ir.hpp"
#include "model/limits.hpp"
#include "model/refusal.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;
using detail::ArgumentKind;

/// Half of what OpenCL promises, so that `Constant` views have room too.
constexpr std::uint64_t mostTableBytes = std::uint64_t{32} * 1024;

bool isUnused(const WeakVH& placeholder) { return !placeholder || placeholder->use_empty(); }

bool namesRegion(const detail::Argument& argument) {
  return is_contained({ArgumentKind::Memory, ArgumentKind::Address, ArgumentKind::Value,
                       ArgumentKind::Distance, ArgumentKind::Start, ArgumentKind::Length},
                      argument.kind);
}

void recordNeeds(LoweredVariant& variant) {
  DenseMap<const Value*, Array*> arrays;
  for (Array& array : variant.arrays) arrays[array.placeholder] = &array;
  const auto isDouble = [](const Value* value) { return value->getType()->isDoubleTy(); };
  for (Instruction& instruction : instructions(*variant.function)) {
    variant.usesDouble |= isDouble(&instruction) || any_of(instruction.operand_values(), isDouble);
    variant.synchronises |= asOpenClCall(instruction) && instruction.getType()->isVoidTy();
    const std::optional<Access> access = asAccess(instruction);
    if (!access) continue;
    Array* array = arrays.lookup(&arrayOfElement(*access->pointer()));
    if (!array) throw unexpected(instruction);
    variant.usesLongAtomics |= instruction.isAtomic() && access->size() == 8;
    array->isWritten |= access->stored != nullptr;
    if (array->region < 0) continue;
    variant.use(array->region).read |= access->reads;
    variant.use(array->region).written |= access->stored != nullptr;
  }
}

void placeOwnArrays(LoweredVariant& variant, RegionTable& regions) {
  for (Array& array : variant.arrays) {
    if (array.space == Space::Private) variant.privateBytes += array.size;
    if (array.space != Space::Table) continue;
    if (variant.constantBytes + array.size <= mostTableBytes) {
      variant.constantBytes += array.size;
      continue;
    }
    array.space = Space::Global;
    array.region = static_cast<int>(regions.table(std::move(array.bytes)));
    variant.use(array.region).read = true;
  }
  if (variant.privateBytes > limits::privateBytes)
    throw Refusal(Problem::PrivateMemory,
                  std::to_string(variant.privateBytes) +
                      " bytes of private memory for each work-item, and the limit is " +
                      std::to_string(limits::privateBytes));
}

/// Parameters for memory come first, then the user's scalars, then the range's.
void orderParameters(LoweredVariant& variant, const RegionTable& regions) {
  std::vector<Parameter> scalars = std::exchange(variant.parameters, {});
  const bool mayAlias = variant.mode != Mode::Plain;
  const auto isLocal = [](const Array& array) { return array.space == Space::Local; };
  for (const Array& array : variant.arrays) {
    if (array.space < Space::Global || (mayAlias && isLocal(array))) continue;
    detail::Argument argument{array.region < 0 ? ArgumentKind::Report : ArgumentKind::Memory,
                              static_cast<unsigned>(std::max(array.region, 0)), 0, 0};
    if (array.space == Space::GroupScratch)
      argument = {ArgumentKind::GroupScratch, 0, array.size, 0};
    variant.parameters.push_back({argument, array.placeholder, array.name, false});
  }
  if (mayAlias && any_of(variant.arrays, isLocal))
    variant.parameters.push_back({{ArgumentKind::GroupMemory, 0, 0, 0}, {}, "group_memory", false});

  std::erase_if(scalars,
                [](const Parameter& parameter) { return isUnused(parameter.placeholder); });
  stable_sort(scalars, [](const Parameter& left, const Parameter& right) {
    return std::tie(left.argument.kind, left.argument.index, left.argument.offset) <
           std::tie(right.argument.kind, right.argument.index, right.argument.offset);
  });
  append_range(variant.parameters, scalars);

  for (Array& array : variant.arrays) {
    if (!mayAlias || array.region < 0 || regions[array.region].isFamily) continue;
    const detail::Argument start{ArgumentKind::Start, static_cast<unsigned>(array.region), 0,
                                 pointerSize};
    array.start = variant.parameters.size();
    variant.parameters.push_back({start, {}, array.name + "_start", true});
  }
}

} // namespace

void finalizeInterface(LoweredVariant& variant, RegionTable& regions) {
  std::erase_if(variant.arrays, [](const Array& array) { return isUnused(array.placeholder); });
  recordNeeds(variant);
  placeOwnArrays(variant, regions);
  orderParameters(variant, regions);
  for (std::size_t region = 0; region < variant.uses.size(); ++region)
    if (variant.uses[region].patched && !variant.use(regions[region].parent).read)
      variant.uses[region].patched = false;
}

std::vector<int> keepUsedRegions(LoweredKernel& kernel, const RegionTable& regions) {
  std::vector<bool> isKept(regions.all().size());
  const auto keep = [&](std::size_t used) {
    for (auto region = static_cast<int>(used); region >= 0; region = regions[region].parent)
      isKept[region] = true;
  };
  keep(RegionTable::kernelObject);
  for (std::optional<LoweredVariant>& variant : kernel.variants) {
    if (!variant) continue;
    variant->uses.resize(isKept.size());
    for (const auto& [region, use] : enumerate(variant->uses))
      if (use.patched) keep(region);
    for (const Array& array : variant->arrays)
      if (array.region >= 0) keep(array.region);
    for (const Parameter& parameter : variant->parameters)
      if (namesRegion(parameter.argument)) keep(parameter.argument.index);
  }

  std::vector<int> numbers(isKept.size(), -1);
  for (const auto& [index, region] : enumerate(regions.all())) {
    if (!isKept[index]) continue;
    numbers[index] = static_cast<int>(kernel.regions.size());
    kernel.regions.push_back(region);
    if (region.parent >= 0) kernel.regions.back().parent = numbers[region.parent];
  }
  for (std::optional<LoweredVariant>& variant : kernel.variants) {
    if (!variant) continue;
    for (std::size_t index = 0; index < numbers.size(); ++index)
      if (isKept[index]) variant->uses[numbers[index]] = variant->uses[index];
    variant->uses.resize(kernel.regions.size());
    for (Array& array : variant->arrays)
      if (array.region >= 0) array.region = numbers[array.region];
    for (Parameter& parameter : variant->parameters)
      if (namesRegion(parameter.argument))
        parameter.argument.index = numbers[parameter.argument.index];
  }
  return numbers;
}

} // namespace kiln::translator
