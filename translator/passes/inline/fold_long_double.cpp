// No device has `long double`, but `std::generate_canonical` computes constants with it:
//
//   (size_t)(std::log(4294967296.0L) / std::log(2.0L))    =>    32
//
// LLVM folds the arithmetic, but not the logarithms, nor a loop until it is unrolled.
#include "passes/inline/fold_long_double.hpp"

#include "model/ir.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <cmath>
#include <cstring>
#include <limits>

namespace kiln::translator {
namespace {

using namespace llvm;

/// The translator runs where the program will, so its own `long double` is the program's.
bool isLongDouble(const Value& value) {
  const Type* type = value.getType();
  return type->isFloatingPointTy() && !type->isDoubleTy() &&
         type->getFPMantissaWidth() == std::numeric_limits<long double>::digits;
}

bool foldLogarithms(Function& function) {
  bool folded = false;
  for (CallInst* call : instructionsOf<CallInst>(function)) {
    if (!isLongDouble(*call) ||
        (call->getIntrinsicID() != Intrinsic::log && calleeName(*call) != "logl"))
      continue;
    const auto* operand = dyn_cast<ConstantFP>(call->getArgOperand(0));
    if (!operand) continue;
    const APInt bits = operand->getValue().bitcastToAPInt();
    std::array<std::uint64_t, 2> words{bits.getRawData()[0], bits.getRawData()[1]};
    long double value = 0;
    std::memcpy(&value, words.data(), sizeof value);
    value = std::log(value);
    std::memcpy(words.data(), &value, sizeof value);
    replaceInstruction(*call,
                       ConstantFP::get(call->getType(), APFloat(operand->getValue().getSemantics(),
                                                                APInt(bits.getBitWidth(), words))));
    folded = true;
  }
  return folded;
}

bool markLoops(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  bool marked = false;
  for (const Instruction& instruction : instructions(function))
    if (Loop* loop = loops.getLoopFor(instruction.getParent()); loop && isLongDouble(instruction)) {
      addStringMetadataToLoop(loop, "llvm.loop.unroll.full", 1);
      marked = true;
    }
  return marked;
}

} // namespace

void foldLongDouble(Function& function, Simplifier& simplifier) {
  if (none_of(instructions(function), isLongDouble)) return;
  if (foldLogarithms(function)) simplifier.simplify(function);
  if (!markLoops(function)) return;
  simplifier.unroll(function);
  simplifier.simplify(function);
}

} // namespace kiln::translator
