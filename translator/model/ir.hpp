// Conventions in the IR that several passes and the writer share.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <optional>
#include <vector>

namespace kiln::translator {

using Builder = llvm::IRBuilder<>;

/// A snapshot, so that the caller may change the function as it goes.
template <class T>
std::vector<T*> instructionsOf(llvm::Function& function) {
  std::vector<T*> found;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (auto* wanted = llvm::dyn_cast<T>(&instruction)) found.push_back(wanted);
  return found;
}

/// Empty for an indirect call.
inline llvm::StringRef calleeName(const llvm::CallBase& call) {
  const auto* callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand());
  return callee ? callee->getName() : "";
}

std::vector<llvm::CallInst*> callsOf(llvm::Function& function, llvm::StringRef callee);

/// The variable's name in the source, or empty. Inlining and SROA keep it, with suffixes.
llvm::StringRef sourceName(const llvm::Value& value);
/// Does nothing to a constant, or to a value that has a name already.
void suggestSourceName(llvm::Value& value, llvm::StringRef name);

/// Replaces and erases `old`; `replacement` may be null if nothing uses it.
void replaceInstruction(llvm::Instruction& old, llvm::Value* replacement);

/// How an OpenCL built-in takes and gives integers.
enum class Sign : std::uint8_t { Signed, Unsigned, UnsignedResult };

/// A call of an OpenCL built-in. One that returns nothing is a barrier or a fence.
llvm::Value* callOpenCl(Builder& builder, llvm::StringRef name, llvm::Type* result,
                        llvm::ArrayRef<llvm::Value*> arguments, Sign sign = Sign::Signed);

struct OpenClCall {
  llvm::StringRef name;
  Sign sign;
};
std::optional<OpenClCall> asOpenClCall(const llvm::Value& value);

/// The argument of `barrier`, as builtins.hpp defines it.
inline constexpr unsigned localFence = 1;
inline constexpr unsigned globalFence = 2;

/// A call in the entry block that stands for a parameter or an array, since a function's arguments
/// cannot be added to. It is dead code if nothing uses it.
llvm::Value* makePlaceholder(llvm::Function& function, llvm::Type* type, unsigned number);
bool isPlaceholder(const llvm::Value& value);

/// In a lowered function, the placeholder of the array that a pointer is in.
inline const llvm::Value& arrayOfElement(const llvm::Value& pointer) {
  const auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(&pointer);
  return element ? *element->getPointerOperand() : pointer;
}

/// For an array that has a record, the field that a pointer selects.
inline unsigned fieldOfElement(const llvm::Value& pointer) {
  const auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(&pointer);
  return element ? static_cast<unsigned>(
                       llvm::cast<llvm::ConstantInt>(element->getOperand(2))->getZExtValue())
                 : 0;
}

/// A load, store or atomic operation.
struct Access {
  llvm::Instruction* instruction;
  unsigned pointerIndex;
  llvm::Type* type;
  llvm::Value* stored; ///< Null for a load.
  bool reads;

  [[nodiscard]] llvm::Value* pointer() const { return instruction->getOperand(pointerIndex); }
  [[nodiscard]] std::uint64_t size() const {
    return instruction->getDataLayout().getTypeStoreSize(type);
  }
};
std::optional<Access> asAccess(llvm::Instruction& instruction);
std::vector<Access> accessesOf(llvm::Function& function);

/// On a `getelementptr`: it stays within this many bytes of its operand.
inline constexpr llvm::StringLiteral reachMetadata = "kiln.reach";

/// On the entry block's branch, if items beyond the range leave by its first edge.
inline constexpr llvm::StringLiteral guardMetadata = "kiln.guard";
/// On a load that was moved out of a loop, and so past that loop's stores to other arrays.
inline constexpr llvm::StringLiteral hoistedMetadata = "kiln.hoisted";

/// `i64(...)` stands for something that has been refused. It keeps the operands alive, and gives a
/// word about which nothing is known.
inline constexpr llvm::StringLiteral unknownFunction = "kiln.unknown";

/// `i64(ptr)`, for a pointer into an open array: its index there, and the array's length. The index
/// of a pointer into any other array is within the length.
inline constexpr llvm::StringLiteral heapIndexFunction = "kiln.heap_index";
inline constexpr llvm::StringLiteral heapLengthFunction = "kiln.heap_length";

/// These give pointers to the launch's report, and to a word that one group shares.
inline constexpr llvm::StringLiteral reportFunction = "kiln_builtin_report";
inline constexpr llvm::StringLiteral groupFlagFunction = "kiln_builtin_group_flag";
inline constexpr llvm::StringLiteral barrierFunction = "kiln_builtin_barrier";
inline constexpr llvm::StringLiteral groupScratchFunction = "kiln_builtin_group_scratch";
/// `i64(i64 id, i64 first, i64 size, i32 dim)` gives `id`, which lies in that range. It outlasts
/// the passes only in a plain variant that has raw arrays or `standsInByGroups`, until
/// `removeStandIns`.
inline constexpr llvm::StringLiteral withinFunction = "kiln_builtin_within";
inline constexpr llvm::StringLiteral shuffleWidthFunction = "kiln_builtin_shuffle_width";

/// Called like OpenCL built-ins, but defined by the program. Only kernels with groups have them,
/// and they reach the second only if the first gives a value other than 0.
inline constexpr llvm::StringLiteral shuffleWidthHelper = "kiln_shuffle_width";
inline constexpr llvm::StringLiteral shuffleHelper = "kiln_shuffle";

} // namespace kiln::translator
