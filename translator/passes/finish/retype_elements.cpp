//   %p = getelementptr i32, %array, 2    =>    %q = getelementptr i64, %array, 1
//   load i64 %p                                load i64 %q
#include "passes/finish/retype_elements.hpp"

#include "model/ir.hpp"

namespace kiln::translator {

using namespace llvm;

void retypeElements(Function& function) {
  for (const Access& access : accessesOf(function)) {
    auto* element = dyn_cast<GetElementPtrInst>(access.pointer());
    APInt offset(64, 0);
    if (!element || element->getResultElementType() == access.type ||
        !element->accumulateConstantOffset(function.getDataLayout(), offset))
      continue;
    Builder builder(access.instruction);
    const auto size = static_cast<std::int64_t>(access.size());
    const bool isTyped = offset.srem(size) == 0;
    access.instruction->setOperand(
        access.pointerIndex,
        builder.CreateGEP(isTyped ? access.type : builder.getInt8Ty(), element->getPointerOperand(),
                          builder.getInt(offset.sdiv(isTyped ? size : 1))));
    if (element->use_empty()) element->eraseFromParent();
  }
}

} // namespace kiln::translator
