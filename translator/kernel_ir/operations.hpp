// Which of the kernel IR's types and operations stand for which of LLVM's.
#pragma once

#include "ir/kernel.hpp"
#include "model/lowered_kernel.hpp"

#include <llvm/IR/Instructions.h>

namespace kiln::translator {

namespace ir = detail::ir;

/// A pointer is its offset in bytes, and `Void` stands for any type that the IR lacks.
ir::Type typeOf(const llvm::Type& type);
ir::Space spaceOf(Space space);

/// For an instruction of a lowered function that is one operation on its own operands: all but
/// those operands. Any other is an internal error.
ir::Instruction operationOf(const llvm::Instruction& instruction);

/// The reverse, for LLVM's unary, binary and cast instructions.
std::optional<unsigned> opcodeOf(ir::Op op);
/// For a comparison of reals.
std::optional<llvm::CmpInst::Predicate> predicateOf(ir::Op op);
/// For an atomic that is not a compare-exchange.
llvm::AtomicRMWInst::BinOp updateOf(ir::Op op);

} // namespace kiln::translator
