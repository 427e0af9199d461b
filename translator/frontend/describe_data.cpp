#include "frontend/describe_data.hpp"

#include "compat/clang.hpp"
#include "frontend/containers.hpp"
#include "frontend/describe_layout.hpp"
#include "frontend/find_kernels.hpp"

#include <clang/AST/RecordLayout.h>
#include <clang/AST/VTableBuilder.h>

namespace kiln::translator {
namespace {

using namespace clang;

/// Larger arrays are moved as containers are; the elements of smaller ones may travel by value.
constexpr std::uint64_t smallArrayBytes = 256;

Slot opaqueSlot() {
  Slot slot;
  slot.pointerOffsets = {0};
  return slot;
}

/// A recurring base casts `this` to its derived class, which is the object if it starts there too.
QualType objectOfThis(const CXXRecordDecl& record) {
  const ASTContext& context = record.getASTContext();
  const CXXRecordDecl* derived = recurringDerived(record);
  const bool startsDerived =
      derived && llvm::any_of(derived->bases(), [&](const CXXBaseSpecifier& base) {
        return !base.isVirtual() && base.getType()->getAsCXXRecordDecl() == &record &&
               context.getASTRecordLayout(derived).getBaseClassOffset(&record).isZero();
      });
  return compat::typeOf(startsDerived ? *derived : record);
}

/// Whether it only leads from one of the kernels behind an algorithm to the user's function.
bool leadsToUsersFunction(const FieldDecl& field, const ParsedUnit& parsed) {
  const CXXRecordDecl* held = withoutClosureName(field.getType()->getAsCXXRecordDecl());
  return isInNamespace(*field.getParent(), "kiln::detail") &&
         (field.getType()->isReferenceType() || (held && isUserCode(held->getLocation(), parsed)));
}

/// Whether it is Kiln's own, where those kernels' other members have types that the user gave.
bool isScratch(const FieldDecl& field) {
  return isInNamespace(*field.getParent(), "kiln::detail") && field.getType()->isRecordType() &&
         !field.getType()->getAs<SubstTemplateTypeParmType>();
}

/// Whether its last member is an array that programs index past, as `int data[1]` or `int data[]`.
bool endsInOpenArray(const RecordDecl* record) {
  if (!record || record->isInStdNamespace()) return false;
  const FieldDecl* last = nullptr;
  for (const FieldDecl* field : record->fields()) last = field;
  if (!last || !last->getType()->isArrayType()) return record->hasFlexibleArrayMember();
  const ConstantArrayType* array = record->getASTContext().getAsConstantArrayType(last->getType());
  return !array || array->getZExtSize() <= 1;
}

bool hasLayout(QualType type) {
  const TagDecl* tag = type->getAsTagDecl();
  return type->isReferenceType() || (type->isObjectType() && !type->isIncompleteType() &&
                                     type->isConstantSizeType() && !(tag && tag->isInvalidDecl()));
}

} // namespace

const Shape* ShapeBuilder::shapeOf(QualType type, bool isComplete) {
  const Shape*& known = known_[{type.getCanonicalType().getTypePtr(), isComplete}];
  if (known) return known;
  Shape& shape = shapes_.emplace_back();
  known = &shape;
  shape.size = sizeOf(type);
  shape.alignment = context_.getTypeAlignInChars(type).getQuantity();
  const CXXRecordDecl* record = withoutClosureName(type->getAsCXXRecordDecl());
  shape.isClosure = record && record->isLambda();
  addObject({shape, "", 0, {}, false}, type, isComplete);
  return &shape;
}

Slot ShapeBuilder::slotOfVariable(QualType type) {
  Shape holder;
  addReference({holder, "", 0, {}, false}, type, true);
  Slot slot = std::move(holder.slots.front());
  slot.source = detail::Source::Variable;
  slot.pointerOffsets.clear();
  return slot;
}

void ShapeBuilder::addObject(const Place& place, QualType type, bool isComplete) {
  if (type->isReferenceType()) return addReference(place, type.getNonReferenceType(), false);
  if (const ConstantArrayType* array = context_.getAsConstantArrayType(type))
    return addArray(place, *array);
  if (const CXXRecordDecl* record = type->getAsCXXRecordDecl())
    return addRecord(place, *record, isComplete);
  if (type->isPointerType()) addPointer(place, type->getPointeeType());
  if (type->isMemberFunctionPointerType()) addSlot(place, opaqueSlot());
  if (hasLayout(type)) addMember(place, type);
}

void ShapeBuilder::addArray(Place place, const ConstantArrayType& array) {
  addMember(place, QualType(&array, 0));
  if (array.getZExtSize() == 0) return;
  const QualType element = array.getElementType();
  place.repeats.push_back({sizeOf(element), array.getZExtSize()});
  addObject(place, element, true);
}

void ShapeBuilder::addRecord(const Place& place, const CXXRecordDecl& record, bool isComplete) {
  if (record.isDynamicClass() && (isComplete || record.isEffectivelyFinal()) && !place.inUnion &&
      !record.isInStdNamespace()) {
    addVtables(place, record);
    for (const CXXBaseSpecifier& base : record.vbases()) {
      const CXXRecordDecl& inner = *base.getType()->getAsCXXRecordDecl();
      Place at = place;
      at.offset += context_.getASTRecordLayout(&record).getVBaseClassOffset(&inner).getQuantity();
      addParts(at, inner);
    }
  } else if (record.isDynamicClass()) {
    addSlot({place.shape, joinPath(place.name, "vtable"), place.offset, place.repeats},
            opaqueSlot());
  }
  addParts(place, record);
}

/// Everything but vtable pointers and virtual bases.
void ShapeBuilder::addParts(const Place& place, const CXXRecordDecl& record) {
  if (record.isLambda()) return addCaptures(place, record);
  if (record.getName() == "Kernel" && isInNamespace(record, "kiln")) return;
  if (const std::optional<Container> container = recogniseContainer(record)) {
    addMember(place, compat::typeOf(record));
    const bool isReference =
        container->slot.source == detail::Source::Pointer && container->slot.count == 1;
    return addRegion(place, container->slot, container->element, !isReference);
  }
  addLayout(place.shape, record);
  for (const CXXBaseSpecifier& base : record.bases()) {
    if (base.isVirtual()) continue;
    const CXXRecordDecl& inner = *base.getType()->getAsCXXRecordDecl();
    Place at = place;
    at.offset += context_.getASTRecordLayout(&record).getBaseClassOffset(&inner).getQuantity();
    addParts(at, inner);
  }
  for (const FieldDecl* field : record.fields()) {
    if (field->isBitField() || field->isZeroSize(context_)) continue;
    const bool isLibraryDetail =
        field->getName().starts_with("_M_") || field->getName().starts_with("__") ||
        leadsToUsersFunction(*field, parsed_) ||
        (llvm::hasSingleElement(record.fields()) && !isUserCode(record.getLocation(), parsed_));
    Place at = placeOf(place, *field, isLibraryDetail ? "" : field->getName());
    at.inUnion |= record.isUnion();
    at.isScratch = isScratch(*field);
    addObject(at, field->getType(), true);
  }
}

void ShapeBuilder::addLayout(Shape& shape, const CXXRecordDecl& record) {
  if (!isUserCode(record.getLocation(), parsed_)) return;
  if (std::optional<HostName> type = names_.ofType(compat::typeOf(record)))
    shape.classes.emplace_back(describeLayout(record)).type = std::move(*type);
}

void ShapeBuilder::addCaptures(const Place& place, const CXXRecordDecl& lambda) {
  for (const auto& [capture, field] : llvm::zip(lambda.captures(), lambda.fields())) {
    const ValueDecl* variable = capture.capturesVariable() ? capture.getCapturedVar() : nullptr;
    const QualType type = field->getType();
    // A captured lambda's own captures are named as if they were this one's.
    const CXXRecordDecl* inner =
        withoutClosureName(type.getNonReferenceType()->getAsCXXRecordDecl());
    const Place at = placeOf(place, *field,
                             variable && !(inner && inner->isLambda()) ? variable->getName() : "");
    if (capture.getCaptureKind() == LCK_This)
      addReference(at, objectOfThis(*type->getPointeeCXXRecordDecl()), false);
    else if (variable && type->isReferenceType())
      addReference(at, type.getNonReferenceType(),
                   isa<VarDecl>(variable) && !variable->getType()->isReferenceType());
    else
      addObject(at, type, true);
  }
}

void ShapeBuilder::addVtables(const Place& place, const CXXRecordDecl& record) {
  vtables_.insert(&record);
  Slot slot;
  slot.kind = Slot::Kind::Vtable;
  llvm::raw_string_ostream symbol(slot.vtable);
  mangler_->mangleCXXVTable(&record, symbol);
  const VTableLayout& layout =
      cast<ItaniumVTableContext>(context_.getVTableContext())->getVTableLayout(&record);
  std::map<std::uint64_t, std::uint64_t> addressPoints;
  for (const auto& [subobject, point] : layout.getAddressPoints())
    addressPoints[subobject.getBaseOffset().getQuantity()] =
        (layout.getVTableOffset(point.VTableIndex) + point.AddressPointIndex) * pointerSize;
  for (const auto& [offset, point] : addressPoints) {
    slot.pointerOffsets = {offset};
    slot.addressPoint = point;
    addSlot(place, slot);
  }
}

void ShapeBuilder::addReference(const Place& place, QualType target, bool isComplete) {
  Slot slot = opaqueSlot();
  slot.kind = Slot::Kind::Region;
  slot.count = 1;
  const ConstantArrayType* array = context_.getAsConstantArrayType(target);
  if (!array) array = asStdArray(target->getAsCXXRecordDecl());
  if (array && sizeOf(QualType(array, 0)) > smallArrayBytes) {
    slot.count = array->getZExtSize();
    target = array->getElementType().withCVRQualifiers(target.getCVRQualifiers());
    isComplete = true;
  }
  addRegion(place, slot, target, isComplete);
}

/// A pointer to a class is taken to lead to one object, until the kernel shows otherwise.
void ShapeBuilder::addPointer(const Place& place, QualType target) {
  Slot slot = opaqueSlot();
  const QualType element =
      target->isVoidType() ? context_.UnsignedCharTy : context_.getBaseElementType(target);
  if (!place.inUnion && !place.isScratch && hasLayout(element) && sizeOf(element) != 0) {
    slot.element = shapeOf(element, false);
    slot.isConst = target.isConstant(context_);
    const bool isOpenEnded = endsInOpenArray(element->getAsRecordDecl());
    slot.count = target->isRecordType() && !isOpenEnded ? 1 : 0;
    // What follows such an object is not more of them, and so has no pointers at their offsets.
    if (isOpenEnded) slot.element = shapeOf(context_.UnsignedCharTy, false);
    slot.source = detail::Source::RawPointer;
  }
  addSlot(place, std::move(slot));
}

/// A container in a union may not be there at launch, so the runtime must not follow it.
void ShapeBuilder::addRegion(const Place& place, Slot slot, QualType element, bool isComplete) {
  if (place.inUnion || !hasLayout(element)) {
    slot.kind = Slot::Kind::Opaque;
  } else {
    slot.element = shapeOf(element, isComplete);
    slot.isConst = element.isConstant(context_);
  }
  addSlot(place, std::move(slot));
}

void ShapeBuilder::addSlot(const Place& place, Slot slot) {
  slot.name = place.name;
  slot.repeats = place.repeats;
  slot.isScratch = place.isScratch;
  slot.extentOffset += place.offset;
  for (std::uint64_t& offset : slot.pointerOffsets) offset += place.offset;
  place.shape.slots.push_back(std::move(slot));
}

void ShapeBuilder::addMember(const Place& place, QualType type) const {
  if (!place.repeats.empty()) return;
  const QualType element = context_.getBaseElementType(type);
  place.shape.members.push_back({place.name, place.offset, sizeOf(type),
                                 type->isArrayType() ? sizeOf(element) : 0,
                                 element->isUnsignedIntegerOrEnumerationType()});
}

ShapeBuilder::Place ShapeBuilder::placeOf(const Place& outer, const FieldDecl& field,
                                          StringRef name) const {
  Place place = outer;
  place.name = joinPath(outer.name, name.str());
  place.offset += context_.getFieldOffset(&field) / context_.getCharWidth();
  return place;
}

} // namespace kiln::translator
