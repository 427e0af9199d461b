#include "model/ir.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;

constexpr StringLiteral openClPrefix = "cl.";
constexpr StringLiteral placeholderPrefix = "kiln.placeholder";
constexpr StringLiteral signs = "sur";

/// Declares an overload of `name` for these types.
CallInst* callOverload(Builder& builder, std::string name, Type* result,
                       ArrayRef<Value*> arguments) {
  SmallVector<Type*> types;
  raw_string_ostream stream(name);
  stream << '.' << *result;
  for (const Value* argument : arguments) {
    types.push_back(argument->getType());
    stream << '.' << *argument->getType();
  }
  Module& module = *builder.GetInsertBlock()->getModule();
  auto* function = cast<Function>(
      module.getOrInsertFunction(name, FunctionType::get(result, types, false)).getCallee());
  function->setDoesNotThrow();
  if (result->isVoidTy() || StringRef(name).contains(shuffleHelper)) {
    function->setConvergent();
  } else {
    function->setDoesNotAccessMemory();
    function->setWillReturn();
    function->setSpeculatable();
  }
  return builder.CreateCall(function, arguments);
}

} // namespace

std::vector<CallInst*> callsOf(Function& function, StringRef callee) {
  std::vector<CallInst*> calls = instructionsOf<CallInst>(function);
  std::erase_if(calls, [&](const CallInst* call) { return calleeName(*call) != callee; });
  return calls;
}

StringRef sourceName(const Value& value) {
  StringRef name = value.getName();
  return name.consume_front("$") ? name.split('.').first : "";
}

void suggestSourceName(Value& value, StringRef name) {
  if (!name.empty() && isa<Instruction, Argument>(value) && sourceName(value).empty() &&
      !value.getType()->isVoidTy())
    value.setName("$" + name.str() + ".");
}

void replaceInstruction(Instruction& old, Value* replacement) {
  if (replacement) {
    suggestSourceName(*replacement, sourceName(old));
    old.replaceAllUsesWith(replacement);
  }
  old.eraseFromParent();
}

Value* callOpenCl(Builder& builder, StringRef name, Type* result, ArrayRef<Value*> arguments,
                  Sign sign) {
  return callOverload(
      builder, (openClPrefix + name + "." + Twine(signs[static_cast<std::size_t>(sign)])).str(),
      result, arguments);
}

std::optional<OpenClCall> asOpenClCall(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  StringRef callee = call ? calleeName(*call) : "";
  if (!callee.consume_front(openClPrefix)) return std::nullopt;
  const auto [name, rest] = callee.split('.');
  return OpenClCall{name, static_cast<Sign>(signs.find(rest.front()))};
}

Value* makePlaceholder(Function& function, Type* type, unsigned number) {
  Builder builder(&function.getEntryBlock(), function.getEntryBlock().begin());
  return callOverload(builder, placeholderPrefix.str(), type, builder.getInt32(number));
}

bool isPlaceholder(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  return call && calleeName(*call).starts_with(placeholderPrefix);
}

std::optional<Access> asAccess(Instruction& instruction) {
  if (isa<LoadInst>(instruction))
    return Access{&instruction, 0, instruction.getType(), nullptr, true};
  const bool isStore = isa<StoreInst>(instruction);
  if (!isStore && !isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return std::nullopt;
  Value* stored = instruction.getOperand(isStore ? 0 : instruction.getNumOperands() - 1);
  return Access{&instruction, isStore ? 1U : 0U, stored->getType(), stored, !isStore};
}

std::vector<Access> accessesOf(Function& function) {
  std::vector<Access> accesses;
  for (Instruction& instruction : instructions(function))
    if (const std::optional<Access> access = asAccess(instruction)) accesses.push_back(*access);
  return accesses;
}

} // namespace kiln::translator
