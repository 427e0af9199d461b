//   %next = add i8 %i, 1
//   %wide = sext %next to i64           true, as it reaches the `getelementptr`
//   getelementptr %array, %wide
#include "analysis/wrapped_index.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PatternMatch.h>

namespace kiln::translator {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

bool extendsNarrowSign(const Instruction& instruction) {
  if (match(&instruction, m_AShr(m_Shl(m_Value(), m_Constant()), m_Constant()))) return true;
  if (!isa<SExtInst>(instruction)) return false;
  const Value& source = *instruction.getOperand(0);
  return (source.getType()->isIntegerTy(8) || source.getType()->isIntegerTy(16)) &&
         !isa<LoadInst, CallInst>(source);
}

} // namespace

bool isWrappedIndex(const Instruction& instruction) {
  if (!extendsNarrowSign(instruction)) return false;
  // Past this, a search of every such value could take quadratic time, and concealing is harmless.
  constexpr std::size_t mostValues = 256;
  SetVector<const Value*> reached;
  reached.insert(&instruction);
  for (std::size_t index = 0; index < reached.size(); ++index) {
    for (const User* user : reached[index]->users()) {
      if (isa<GetElementPtrInst>(user) || reached.size() == mostValues) return true;
      if (user->getType()->isIntegerTy() &&
          isa<BinaryOperator, CastInst, PHINode, SelectInst, FreezeInst>(user))
        reached.insert(user);
    }
  }
  return false;
}

} // namespace kiln::translator
