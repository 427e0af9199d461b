//   every access is of a float        =>    values[i]
//   the array has a record            =>    bodies[i].mass
//   accesses have several types       =>    ((__global float_any*)bytes)[i]
//   the index counts bytes            =>    *(__global float_any*)(bytes + i)
#include "emit/places.hpp"

#include "emit/c_types.hpp"
#include "model/refusal.hpp"

namespace kiln::translator {

using namespace llvm;

Places::Places(const std::vector<ArraySpelling>& arrays) {
  for (const ArraySpelling& spelling : arrays) arrays_[spelling.array->placeholder] = &spelling;
}

bool Places::isUnsigned(const Value& pointer, const Type& type) const {
  const ArraySpelling& array = arrayOf(pointer);
  if (array.array->record) return array.array->fields[fieldOfElement(pointer)].isUnsigned;
  return array.element == &type ? array.isUnsigned : array.array->isUnsigned;
}

std::string Places::vectorType(const VectorAccess& vector) const {
  const Value& pointer = *getLoadStorePointerOperand(vector.anchor);
  const Type& type = *arrayOf(pointer).array->record->getElementType(fieldOfElement(pointer));
  return typeName(type, isUnsigned(pointer, type)) + std::to_string(vector.components.size());
}

Expression Places::element(const Value& pointer, const Expression& index, const Type& type,
                           bool isVolatile) {
  const ArraySpelling& array = arrayOf(pointer);
  if (array.array->record)
    return {array.name + "[" + index.text + "]." + array.fieldNames[fieldOfElement(pointer)]};
  std::string name = typeName(type, isUnsigned(pointer, type));
  const bool needsAlias = array.isPunned && !type.isIntegerTy(8);
  if (needsAlias) name = punned(name);
  const std::string asPointer =
      "(" + array.qualifiers() + (isVolatile ? "volatile " : "") + name + "*)";

  const auto* step = dyn_cast<GetElementPtrInst>(&pointer);
  if (step && step->getSourceElementType() != &type) {
    if (!step->getSourceElementType()->isIntegerTy(8)) throw unexpected(*step);
    const Expression bytes = array.element->isIntegerTy(8)
                                 ? Expression{array.name}
                                 : unary("(" + array.qualifiers() + "char*)", {array.name});
    return unary("*" + asPointer, binary(bytes, "+", index, Precedence::Sum));
  }
  const bool needsCast = needsAlias || isVolatile || array.element != &type;
  return {(needsCast ? "(" + asPointer + array.name + ")" : array.name) + "[" + index.text + "]"};
}

Expression Places::address(const Value& pointer, const Expression& index, const Type& type,
                           bool asUnsigned) {
  const ArraySpelling& array = arrayOf(pointer);
  const Expression plain = unary("&", element(pointer, index, type));
  return array.isPunned || isUnsigned(pointer, type) != asUnsigned
             ? unary("(" + array.qualifiers() + typeName(type, asUnsigned) + "*)", plain)
             : plain;
}

Expression Places::wholeVector(const VectorAccess& vector, const Expression& index) {
  const Value& first = *getLoadStorePointerOperand(vector.components[0]);
  const ArraySpelling& array = arrayOf(first);
  const Type& component = *array.array->record->getElementType(fieldOfElement(first));
  const std::string type = array.array->isWritten ? punned(vectorType(vector)) : vectorType(vector);
  return unary("*(" + array.qualifiers() + type + "*)&", element(first, index, component));
}

} // namespace kiln::translator
