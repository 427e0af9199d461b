//   %p = getelementptr float, %a, %i          offset: 4 * %i        address: a_address + 4 * %i
//   %q = getelementptr i8, %p, 8              offset: 4 * %i + 8    address: that of %p, + 8
//   %r = phi %p, %q                           offset: 4 * (phi %i, %i + 2)
//
// An offset stays symbolic, so that an access can divide it by its own size. A *choice* is a phi or
// a select of pointers. Its *unit* is the greatest common divisor of the offsets that reach it,
// here 4, and its integer counts in those units.
#include "passes/pointers/pointer_forms.hpp"

#include "compat/llvm.hpp"
#include "model/refusal.hpp"

#include <numeric>

namespace kiln::translator {
namespace {

using namespace llvm;

/// Longer sums are computed where they arise, not again at each use.
constexpr std::size_t mostTerms = 4;

Offset stepOf(const GetElementPtrInst& step) {
  compat::ScaledIndices variables;
  APInt constant(64, 0);
  if (!step.collectOffset(step.getDataLayout(), 64, variables, constant)) throw unexpected(step);
  Offset offset{constant.getSExtValue(), {}};
  for (const auto& [index, scale] : variables)
    offset.terms.emplace_back(index, scale.getSExtValue());
  return offset;
}

bool isReceiver(const Value& pointer) {
  const auto* call = dyn_cast<CallInst>(&pointer);
  return call && calleeName(*call) == receiverFunction;
}

/// Where a value that is computed from `pointer` can go.
Instruction* after(Value& pointer) {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): no invoke is left
  return &**cast<Instruction>(pointer).getInsertionPointAfterDef();
}

/// Builds an integer phi or select that mirrors `choice`, with `operand` of each of its pointers. A
/// new phi is given to `remember` before its operands are built, as they may lead back to it.
Value* mirrorChoice(Instruction& choice, function_ref<void(Value*)> remember,
                    function_ref<Value*(Builder&, Value&)> operand) {
  Builder builder(&choice);
  if (auto* selection = dyn_cast<SelectInst>(&choice)) {
    Value* whenTrue = operand(builder, *selection->getTrueValue());
    return builder.CreateSelect(selection->getCondition(), whenTrue,
                                operand(builder, *selection->getFalseValue()));
  }
  auto& phi = cast<PHINode>(choice);
  PHINode* mirror = builder.CreatePHI(builder.getInt64Ty(), phi.getNumIncomingValues());
  suggestSourceName(*mirror, sourceName(phi));
  remember(mirror);
  for (const auto& [pointer, block] : zip(phi.incoming_values(), phi.blocks())) {
    builder.SetInsertPoint(block->getTerminator());
    const int earlier = mirror->getBasicBlockIndex(block);
    mirror->addIncoming(
        earlier >= 0 ? mirror->getIncomingValue(earlier) : operand(builder, *pointer), block);
  }
  return mirror;
}

} // namespace

std::int64_t Offset::divisor() const {
  std::int64_t divisor = std::abs(constant);
  for (const auto& [index, scale] : terms) divisor = std::gcd(divisor, scale);
  return divisor;
}

Value* Offset::inUnits(Builder& builder, std::int64_t unit) const {
  Value* sum = nullptr;
  for (const auto& [index, scale] : terms) {
    Value* term = builder.CreateSExtOrTrunc(index, builder.getInt64Ty());
    if (scale != unit) term = builder.CreateNSWMul(term, builder.getInt64(scale / unit));
    sum = sum ? builder.CreateNSWAdd(sum, term) : term;
  }
  Value* rest = builder.getInt64(constant / unit);
  return !sum ? rest : constant == 0 ? sum : builder.CreateNSWAdd(sum, rest);
}

Value* Offset::elementOf(Builder& builder, std::int64_t size) const {
  const Offset aligned{constant - modulo(constant, size), terms};
  return aligned.divisor() % size == 0
             ? aligned.inUnits(builder, size)
             : builder.CreateUDiv(inUnits(builder, 1), builder.getInt64(size));
}

SmallVector<unsigned> PointerForms::arraysOf(Value& pointer) {
  SmallVector<unsigned> arrays;
  for (const Target& target : pointsTo_.of(pointer))
    if (const std::optional<unsigned> array = layout_.arrayOf(target);
        array && !is_contained(arrays, *array))
      arrays.push_back(*array);
  return arrays;
}

std::optional<HostValues::Pointer> PointerForms::hostPointer(Value& pointer) {
  auto* load = dyn_cast<LoadInst>(&pointer);
  const Targets places = load ? pointsTo_.of(*load->getPointerOperand()) : Targets();
  const std::optional<Access> access = places.size() == 1 ? asAccess(*load) : std::nullopt;
  return access ? hostValues_.pointerAt(*access, *places.begin()) : std::nullopt;
}

Offset PointerForms::offsetOf(Value& pointer, unsigned array) {
  if (const auto known = offsets_.find(&pointer); known != offsets_.end()) return known->second;
  Offset offset = arraysOf(pointer).empty() ? Offset() : buildOffset(pointer, array);
  return offsets_[&pointer] = std::move(offset);
}

Offset PointerForms::buildOffset(Value& pointer, unsigned array) {
  const auto* global = dyn_cast<GlobalVariable>(&pointer);
  if (isa<AllocaInst>(pointer) || (global && global->hasInitializer()))
    return {static_cast<std::int64_t>(layout_.placeOf(pointer).second), {}};
  if (global || isa<Argument>(pointer) || (isa<CallInst>(pointer) && !isReceiver(pointer)))
    return {};
  if (const std::optional<HostValues::Pointer> host = hostPointer(pointer)) {
    const auto size =
        static_cast<std::int64_t>(pointsTo_.objects().regions()[host->region].slot.element->size);
    return host->elements ? Offset{0, {{host->elements, size}}} : Offset();
  }
  if (auto* step = dyn_cast<GetElementPtrInst>(&pointer)) {
    Offset offset = offsetOf(*step->getPointerOperand(), array);
    const Offset added = stepOf(*step);
    offset.constant += added.constant;
    offset.terms.append(added.terms);
    const std::int64_t unit = offset.divisor();
    Builder builder(step);
    return offset.terms.size() <= mostTerms || unit == 0
               ? offset
               : Offset{0, {{offset.inUnits(builder, unit), unit}}};
  }
  if (isa<PHINode, SelectInst>(pointer)) {
    const std::int64_t unit = unitOf(cast<Instruction>(pointer), array);
    if (unit == 0) return {};
    const auto remember = [&](Value* index) { offsets_[&pointer] = {0, {{index, unit}}}; };
    const auto operand = [&](Builder& builder, Value& arm) {
      return offsetOf(arm, array).inUnits(builder, unit);
    };
    return {0, {{mirrorChoice(cast<Instruction>(pointer), remember, operand), unit}}};
  }
  Value* address = addressOf(pointer);
  return {0, {{Builder(after(pointer)).CreateSub(address, layout_.addressOfArray(array)), 1}}};
}

/// Searches back through choices and `getelementptr`s. They may form cycles, so every choice that
/// is found, and has no unit yet, gets the same one.
std::int64_t PointerForms::unitOf(Instruction& choice, unsigned array) {
  if (const auto known = units_.find(&choice); known != units_.end()) return known->second;
  std::int64_t unit = 0;
  SetVector<Value*> web;
  web.insert(&choice);
  for (std::size_t next = 0; next < web.size(); ++next) {
    Value* pointer = web[next];
    if (const auto known = units_.find(pointer); known != units_.end()) {
      unit = std::gcd(unit, known->second);
    } else if (auto* step = dyn_cast<GetElementPtrInst>(pointer)) {
      unit = std::gcd(unit, stepOf(*step).divisor());
      web.insert(step->getPointerOperand());
    } else if (isa<PHINode, SelectInst>(pointer)) {
      for (Value* arm : cast<User>(pointer)->operand_values())
        if (arm->getType()->isPointerTy()) web.insert(arm);
    } else {
      unit = std::gcd(unit, offsetOf(*pointer, array).divisor());
    }
  }
  for (const Value* pointer : web)
    if (isa<PHINode, SelectInst>(pointer)) units_.try_emplace(pointer, unit);
  return unit;
}

Value* PointerForms::addressOf(Value& pointer) {
  if (Value* known = addresses_.lookup(&pointer)) return known;
  Value* address = buildAddress(pointer);
  return addresses_[&pointer] = address;
}

Value* PointerForms::buildAddress(Value& pointer) {
  IntegerType* word = Type::getInt64Ty(pointer.getContext());
  if (isa<ConstantPointerNull, UndefValue>(pointer)) return ConstantInt::get(word, 0);
  if (isa<Argument>(pointer)) return layout_.addressOfRegion(RegionTable::kernelObject);
  if (isa<AllocaInst, GlobalObject>(pointer)) {
    const Object& object = pointsTo_[pointsTo_.objects().start(pointer)];
    return object.kind == Object::Kind::Region
               ? layout_.addressOfRegion(object.region)
               : ConstantInt::get(word, layout_.addressOfVariable(pointer));
  }
  auto* instruction = dyn_cast<Instruction>(&pointer);
  if (!instruction) throw unexpected(pointer);
  Builder builder(instruction);
  if (const std::optional<HostValues::Pointer> host = hostPointer(pointer))
    return hostValues_.addressOf(builder, *host);
  switch (instruction->getOpcode()) {
  case Instruction::GetElementPtr: {
    Value* base = addressOf(*instruction->getOperand(0));
    return builder.CreateAdd(base, stepOf(cast<GetElementPtrInst>(pointer)).inUnits(builder, 1));
  }
  case Instruction::PHI:
  case Instruction::Select:
    return mirrorChoice(
        *instruction, [&](Value* mirror) { addresses_[&pointer] = mirror; },
        [&](Builder&, Value& arm) { return addressOf(arm); });
  case Instruction::IntToPtr: return builder.CreateZExt(instruction->getOperand(0), word);
  case Instruction::Load:
    return pending_[&pointer] = builder.Insert(new FreezeInst(PoisonValue::get(word)));
  case Instruction::Call:
    return isReceiver(pointer) ? addressOf(*instruction->getOperand(0))
                               : layout_.addressOfArray(arraysOf(pointer)[0]);
  default: throw unexpected(pointer);
  }
}

} // namespace kiln::translator
