#include "cpu/plan/lane_kernel.hpp"

#include "cpu/plan/library_calls.hpp"
#include "cpu/plan/variant_facts.hpp"
#include "ir/analysis/accumulation.hpp"
#include "ir/analysis/dependence.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;
using ir::Op;
using ir::Ref;

/// Whether the address is `size * iteration`, plus terms that `isInvariant` in the loop.
bool growsBy(const ir::Polynomial& address, std::int64_t size, Ref iteration,
             function_ref<bool(Ref)> isInvariant) {
  const auto isGrowth = [&](const ir::Monomial& term) {
    return term.scale == size && term.factors == ir::Refs{iteration};
  };
  return any_of(address.monomials, isGrowth) &&
         all_of(address.monomials, [&](const ir::Monomial& term) {
           return isGrowth(term) || all_of(term.factors, isInvariant);
         });
}

void findSequentialLoads(LaneKernel& kernel, Ref loop) {
  const ir::Kernel& code = kernel.code;
  const Ref iteration = code.childrenOf(loop, Op::Iteration).at(0);
  DenseSet<Ref> varying;
  const auto isInvariant = [&](Ref value) { return !varying.contains(value); };
  for (Ref ref = loop; ref < code[loop].end; ++ref) {
    const ir::Instruction& each = code[ref];
    if (each.operation().family != ir::Family::Leaf &&
        !(code.isArithmetic(each) && all_of(each.operands, isInvariant)))
      varying.insert(ref);
    if (each.op != Op::Load || code.arrayOf(each).isWritten) continue;
    const Ref mask = code[each.parent].operand(0);
    const bool isInEachIteration =
        mask == loop || (code[mask].op == Op::And && code[mask].operand(0) == loop &&
                         code[code[mask].operand(1)].op == Op::ExitTest);
    if (isInEachIteration && growsBy(kernel.forms->polynomialOf(each.operand(0)), sizeOf(each.type),
                                     iteration, isInvariant))
      kernel.sequentialLoads[ref] = loop;
  }
}

/// Lanes follow a loop's exit test, so only sequential loads need its count.
void keepUsefulCounts(LaneKernel& kernel) {
  for (Ref ref = 0; ref < kernel.code.size(); ++ref) {
    if (kernel.code[ref].op != Op::Loop || kernel.code[ref].operand(1) == ir::none) continue;
    const std::size_t known = kernel.sequentialLoads.size();
    if (!kernel.usesGroups) findSequentialLoads(kernel, ref);
    if (kernel.sequentialLoads.size() == known) kernel.code[ref].operands.pop_back();
  }
}

/// Lanes say that they have no shuffles, so one whose result is not used is dead.
bool mustRun(const ir::Instruction& each) { return hasEffect(each) && each.op != Op::Shuffle; }

/// A failure's report holds all three ids, whatever the range.
unsigned countDims(const LaneKernel& kernel) {
  const std::vector<bool> isLive = ir::findLive(kernel.code, [&](const ir::Instruction& each) {
    return mustRun(each) && !(each.isAccess() && isReport(kernel.arrayOf(each)));
  });
  std::int64_t last = 0;
  for (const auto& [ref, each] : enumerate(kernel.code))
    if (isLive[ref] && isId(each)) last = std::max(last, each.number);
  return unsigned(last + 1);
}

detail::Accumulation accumulationOf(Op update) {
  using detail::Accumulation;
  switch (update) {
  case Op::AtomicAdd: return Accumulation::Add;
  case Op::AtomicAnd: return Accumulation::And;
  case Op::AtomicOr: return Accumulation::Or;
  case Op::AtomicXor: return Accumulation::Xor;
  case Op::AtomicSignedMin: return Accumulation::SignedMin;
  case Op::AtomicSignedMax: return Accumulation::SignedMax;
  case Op::AtomicUnsignedMin: return Accumulation::UnsignedMin;
  case Op::AtomicUnsignedMax: return Accumulation::UnsignedMax;
  default: throw ir::InvalidKernel("the thread pool cannot accumulate with this atomic");
  }
}

/// The rows of a family are not one stretch of memory, and so have no copy.
void findAccumulators(LaneKernel& kernel, ArrayRef<Region> regions) {
  constexpr std::size_t mostAccumulators = 64;
  for (const auto& [array, source, found] :
       zip(kernel.code.arrays, kernel.variant->arrays, ir::findAccumulations(kernel.code)))
    if (found && !(source.region >= 0 && regions[source.region].isFamily) &&
        kernel.accumulators.size() < mostAccumulators)
      kernel.accumulators.push_back({std::uint32_t(array.parameter), accumulationOf(found->update),
                                     std::uint32_t(sizeOf(found->type)), found->identity});
}

bool hasLastingEffect(const LaneKernel& kernel, const ir::Instruction& each) {
  return each.operation().effect == ir::Effect::Writes &&
         kernel.arrayOf(each).space != Space::Private;
}

/// A block has had no effect, and so can be run again another way, before this instruction.
Ref pointOfNoReturn(const LaneKernel& kernel, bool hasRows) {
  const ir::Kernel& code = kernel.code;
  if (kernel.usesGroups) return 0;
  Ref point = 0;
  bool mayBeSplit = false;
  bool isRowByRow = false;
  for (Ref ref = 0; ref < code.size(); ++ref) {
    const ir::Instruction& each = code[ref];
    if (each.opensRegion()) {
      mayBeSplit = hasRows && !code.constantAt(each.operand(0));
      isRowByRow = false;
    }
    if (kernel.depths[ref] == 0 && !isRowByRow) point = ref;
    if (hasLastingEffect(kernel, each)) return point;
    // Where rows may disagree on a guard, each does all that needs it before the next begins.
    isRowByRow |= mayBeSplit && needsGuard(code, each);
  }
  return code.size();
}

/// The truths on which the first operand of an instruction of these kinds depends.
std::vector<bool> findTestsOf(const ir::Kernel& code, std::initializer_list<Op> users) {
  std::vector<bool> isTest(code.size());
  for (Ref ref = code.size(); ref-- > 0;) {
    const ir::Instruction& each = code[ref];
    if (is_contained(users, each.op)) isTest[each.operand(0)] = true;
    if (!isTest[ref] || each.op == Op::Loop) continue;
    for (const Ref operand : each.operands)
      if (code[operand].type == ir::Type::Bool) isTest[operand] = true;
  }
  return isTest;
}

} // namespace

std::uint32_t LaneKernel::argumentOf(const Value* placeholder) const {
  const auto found = find_if(variant->parameters, [&](const Parameter& parameter) {
    return parameter.placeholder == placeholder;
  });
  return std::uint32_t(found - variant->parameters.begin());
}

bool LaneKernel::isOnlyWritten(const Array& array) const {
  return array.region >= 0 && !variant->uses[array.region].read;
}

std::optional<std::size_t> LaneKernel::accumulatorOf(const Array& array) const {
  const std::uint32_t argument = argumentOf(array.placeholder);
  for (const auto& [index, accumulator] : enumerate(accumulators))
    if (accumulator.argument == argument) return index;
  return std::nullopt;
}

const char* analyseForLanes(LaneKernel& kernel, const LoweredKernel& lowered,
                            const VariantIr& plain, unsigned mostInstructions) {
  if (const char* obstacle = obstacleInData(lowered, lowered.plain())) return obstacle;
  if (const char* obstacle = plain.obstacleToLockstep(mostInstructions)) return obstacle;

  kernel.variant = &lowered.plain();
  kernel.usesGroups = lowered.usesGroups;
  kernel.code = *plain.code();
  kernel.forms = std::make_unique<ir::AffineAnalysis>(kernel.code);
  keepUsefulCounts(kernel);
  kernel.isLive = ir::findLive(kernel.code, mustRun);
  kernel.isUsed = ir::findUsed(kernel.code);
  kernel.dims = countDims(kernel);
  unsigned depth = 0;
  for (Ref ref = 0; ref < kernel.code.size(); ++ref) {
    const ir::Instruction& each = kernel.code[ref];
    kernel.isWork.push_back(plain.isFromSource(ref) &&
                            each.operation().family != ir::Family::Leaf && each.op != Op::GlobalId);
    kernel.depths.push_back(depth);
    depth += int(each.op == Op::Loop) - int(each.op == Op::Repeat);
  }
  kernel.isRepeatable = !kernel.usesGroups && all_of(kernel.code, [&](const ir::Instruction& each) {
    return !hasLastingEffect(kernel, each) || kernel.isOnlyWritten(kernel.arrayOf(each));
  });
  findAccumulators(kernel, lowered.regions);
  return nullptr;
}

/// libmvec rounds otherwise than libm; `fmin` and `fmax` may give either zero; and a group's items
/// may combine their values in an order that depends on the block.
bool hasSameBitsWithoutLanes(const LaneKernel& kernel) {
  return !kernel.usesGroups && none_of(kernel.code, [](const ir::Instruction& each) {
    return (callsLibrary(each.op) && !callsScalarLibrary(each.op)) ||
           is_contained({Op::Fmin, Op::Fmax}, each.op);
  });
}

Spread spreadOf(const LaneKernel& kernel, bool isWide, bool hasRows) {
  const ir::Kernel& code = kernel.code;
  const Ref limit = !isWide               ? 0
                    : kernel.isRepeatable ? code.size()
                                          : pointOfNoReturn(kernel, hasRows);
  // Items that compare a loop's counter with their ids are sure to disagree in the end.
  const std::vector<bool> endsLoop = findTestsOf(code, {Op::Repeat});
  const std::vector<bool> branches = findTestsOf(code, {Op::If, Op::Loop});
  const auto mayAssume = [&](Ref ref) { return ref < limit && !endsLoop[ref]; };

  Spread spread{{}, Strides(code.size())};
  const auto along = [&](Ref ref) {
    return mayAssume(ref) ? Speculation::Assume : Speculation::Guess;
  };
  spread.along = findStrides(code, *kernel.forms, {kernel.laneDim, false, along});
  // Rows have scalars of their own, so all that is worth assuming is that they branch alike.
  const auto across = [&](Ref ref) {
    return mayAssume(ref) && branches[ref] && spread.along[ref].isUniform() ? Speculation::Assume
                                                                            : Speculation::None;
  };
  if (hasRows) spread.across = findStrides(code, *kernel.forms, {kernel.rowDim(), true, across});
  return spread;
}

bool mayStopAfterStoring(const LaneKernel& kernel) {
  const auto testsLate = [&](bool hasRows) {
    const Spread spread = spreadOf(kernel, true, hasRows);
    return any_of(seq(pointOfNoReturn(kernel, hasRows), kernel.code.size()), [&](Ref ref) {
      return spread.along[ref].isTested || spread.across[ref].isTested;
    });
  };
  return kernel.isRepeatable && (testsLate(false) || (kernel.dims > 1 && testsLate(true)));
}

bool accessesColumns(const LaneKernel& kernel, const Spread& spread, const ir::Instruction& each) {
  if (each.op != Op::Load && each.op != Op::Store) return false;
  const Stride& along = spread.along[each.operand(0)];
  return along.kind == Stride::Kind::Variable && !along.isGuess &&
         spread.across[each.operand(0)].isExactly(sizeOf(each.type)) &&
         kernel.arrayOf(each).space != Space::Private;
}

bool loadsSequence(const LaneKernel& kernel, const Spread& spread, Ref load) {
  const auto found = kernel.sequentialLoads.find(load);
  if (found == kernel.sequentialLoads.end()) return false;
  const Ref loop = found->second;
  const Stride& along = spread.along[kernel.code[load].operand(0)];
  const bool isFarApart =
      along.kind == Stride::Kind::Variable || along.amount > 4 * sizeOf(kernel.code[load].type);
  return isFarApart && !along.isGuess && spread.along[kernel.code[loop].operand(1)].isUniform() &&
         spread.along[loop].isUniform() && spread.across[loop].isUniform();
}

} // namespace kiln::translator
