//   load i32 %p, align 2    =>    or (zext (load i16 %p)), (shl (zext (load i16 %p + 2)), 16)
//
// Hosts and devices are little-endian.
#include "passes/legalize/split_unaligned.hpp"

#include "model/ir.hpp"

namespace kiln::translator {

using namespace llvm;

void splitUnaligned(Function& function) {
  for (const Access& access : accessesOf(function)) {
    if (access.instruction->isAtomic() || !access.type->isSingleValueType() ||
        access.type->isVectorTy())
      continue;
    const Align alignment = getLoadStoreAlignment(access.instruction);
    const auto step = static_cast<unsigned>(alignment.value());
    if (step >= access.size()) continue;

    Builder builder(access.instruction);
    Type* whole = builder.getIntNTy(static_cast<unsigned>(8 * access.size()));
    Type* piece = builder.getIntNTy(8 * step);
    // The value may be a load that has been split since the list was made.
    Value* bits = access.stored
                      ? builder.CreateBitOrPointerCast(access.instruction->getOperand(0), whole)
                      : nullptr;
    for (std::uint64_t offset = 0; offset < access.size(); offset += step) {
      Value* place =
          builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), access.pointer(), offset);
      if (access.stored) {
        builder.CreateAlignedStore(builder.CreateTrunc(builder.CreateLShr(bits, 8 * offset), piece),
                                   place, alignment);
      } else {
        Value* part = builder.CreateZExt(builder.CreateAlignedLoad(piece, place, alignment), whole);
        bits = bits ? builder.CreateOr(bits, builder.CreateShl(part, 8 * offset)) : part;
      }
    }
    replaceInstruction(*access.instruction,
                       access.stored ? nullptr : builder.CreateBitOrPointerCast(bits, access.type));
  }
}

} // namespace kiln::translator
