//   %total = alloca float                         %$total. = alloca float
//   %likely = call @llvm.expect(%c, 1)      =>    br %c, ...
//   br %likely, ...
//
// A source name is spelled `$name.`, so it can be found under the suffixes that LLVM adds.
#include "passes/inline/strip_hints.hpp"

#include "model/ir.hpp"

#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>

namespace kiln::translator {
namespace {

using namespace llvm;

/// Empty for Clang's own temporaries, which have a dot in their names or are listed here.
StringRef variableName(StringRef name) {
  if (!name.consume_back(".addr") && name.contains('.')) return "";
  const StringRef stem = name.rtrim("0123456789");
  return name.starts_with("__") || is_contained<std::initializer_list<StringRef>>(
                                       {"retval", "tmp", "coerce", "this"}, stem)
             ? ""
             : name;
}

void keepSourceNames(Function& function, bool isUsers) {
  std::vector<std::pair<AllocaInst*, std::string>> variables;
  for (Argument& argument : function.args()) argument.setName("");
  for (BasicBlock& block : function) block.setName("");
  for (Instruction& instruction : instructions(function)) {
    if (auto* variable = dyn_cast<AllocaInst>(&instruction); variable && isUsers)
      variables.emplace_back(variable, variableName(variable->getName()));
    instruction.setName("");
  }
  // SROA will replace a variable that is stored once by the stored value, so name that too.
  for (const auto& [variable, name] : variables) {
    suggestSourceName(*variable, name);
    SmallVector<Value*> stored;
    for (User* user : variable->users())
      if (auto* store = dyn_cast<StoreInst>(user); store && store->getPointerOperand() == variable)
        stored.push_back(store->getValueOperand());
    if (stored.size() == 1 && !stored[0]->getType()->isPointerTy())
      suggestSourceName(*stored[0], name);
  }
}

/// Only `byval` changes what a call does.
AttributeList essentials(const AttributeList& attributes, LLVMContext& context,
                         unsigned parameters) {
  AttributeList kept;
  for (unsigned index = 0; index < parameters; ++index)
    if (attributes.hasParamAttr(index, Attribute::ByVal))
      kept = kept.addParamAttributes(context, index,
                                     AttrBuilder(context, attributes.getParamAttrs(index)));
  return kept;
}

void stripIntrinsic(IntrinsicInst& call) {
  switch (call.getIntrinsicID()) {
  case Intrinsic::expect:
  case Intrinsic::expect_with_probability:
  case Intrinsic::launder_invariant_group:
  case Intrinsic::strip_invariant_group:
  case Intrinsic::threadlocal_address:
  case Intrinsic::ptr_annotation:
  case Intrinsic::arithmetic_fence: return replaceInstruction(call, call.getArgOperand(0));
  case Intrinsic::is_constant:
    return replaceInstruction(call, ConstantInt::getFalse(call.getType()));
  case Intrinsic::objectsize:
    return replaceInstruction(
        call, ConstantInt::getSigned(call.getType(),
                                     cast<ConstantInt>(call.getArgOperand(1))->isOne() ? 0 : -1));
  case Intrinsic::stacksave:
  case Intrinsic::invariant_start:
    return replaceInstruction(call, PoisonValue::get(call.getType()));
  case Intrinsic::stackrestore:
  case Intrinsic::invariant_end:
  case Intrinsic::var_annotation:
  case Intrinsic::prefetch: return replaceInstruction(call, nullptr);
  default: break;
  }
}

/// An empty statement hands each input that is tied to an output through unchanged.
void stripEmptyAssembly(CallInst& call) {
  const auto& assembly = *cast<InlineAsm>(call.getCalledOperand());
  const StringRef text = StringRef(assembly.getAsmString()).trim();
  if (!text.empty() && (!text.starts_with("#") || text.contains('\n'))) return;

  const InlineAsm::ConstraintInfoVector constraints = assembly.ParseConstraints();
  SmallVector<Value*> operands;
  unsigned nextArgument = 0;
  for (const InlineAsm::ConstraintInfo& constraint : constraints)
    operands.push_back(constraint.hasArg() ? call.getArgOperand(nextArgument++) : nullptr);

  Builder builder(&call);
  Value* result = call.getType()->isVoidTy() ? nullptr : PoisonValue::get(call.getType());
  unsigned nextResult = 0;
  for (const auto& [constraint, operand] : zip(constraints, operands)) {
    if (constraint.Type != InlineAsm::isOutput) continue;
    const int tied = constraint.isMultipleAlternative
                         ? constraint.multipleAlternatives[0].MatchingInput
                         : constraint.MatchingInput;
    if (constraint.isIndirect) {
      if (tied >= 0) builder.CreateStore(operands[tied], operand);
      continue;
    }
    Type* type = call.getType()->isStructTy() ? call.getType()->getStructElementType(nextResult)
                                              : call.getType();
    if (tied < 0 || operands[tied]->getType() != type) return;
    result = type == call.getType()
                 ? operands[tied]
                 : builder.CreateInsertValue(result, operands[tied], nextResult++);
  }
  replaceInstruction(call, result);
}

} // namespace

void stripHints(Function& function, bool isUsers) {
  keepSourceNames(function, isUsers);
  LLVMContext& context = function.getContext();
  function.setAttributes(essentials(function.getAttributes(), context, function.arg_size()));
  for (CallBase* call : instructionsOf<CallBase>(function)) {
    const Function* callee = call->getCalledFunction();
    if (auto* intrinsic = dyn_cast<IntrinsicInst>(call)) {
      stripIntrinsic(*intrinsic);
    } else if (call->isInlineAsm()) {
      if (auto* plain = dyn_cast<CallInst>(call)) stripEmptyAssembly(*plain);
    } else if (!callee || !callee->isDeclaration()) {
      call->setAttributes(essentials(call->getAttributes(), context, call->arg_size()));
    }
  }
}

} // namespace kiln::translator
