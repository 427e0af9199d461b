//   memcpy(align 4 %to, align 4 %from, 8)    =>    %a = load i32 %from; %b = load i32 %from + 4
//                                                  store %a, %to; store %b, %to + 4
//
// A long or variable length gives a loop instead. For `memmove` it runs backwards if %to > %from.
#include "passes/legalize/lower_mem_intrinsics.hpp"

#include "model/ir.hpp"
#include "passes/support/markers.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace kiln::translator {
namespace {

using namespace llvm;

constexpr std::uint64_t widestWord = 8;
constexpr std::uint64_t mostUnrolledWords = 16;

class MemIntrinsicLowering {
public:
  explicit MemIntrinsicLowering(MemIntrinsic& move)
      : move_(move), transfer_(dyn_cast<MemTransferInst>(&move)), builder_(&move) {
    wordSize_ = std::min(widestWord, move.getDestAlign().valueOrOne().value());
    if (transfer_)
      wordSize_ = std::min(wordSize_, transfer_->getSourceAlign().valueOrOne().value());
  }

  void lower() {
    const auto* length = dyn_cast<ConstantInt>(move_.getLength());
    if (length && length->getZExtValue() <= mostUnrolledWords * wordSize_)
      unroll(length->getZExtValue());
    else
      loop();
    move_.eraseFromParent();
  }

private:
  Value* word(Type* type, function_ref<Value*(Value*)> place) {
    const unsigned bits = type->getIntegerBitWidth();
    if (transfer_)
      return builder_.CreateAlignedLoad(type, place(transfer_->getRawSource()), Align(bits / 8));
    return builder_.CreateMul(builder_.CreateZExt(cast<MemSetInst>(move_).getValue(), type),
                              builder_.getInt(APInt::getSplat(bits, APInt(8, 1))));
  }

  /// Every load comes before the first store, which suits `memmove` too.
  void unroll(std::uint64_t length) {
    SmallVector<std::pair<Value*, Value*>> stores;
    for (std::uint64_t offset = 0; offset < length;) {
      const std::uint64_t size = std::min(wordSize_, bit_floor(length - offset));
      const auto place = [&](Value* base) {
        return builder_.CreateConstInBoundsGEP1_64(builder_.getInt8Ty(), base, offset);
      };
      stores.emplace_back(word(builder_.getIntNTy(static_cast<unsigned>(8 * size)), place),
                          place(move_.getRawDest()));
      offset += size;
    }
    for (const auto& [value, pointer] : stores)
      builder_.CreateAlignedStore(value, pointer,
                                  Align(value->getType()->getIntegerBitWidth() / 8));
  }

  void loop() {
    Value* length = builder_.CreateZExt(move_.getLength(), builder_.getInt64Ty());
    const unsigned zeros = computeKnownBits(length, move_.getDataLayout()).countMinTrailingZeros();
    const std::uint64_t size = std::min(wordSize_, std::uint64_t{1} << std::min(zeros, 3U));
    Type* type = builder_.getIntNTy(static_cast<unsigned>(8 * size));
    Value* count = builder_.CreateExactUDiv(length, builder_.getInt64(size));
    const Value* target = getUnderlyingObject(move_.getRawDest());
    const Value* origin = transfer_ ? getUnderlyingObject(transfer_->getRawSource()) : nullptr;
    const bool mayOverlap =
        isa<MemMoveInst>(move_) &&
        (target == origin || !(isa<AllocaInst>(target) || isa<AllocaInst>(origin)) ||
         isa<PHINode, SelectInst, LoadInst>(target) || isa<PHINode, SelectInst, LoadInst>(origin));
    Value* backwards = mayOverlap ? keepDeviceAddresses(builder_.CreateICmpUGT(
                                        move_.getRawDest(), transfer_->getRawSource()))
                                  : nullptr;

    BasicBlock* before = move_.getParent();
    BasicBlock* after = before->splitBasicBlock(&move_);
    BasicBlock* test = BasicBlock::Create(move_.getContext(), "", before->getParent(), after);
    BasicBlock* body = BasicBlock::Create(move_.getContext(), "", before->getParent(), after);
    before->getTerminator()->setSuccessor(0, test);
    builder_.SetInsertPoint(test);
    PHINode* done = builder_.CreatePHI(builder_.getInt64Ty(), 2);
    builder_.CreateCondBr(builder_.CreateICmpULT(done, count), body, after);

    builder_.SetInsertPoint(body);
    Value* next = builder_.CreateAdd(done, builder_.getInt64(1));
    Value* index =
        backwards ? builder_.CreateSelect(backwards, builder_.CreateSub(count, next), done) : done;
    const auto place = [&](Value* base) {
      // For the points-to analysis: a known length may span several members, and any other is taken
      // to stay in one array.
      auto* element = cast<GetElementPtrInst>(builder_.CreateGEP(type, base, index));
      if (auto* known = dyn_cast<ConstantInt>(length))
        element->setMetadata(reachMetadata,
                             MDNode::get(move_.getContext(), ConstantAsMetadata::get(known)));
      else
        element->setIsInBounds();
      return element;
    };
    Value* value = word(type, place);
    builder_.CreateAlignedStore(value, place(move_.getRawDest()), Align(size));
    builder_.CreateBr(test);
    done->addIncoming(builder_.getInt64(0), before);
    done->addIncoming(next, body);
  }

  MemIntrinsic& move_;
  MemTransferInst* transfer_;
  Builder builder_;
  std::uint64_t wordSize_;
};

} // namespace

void lowerMemIntrinsics(Function& function) {
  const std::vector<MemIntrinsic*> moves = instructionsOf<MemIntrinsic>(function);
  for (MemIntrinsic* move : reverse(moves)) MemIntrinsicLowering(*move).lower();
}

} // namespace kiln::translator
