// An *open* array is a raw array whose indices come from data. No launch can know what they reach,
// so it is given the whole heap block, and the kernel makes sure of staying inside:
//
//   x = *p;      =>      i = kiln.heap_index(p); n = kiln.heap_length(p);
//                        kiln.check(i < n, i, n); x = *p;
//
// `lowerFailures` turns the check into a branch, and `lowerPointers` gives the two their values.
#include "passes/failures/check_open_arrays.hpp"

#include "passes/support/markers.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;

Value* askAbout(Builder& builder, StringRef question, Value* pointer) {
  Module& module = *builder.GetInsertBlock()->getModule();
  CallInst* call = builder.CreateCall(
      module.getOrInsertFunction(question, builder.getInt64Ty(), pointer->getType()), pointer);
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  return keepDeviceAddresses(call);
}

const Region* openRegionOf(const Access& access, PointsTo& pointsTo) {
  for (const Target& target : pointsTo.of(*access.pointer())) {
    const Object& object = pointsTo[target];
    if (object.kind == Object::Kind::Region && pointsTo.objects().regions()[object.region].isOpen)
      return &pointsTo.objects().regions()[object.region];
  }
  return nullptr;
}

} // namespace

void checkOpenArrays(Function& function, PointsTo& pointsTo) {
  for (const Access& access : accessesOf(function)) {
    const Region* region = openRegionOf(access, pointsTo);
    if (region == nullptr) continue;
    Builder builder(access.instruction);
    Value* index = askAbout(builder, heapIndexFunction, access.pointer());
    Value* length = askAbout(builder, heapLengthFunction, access.pointer());
    const FunctionCallee check = function.getParent()->getOrInsertFunction(
        indexCheckFunction, builder.getVoidTy(), builder.getInt1Ty(), builder.getInt64Ty(),
        builder.getInt64Ty());
    setAttribute(*builder.CreateCall(check, {builder.CreateICmpULT(index, length), index, length}),
                 subjectAttribute, "heap block of " + region->name);
  }
}

} // namespace kiln::translator
