//   struct [[gnu::packed]] S { char tag; int value; } s;
//   int* p = &s.value;
//
//   load i32 %p, align 4    =>    load i32 %p, align 1
//
// `splitUnaligned` then splits the access.
#include "passes/pointers/infer_alignment.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;

/// Whether some scalar is misaligned in an object of this type that lies at `offset`.
bool hasMisalignedPart(Type& type, std::uint64_t offset, const DataLayout& layout) {
  if (auto* array = dyn_cast<ArrayType>(&type)) {
    Type& element = *array->getElementType();
    return hasMisalignedPart(
        element, offset | (array->getNumElements() > 1 ? layout.getTypeAllocSize(&element) : 0UL),
        layout);
  }
  auto* record = dyn_cast<StructType>(&type);
  if (!record) return !isAligned(layout.getABITypeAlign(&type), offset);
  return any_of(seq(record->getNumElements()), [&](unsigned index) {
    const std::uint64_t position = layout.getStructLayout(record)->getElementOffset(index);
    return hasMisalignedPart(*record->getElementType(index), offset | position, layout);
  });
}

class AlignmentInference {
public:
  AlignmentInference(PointsTo& pointsTo, const DataLayout& layout)
      : pointsTo_(pointsTo), layout_(layout) {}

  /// Lowers `claimed` to what the target's object and offset guarantee.
  Align alignmentAt(const Target& target, Align claimed) {
    const Object& object = pointsTo_[target];
    if (object.kind == Object::Kind::Region) {
      // An array of bytes says nothing of what it holds, so there the access is trusted.
      const Shape& element = *pointsTo_.objects().regions()[object.region].slot.element;
      if (element.size > 1) claimed = std::min(claimed, Align(element.alignment));
    } else if (object.kind != Object::Kind::Private && object.kind != Object::Kind::Table) {
      return claimed;
    } else if (isPacked(target)) {
      claimed = commonAlignment(claimed, target.stride);
    }
    return target.isExact() || isPacked(target) ? commonAlignment(claimed, target.offset) : claimed;
  }

private:
  bool isPacked(const Target& target) {
    const auto [entry, isNew] = packed_.try_emplace(target.object);
    if (isNew)
      entry->second = any_of(pointsTo_[target].values, [&](Value* variable) {
        const auto* local = dyn_cast<AllocaInst>(variable);
        return hasMisalignedPart(local ? *local->getAllocatedType()
                                       : *cast<GlobalVariable>(variable)->getValueType(),
                                 0, layout_);
      });
    return entry->second;
  }

  PointsTo& pointsTo_;
  const DataLayout& layout_;
  DenseMap<unsigned, bool> packed_;
};

} // namespace

bool inferAlignment(Function& function, PointsTo& pointsTo) {
  AlignmentInference inference(pointsTo, function.getDataLayout());
  bool changed = false;
  for (const Access& access : accessesOf(function)) {
    if (access.instruction->isAtomic() || access.type->isPointerTy()) continue;
    Align alignment(access.size());
    for (const Target& target : pointsTo.of(*access.pointer()))
      alignment = inference.alignmentAt(target, alignment);
    if (alignment == access.size()) continue;
    if (auto* load = dyn_cast<LoadInst>(access.instruction))
      load->setAlignment(alignment);
    else
      cast<StoreInst>(access.instruction)->setAlignment(alignment);
    changed = true;
  }
  return changed;
}

} // namespace kiln::translator
