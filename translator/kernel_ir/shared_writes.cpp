//   sum += a[i];                  a race
//   if (n > 0) last = i;          a race, as the test is the same in every item
//   if (i == 0) first = a[i];     none
//   isDone = true;                harmless, as every item writes the same value
#include "kernel_ir/shared_writes.hpp"

#include "ir/analysis/affine_analysis.hpp"

#include <map>

namespace kiln::translator {
namespace {

using namespace llvm;
using ir::Op;
using ir::Ref;

/// By instruction: whether its value may differ between items.
std::vector<bool> findDiffering(const ir::Kernel& code) {
  std::vector<bool> differs(code.size());
  for (Ref ref = 0; ref < code.size(); ++ref) {
    const ir::Instruction& each = code[ref];
    // A loop's first iteration is enough for a race.
    const ir::Refs operands = each.op == Op::Loop ? ir::Refs{each.operand(0)} : each.operands;
    differs[ref] =
        is_contained({Op::GlobalId, Op::LocalId, Op::GroupId, Op::Phi, Op::Iteration}, each.op) ||
        (each.isAccess() && code.arrayOf(each).isWritten) ||
        any_of(operands, [&](Ref operand) { return differs[operand]; });
  }
  return differs;
}

} // namespace

Faults findSharedWrites(const VariantIr& plainIr, const LoweredKernel& lowered) {
  const ir::Kernel& code = *plainIr.code();
  const std::vector<bool> differs = findDiffering(code);
  struct Place {
    Ref byEveryItem = ir::none;
    bool getsDifferentValues = false;
  };
  std::map<std::pair<int, std::int64_t>, Place> places;
  std::optional<ir::AffineAnalysis> forms;
  for (Ref ref = 0; ref < code.size(); ++ref) {
    const ir::Instruction& store = code[ref];
    const int region = store.op == Op::Store ? lowered.plain().arrays[store.array].region : -1;
    if (region < 0 || !lowered.regions[region].isSingleObject()) continue;
    if (!forms) forms.emplace(code);
    const ir::Polynomial offset = forms->polynomialOf(store.operand(0));
    if (!offset.monomials.empty()) continue;
    Place& place = places[{region, offset.constant}];
    place.getsDifferentValues |= differs[store.operand(1)];
    if (place.byEveryItem == ir::none && !differs[code[store.parent].operand(0)])
      place.byEveryItem = ref;
  }

  Faults warnings;
  for (const auto& [where, place] : places) {
    if (place.byEveryItem == ir::none || !place.getsDifferentValues) continue;
    const Region& region = lowered.regions[where.first];
    const Shape::Member* member = region.slot.element->memberAt(where.second);
    warnings.push_back({Problem::SharedWrite,
                        quote(joinPath(region.name, member ? member->nameAt(where.second) : "")),
                        plainIr.locationOf(place.byEveryItem)});
  }
  return warnings;
}

} // namespace kiln::translator
