// OpenCL C 1.2 has no pointer that can cross address spaces, so every pointer becomes an integer.
// One that stays in a single array becomes an index:
//
//   p = &a[2]; p[i] = 0;          =>    a[i + 2] = 0;
//
// Any other becomes an address, a tag above a byte offset, and each access tests the tag:
//
//   p = c ? a : b; x = *p;        =>    p = c ? a_address : b_address;
//                                       if (tag(p) == tag(a_address)) x = a[p - a_address];
//                                       else x = b[p - b_address];
//
// `MemoryLayout` assigns objects to arrays, `PointerForms` builds the integers, and `HostValues`
// replaces the loads that need no memory. This file rewrites the pointers' users.
#include "passes/pointers/lower_pointers.hpp"

#include "passes/pointers/record_layout.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include <numeric>

namespace kiln::translator {
namespace {

using namespace llvm;

/// One way that an access can go: to a place whose value is known, or to the array's memory.
struct Case {
  unsigned array;
  std::optional<Target> known;
};

class Lowering {
public:
  Lowering(LoweredVariant& variant, PointsTo& pointsTo, Faults& faults)
      : variant_(variant), pointsTo_(pointsTo), faults_(faults), layout_(variant, pointsTo),
        hostValues_(variant, pointsTo, layout_), forms_(pointsTo, layout_, hostValues_) {}

  void run(const std::vector<Instruction*>& original) {
    // Parameters are numbered as they are first asked for, which should be the source's order.
    std::vector<std::pair<Access, SmallVector<Case>>> accesses;
    for (Instruction* instruction : original) {
      if (const std::optional<Access> access = asAccess(*instruction))
        accesses.emplace_back(*access, casesOf(*access));
      else if (Value* value = lowerUse(*instruction))
        results_.emplace_back(instruction, value);
    }
    if (variant_.mode == Mode::Plain) chooseRecords(accesses);
    // From the end, as an access with several cases splits its block and moves what follows.
    for (const auto& [access, cases] : reverse(accesses))
      results_.emplace_back(access.instruction, lowerAccess(access, cases));
    layout_.finishTables();
    replaceOriginals(original);
  }

private:
  /// Only for the plain variant: with overlap, a field might also be accessed as another type.
  void chooseRecords(ArrayRef<std::pair<Access, SmallVector<Case>>> accesses) {
    std::deque<Offset> offsets;
    std::map<unsigned, std::vector<ArrayUse>> uses;
    for (const auto& [access, cases] : accesses)
      for (const Case& option : cases) {
        if (option.known || variant_.arrays[option.array].region < 0) continue;
        const bool isSimple = forms_.arraysOf(*access.pointer()).size() == 1 &&
                              !access.type->isPointerTy() && !access.instruction->isVolatile();
        uses[option.array].push_back(
            {isSimple ? &offsets.emplace_back(forms_.offsetOf(*access.pointer(), option.array))
                      : nullptr,
             access.type});
      }
    for (const auto& [index, ofArray] : uses) {
      Array& array = variant_.arrays[index];
      chooseRecord(array, *pointsTo_.objects().regions()[array.region].slot.element, ofArray);
    }
  }

  void replaceOriginals(const std::vector<Instruction*>& original) {
    SetVector<Instruction*> dead;
    for (const auto& [old, value] : results_) {
      dead.insert(old);
      Instruction* replaced = old->getType()->isPointerTy() ? forms_.pendingAddress(*old) : old;
      if (isa<AtomicCmpXchgInst>(old)) {
        for (User* oldValue : old->users()) {
          oldValue->replaceAllUsesWith(value);
          dead.insert(cast<Instruction>(oldValue));
        }
      } else if (replaced && !replaced->getType()->isVoidTy()) {
        suggestSourceName(*value, sourceName(*old));
        replaced->replaceAllUsesWith(value);
      }
    }
    for (Instruction* instruction : original)
      if (instruction->getType()->isPointerTy()) dead.insert(instruction);
    for (Instruction* instruction : dead) instruction->dropAllReferences();
    for (Instruction* instruction : dead) {
      if (!instruction->use_empty()) throw unexpected(*instruction->user_back());
      instruction->eraseFromParent();
    }
  }

  /// The array that both pointers are sure to be in.
  std::optional<unsigned> commonArray(Value& left, Value& right) {
    Targets targets = pointsTo_.of(left);
    targets.add(pointsTo_.of(right));
    const std::optional<unsigned> array =
        targets.empty() ? std::nullopt : layout_.arrayOf(*targets.begin());
    return all_of(targets, [&](const Target& target) { return layout_.arrayOf(target) == array; })
               ? array
               : std::nullopt;
  }

  /// The two pointers' offsets in a common unit, or else their addresses with a unit of 0.
  std::tuple<Value*, Value*, std::int64_t> comparable(Builder& builder, Value& left, Value& right) {
    const std::optional<unsigned> array = commonArray(left, right);
    if (!array) return {forms_.addressOf(left), forms_.addressOf(right), 0};
    const Offset first = forms_.offsetOf(left, *array);
    const Offset second = forms_.offsetOf(right, *array);
    const std::int64_t unit =
        std::max<std::int64_t>(std::gcd(first.divisor(), second.divisor()), 1);
    return {first.inUnits(builder, unit), second.inUnits(builder, unit), unit};
  }

  /// The pointer's offset, given that it is in this array.
  Offset offsetIn(Builder& builder, Value& pointer, unsigned array) {
    if (forms_.arraysOf(pointer).size() == 1) return forms_.offsetOf(pointer, array);
    return {0, {{builder.CreateSub(forms_.addressOf(pointer), layout_.addressOfArray(array)), 1}}};
  }

  /// The values of `heapIndexFunction` and `heapLengthFunction`.
  std::pair<Value*, Value*> placeInHeap(Builder& builder, Value& pointer) {
    const SmallVector<unsigned> arrays = forms_.arraysOf(pointer);
    Value* index = builder.getInt64(0);
    Value* length = builder.getInt64(0);
    for (const unsigned array : arrays) {
      const int number = variant_.arrays[array].region;
      const Region* region = number < 0 ? nullptr : &pointsTo_.objects().regions()[number];
      const bool isOpen = region != nullptr && region->isOpen;
      const auto unit = std::int64_t(isOpen && !region->isFamily ? region->slot.element->size : 1);
      Value* own = offsetIn(builder, pointer, array).elementOf(builder, unit);
      Value* limit =
          isOpen ? layout_.lengthOfRegion(number) : builder.getInt64(detail::addressOffsetMask / 2);
      Value* isHere = arrays.size() == 1
                          ? builder.getTrue()
                          : layout_.contains(builder, array, forms_.addressOf(pointer));
      index = builder.CreateSelect(isHere, own, index);
      length = builder.CreateSelect(isHere, limit, length);
    }
    return {index, length};
  }

  /// The replacement for an instruction that makes an integer from pointers.
  Value* lowerUse(Instruction& instruction) {
    Builder builder(&instruction);
    if (const auto* call = dyn_cast<CallInst>(&instruction);
        call && is_contained({heapIndexFunction, heapLengthFunction}, calleeName(*call))) {
      const auto [index, length] = placeInHeap(builder, *call->getArgOperand(0));
      return calleeName(*call) == heapIndexFunction ? index : length;
    }
    if (isa<PtrToIntInst>(instruction))
      return builder.CreateTrunc(forms_.addressOf(*instruction.getOperand(0)),
                                 instruction.getType());
    if (auto* comparison = dyn_cast<ICmpInst>(&instruction);
        comparison && comparison->getOperand(0)->getType()->isPointerTy()) {
      const auto [left, right, unit] =
          comparable(builder, *comparison->getOperand(0), *comparison->getOperand(1));
      return builder.CreateICmp(
          unit != 0 ? comparison->getSignedPredicate() : comparison->getPredicate(), left, right);
    }
    if (instruction.getOpcode() != Instruction::Sub || !instruction.getType()->isIntegerTy(64) ||
        !all_of(instruction.operand_values(), IsaPred<PtrToIntInst>))
      return nullptr;
    const auto pointer = [&](unsigned index) -> Value& {
      return *cast<User>(instruction.getOperand(index))->getOperand(0);
    };
    const auto [left, right, unit] = comparable(builder, pointer(0), pointer(1));
    return unit == 0
               ? nullptr
               : builder.CreateNSWMul(builder.CreateNSWSub(left, right), builder.getInt64(unit));
  }

  SmallVector<Case> casesOf(const Access& access) {
    const Targets targets = pointsTo_.of(*access.pointer());
    SmallVector<Case> cases;
    SmallVector<unsigned> inMemory;
    for (const Target& target : targets) {
      const std::optional<unsigned> array = layout_.arrayOf(target);
      if (!array) continue;
      const Space space = variant_.arrays[*array].space;
      if (!access.reads && (space == Space::Table || space == Space::ConstantView)) continue;
      if (!hostValues_.isKnown(access, target)) {
        if (access.reads) hostValues_.readFromMemory(access, target, faults_);
        if (!is_contained(inMemory, *array)) inMemory.push_back(*array);
        continue;
      }
      const bool isOnly = count_if(targets, [&](const Target& other) {
                            return other.object == target.object;
                          }) == 1;
      if (!isOnly && !(target.isExact() &&
                       pointsTo_.objects().regions()[pointsTo_[target].region].isSingleObject()))
        faults_.push_back(faultAt(*access.instruction, Problem::HostCall,
                                  "an element of " + quote(variant_.arrays[*array].name)));
      else
        cases.push_back({*array, target});
    }
    for (const unsigned array : inMemory) cases.push_back({array, std::nullopt});
    return cases;
  }

  /// Gives the value that was read, if any. An access with no case has a null or refused pointer,
  /// and is taken never to run.
  Value* lowerAccess(const Access& access, ArrayRef<Case> cases) {
    Builder builder(access.instruction);
    Type* type = access.type->isPointerTy() ? builder.getInt64Ty() : access.type;
    if (cases.empty()) return Constant::getNullValue(type);
    if (cases.size() == 1) return lowerCase(builder, access, type, cases[0]);

    variant_.hostTags = std::max(variant_.hostTags, hostTagsOf(access, cases));
    Value* address = forms_.addressOf(*access.pointer());
    BasicBlock* test = access.instruction->getParent();
    BasicBlock* rest = test->splitBasicBlock(access.instruction);
    test->getTerminator()->eraseFromParent();
    PHINode* result =
        access.reads ? PHINode::Create(type, cases.size(), "", rest->begin()) : nullptr;
    for (const Case& option : cases) {
      builder.SetInsertPoint(test);
      if (&option != &cases.back()) {
        BasicBlock* taken = BasicBlock::Create(builder.getContext(), "", variant_.function, rest);
        test = BasicBlock::Create(builder.getContext(), "", variant_.function, rest);
        builder.CreateCondBr(isCase(builder, option, address), taken, test);
        builder.SetInsertPoint(taken);
      }
      Value* value = lowerCase(builder, access, type, option);
      if (result) result->addIncoming(value, builder.GetInsertBlock());
      builder.CreateBr(rest);
    }
    return result;
  }

  [[nodiscard]] bool isOnePlace(const Case& option) const {
    return option.known && option.known->isExact() &&
           pointsTo_.objects().regions()[variant_.arrays[option.array].region].isSingleObject();
  }

  /// An atomic may be made on a copy of its array, and a known value belongs to one array.
  [[nodiscard]] HostTags hostTagsOf(const Access& access, ArrayRef<Case> cases) const {
    const auto isOnHost = [&](const Case& option) {
      const Array& array = variant_.arrays[option.array];
      return array.region >= 0 && array.space != Space::Local;
    };
    const auto isKnownByTag = [&](const Case& option) {
      return option.known && !isOnePlace(option);
    };
    if (count_if(cases, isOnHost) < 2) return HostTags::Unused;
    return access.instruction->isAtomic() || any_of(cases, isKnownByTag) ? HostTags::Needed
                                                                         : HostTags::Tested;
  }

  /// Whether the address selects this case. Two host objects may share a buffer, and so a tag, so a
  /// known place in one is tested by its whole address.
  Value* isCase(Builder& builder, const Case& option, Value* address) {
    if (!isOnePlace(option)) return layout_.contains(builder, option.array, address);
    return builder.CreateICmpEQ(address, builder.CreateAdd(layout_.addressOfArray(option.array),
                                                           builder.getInt64(option.known->offset)));
  }

  Value* element(Builder& builder, const Access& access, Type* type, unsigned array) {
    const Offset offset = offsetIn(builder, *access.pointer(), array);
    if (variant_.arrays[array].record) return recordMember(builder, variant_.arrays[array], offset);
    const auto size = static_cast<std::int64_t>(access.size());
    const bool isTyped = offset.divisor() % size == 0;
    return builder.CreateGEP(isTyped ? type : builder.getInt8Ty(), layout_.placeholderOf(array),
                             offset.inUnits(builder, isTyped ? size : 1));
  }

  Value* lowerCase(Builder& builder, const Access& access, Type* type, const Case& option) {
    if (option.known) return hostValues_.valueAt(builder, access, *option.known);
    Value* place = element(builder, access, type, option.array);
    Value* stored = access.stored && access.type->isPointerTy() ? forms_.addressOf(*access.stored)
                                                                : access.stored;
    const Space space = variant_.arrays[option.array].space;
    const bool isShared = space == Space::Global || space == Space::Local ||
                          space == Space::GroupFlag || space == Space::GroupScratch;
    const bool isVolatile = isShared && access.instruction->isVolatile();
    if (!access.reads) return builder.CreateStore(stored, place, isVolatile);
    if (!stored || space == Space::Table || space == Space::ConstantView)
      return builder.CreateLoad(type, place, isVolatile);

    const auto* update = dyn_cast<AtomicRMWInst>(access.instruction);
    Value* expected = access.instruction->getOperand(1);
    constexpr AtomicOrdering relaxed = AtomicOrdering::Monotonic;
    if (isShared)
      return update ? builder.CreateAtomicRMW(update->getOperation(), place, stored, MaybeAlign(),
                                              relaxed)
                    : builder.CreateExtractValue(builder.CreateAtomicCmpXchg(place, expected,
                                                                             stored, MaybeAlign(),
                                                                             relaxed, relaxed),
                                                 0);
    Value* old = builder.CreateLoad(type, place);
    builder.CreateStore(
        update ? buildAtomicRMWValue(update->getOperation(), builder, old, stored)
               : builder.CreateSelect(builder.CreateICmpEQ(old, expected), stored, old),
        place);
    return old;
  }

  LoweredVariant& variant_;
  PointsTo& pointsTo_;
  Faults& faults_;
  MemoryLayout layout_;
  HostValues hostValues_;
  PointerForms forms_;
  /// Applied at the end, as the analysis and the forms refer to the original instructions.
  std::vector<std::pair<Instruction*, WeakTrackingVH>> results_;
};

} // namespace

void lowerPointers(LoweredVariant& variant, PointsTo& pointsTo, Faults& faults) {
  const std::vector<Instruction*> original = instructionsOf<Instruction>(*variant.function);
  Lowering(variant, pointsTo, faults).run(original);
}

} // namespace kiln::translator
