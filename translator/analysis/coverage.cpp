#include "analysis/coverage.hpp"

#include "model/ir.hpp"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Operator.h>

#include <set>

namespace kiln::translator {
namespace {

using namespace llvm;

/// The product of at most one global id and one parameter; -1 stands for neither.
using Monomial = std::pair<int, int>;
using Polynomial = std::map<Monomial, std::int64_t>;
constexpr Monomial one{-1, -1};
constexpr unsigned deepestIndex = 12;
constexpr std::uint64_t largestElement = 256;

std::optional<Polynomial> multiply(const Polynomial& left, const Polynomial& right) {
  Polynomial product;
  for (const auto& [first, firstFactor] : left)
    for (const auto& [second, secondFactor] : right) {
      std::int64_t factor = 0;
      if (std::min(first.first, second.first) >= 0 || std::min(first.second, second.second) >= 0 ||
          MulOverflow(firstFactor, secondFactor, factor) || !isInt<48>(factor))
        return std::nullopt;
      product[{std::max(first.first, second.first), std::max(first.second, second.second)}] +=
          factor;
    }
  return product;
}

class IndexReader {
public:
  explicit IndexReader(const LoweredVariant& variant) : variant_(variant) {}

  /// The exact value, so nothing where an operation may wrap round.
  [[nodiscard]] std::optional<Polynomial> read(const Value& value, unsigned depth = 0) const {
    if (const auto* constant = dyn_cast<ConstantInt>(&value))
      return isInt<48>(constant->getSExtValue())
                 ? std::optional(Polynomial{{one, constant->getSExtValue()}})
                 : std::nullopt;
    if (isPlaceholder(value)) return parameter(value);
    const auto* instruction = dyn_cast<Instruction>(&value);
    if (!instruction || depth > deepestIndex) return std::nullopt;
    if (const auto call = asOpenClCall(value); call && call->name == "get_global_id")
      return Polynomial{
          {{static_cast<int>(cast<ConstantInt>(instruction->getOperand(0))->getZExtValue()), -1},
           1}};
    const bool isIdCast = isa<TruncInst>(value) && asOpenClCall(*instruction->getOperand(0));
    if (isa<SExtInst>(value) || isIdCast) return read(*instruction->getOperand(0), depth + 1);

    const auto* operation = dyn_cast<OverflowingBinaryOperator>(&value);
    if (!operation || !(operation->hasNoSignedWrap() || value.getType()->isIntegerTy(64)))
      return std::nullopt;
    std::optional<Polynomial> left = read(*operation->getOperand(0), depth + 1);
    const std::optional<Polynomial> right = read(*operation->getOperand(1), depth + 1);
    if (!left || !right) return std::nullopt;
    if (operation->getOpcode() == Instruction::Mul) return multiply(*left, *right);
    if (operation->getOpcode() != Instruction::Add) return std::nullopt;
    for (const auto& [monomial, factor] : *right) (*left)[monomial] += factor;
    return left;
  }

private:
  [[nodiscard]] std::optional<Polynomial> parameter(const Value& placeholder) const {
    for (const auto& [index, known] : enumerate(variant_.parameters)) {
      if (known.placeholder != &placeholder) continue;
      // An offset is only ever added to its `get_global_id`, which stands for the sum here.
      if (known.argument.kind == detail::ArgumentKind::GlobalOffset) return Polynomial();
      if (known.argument.kind == detail::ArgumentKind::Value ||
          known.argument.kind == detail::ArgumentKind::GlobalSize)
        return Polynomial{{{-1, static_cast<int>(index)}, 1}};
    }
    return std::nullopt;
  }

  const LoweredVariant& variant_;
};

/// `bytes` is the offset of an item's element, with no constant term.
detail::Coverage toCoverage(const Polynomial& bytes, std::int64_t elementSize) {
  detail::Coverage coverage{false, {{-1, 0}, {-1, 0}}};
  for (const auto& [monomial, factor] : bytes) {
    const auto [dim, parameter] = monomial;
    if (factor == 0) continue;
    if (dim < 0 || factor % elementSize != 0) return {};
    if (dim == 0) {
      if (parameter >= 0 || factor != elementSize) return {};
      coverage.known = true;
    } else {
      if (coverage.pitch[dim - 1].factor != 0) return {};
      coverage.pitch[dim - 1] = {parameter, factor / elementSize};
    }
  }
  return coverage;
}

/// Past the guard, if there is one.
const BasicBlock& firstBlockOfItem(const Function& function) {
  const BasicBlock& entry = function.getEntryBlock();
  return entry.getTerminator()->hasMetadata(guardMetadata) ? *entry.getTerminator()->getSuccessor(1)
                                                           : entry;
}

} // namespace

void findCoverage(LoweredVariant& variant, const RegionTable& regions) {
  const PostDominatorTree postDominators(*variant.function);
  const IndexReader reader(variant);
  const std::vector<StoreInst*> stores = instructionsOf<StoreInst>(*variant.function);
  const DataLayout& layout = variant.function->getDataLayout();
  for (const Array& array : variant.arrays) {
    if (array.region < 0 || array.space != Space::Global) continue;
    const Region& region = regions[array.region];
    const std::uint64_t elementSize = region.slot.element->size;
    if (variant.use(array.region).read || region.isFamily || region.isObject() ||
        elementSize > largestElement)
      continue;

    std::map<Polynomial, std::set<std::uint64_t>> storedBytes;
    for (const StoreInst* store : stores) {
      const auto* element = dyn_cast<GetElementPtrInst>(store->getPointerOperand());
      if (!element || element->getPointerOperand() != array.placeholder ||
          !postDominators.dominates(store->getParent(), &firstBlockOfItem(*variant.function)))
        continue;
      std::optional<Polynomial> bytes = reader.read(*element->getOperand(1));
      const auto scale =
          static_cast<std::int64_t>(layout.getTypeAllocSize(element->getSourceElementType()));
      if (bytes) bytes = multiply(*bytes, {{one, scale}});
      if (!bytes) continue;
      auto first = static_cast<std::uint64_t>((*bytes)[one]);
      if (array.record)
        first += layout.getStructLayout(array.record)->getElementOffset(fieldOfElement(*element));
      bytes->erase(one);
      for (std::uint64_t byte = 0;
           byte < layout.getTypeStoreSize(store->getValueOperand()->getType()); ++byte)
        if (first + byte < elementSize) storedBytes[*bytes].insert(first + byte);
    }
    for (const auto& [index, bytes] : storedBytes)
      if (const detail::Coverage coverage =
              toCoverage(index, static_cast<std::int64_t>(elementSize));
          coverage.known && bytes.size() == elementSize)
        variant.use(array.region).coverage = coverage;
  }
}

} // namespace kiln::translator
