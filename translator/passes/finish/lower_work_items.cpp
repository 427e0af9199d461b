//   kiln_builtin_global_id(0, INT_MIN, INT_MAX)    =>    first_x + (int)get_global_id(0)
//
// The last two arguments are the limits of the type that the source asked for. The runtime checks
// each range against them. `guardRange` then starts the kernel with:
//
//   if (get_global_id(0) >= size_x) return;
#include "passes/finish/lower_work_items.hpp"

#include "model/refusal.hpp"
#include "passes/support/markers.hpp"
#include "passes/support/parameters.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;
using detail::ArgumentKind;

/// Still fits in 32 bits when it is rounded up to whole groups.
constexpr std::int64_t largestNarrowSize = 0xFFFF0000;

std::string withAxis(const std::string& name, unsigned dim) {
  return name + "_" + static_cast<char>('x' + dim);
}

Value* openClQuery(Builder& builder, StringRef query, unsigned dim) {
  return callOpenCl(builder, ("get_" + query).str(), builder.getInt64Ty(), builder.getInt32(dim),
                    Sign::UnsignedResult);
}

Value* globalSize(Builder& builder, LoweredVariant& variant, unsigned dim, bool isNarrow) {
  return scalarParameter(variant, {ArgumentKind::GlobalSize, dim, 0, 0},
                         builder.getIntNTy(isNarrow ? 32 : 64), withAxis("size", dim), true);
}

class Query {
public:
  Query(CallInst& call, StringRef name, LoweredVariant& variant, LoweredKernel& kernel)
      : call_(call), name_(name), builder_(&call), variant_(variant), kernel_(kernel) {}

  /// A dimension past the third has size 1 and id 0, as in OpenCL.
  Value* lower() {
    Value* given = call_.getArgOperand(0);
    const auto* known = dyn_cast<ConstantInt>(given);
    Value* result = builder_.getInt64(name_.ends_with("_id") ? 0 : 1);
    for (unsigned dim = 0; dim < dimCount; ++dim) {
      if (!known)
        result = builder_.CreateSelect(builder_.CreateICmpEQ(given, builder_.getInt32(dim)),
                                       inDimension(dim), result);
      else if (known->equalsInt(dim))
        result = inDimension(dim);
    }
    return result;
  }

private:
  [[nodiscard]] std::int64_t limit(unsigned argument) const {
    const auto* known = dyn_cast<ConstantInt>(call_.getArgOperand(argument));
    if (!known) throw unexpected(call_);
    return known->getSExtValue();
  }

  Value* inDimension(unsigned dim) {
    detail::IdLimits& limits = kernel_.limits[dim];
    const std::int64_t largest = limit(2);
    if (name_ == "global_size") {
      limits.largestSize = std::min(limits.largestSize, largest);
      const bool isNarrow = isInt<32>(largest);
      return builder_.CreateSExt(globalSize(builder_, variant_, dim, isNarrow),
                                 builder_.getInt64Ty());
    }
    if (name_ != "global_id") {
      kernel_.usesGroups = true;
      kernel_.countsGroups |= name_ == "num_groups";
      if (name_.contains("group"))
        limits.largestGroupCount = std::min(limits.largestGroupCount, largest);
      return openClQuery(builder_, name_, dim);
    }
    limits.smallestId = std::max(limits.smallestId, limit(1));
    limits.largestId = std::min(limits.largestId, largest);
    if (variant_.mode == Mode::Plain) kernel_.guardedDims = std::max(kernel_.guardedDims, dim + 1);
    Type* type = isInt<32>(largest) ? builder_.getInt32Ty() : builder_.getInt64Ty();
    Value* offset = scalarParameter(variant_, {ArgumentKind::GlobalOffset, dim, 0, 0}, type,
                                    withAxis("first", dim), false);
    Value* id = builder_.CreateNSWAdd(
        offset, builder_.CreateTrunc(openClQuery(builder_, name_, dim), type));
    return builder_.CreateSExt(id, builder_.getInt64Ty());
  }

  CallInst& call_;
  StringRef name_;
  Builder builder_;
  LoweredVariant& variant_;
  LoweredKernel& kernel_;
};

} // namespace

void lowerWorkItems(LoweredVariant& variant, LoweredKernel& kernel) {
  const auto calls = [&](StringRef name) { return !callsOf(*variant.function, name).empty(); };
  kernel.worksAlone = calls("kiln_builtin_work_alone");
  kernel.isForCpus =
      kernel.worksAlone || (calls(withinFunction) && !calls("kiln_builtin_skip_lanes"));
  kernel.standsInByGroups = calls(withinFunction) && !kernel.isForCpus;
  for (CallInst* call : instructionsOf<CallInst>(*variant.function)) {
    StringRef name = calleeName(*call);
    if (!name.consume_front("kiln_builtin_")) continue;
    Builder builder(call);
    if (name == "pass") {
      replaceInstruction(*call, scalarParameter(variant, {ArgumentKind::Pass, 0, 0, 0},
                                                call->getType(), "pass", false));
    } else if (name == "within") {
      if (variant.mode != Mode::Plain || !(variant.hasRawArrays() || kernel.standsInByGroups))
        replaceInstruction(*call, call->getArgOperand(0));
    } else if (name == "barrier") {
      kernel.usesGroups = true;
      Value* fences = isa<Constant>(call->getArgOperand(0))
                          ? call->getArgOperand(0)
                          : builder.getInt32(localFence | globalFence);
      callOpenCl(builder, "barrier", builder.getVoidTy(), fences);
      call->eraseFromParent();
    } else if (name == "work_alone") {
      kernel.usesGroups = true; // Of one item each, which keeps them from being merged.
      call->eraseFromParent();
    } else if (name == "skip_lanes") {
      variant.function->addFnAttr(skipLanesAttribute);
      call->eraseFromParent();
    } else if (name == "shuffle_width" || name == "shuffle") {
      replaceInstruction(
          *call, callOpenCl(builder, name == "shuffle" ? shuffleHelper : shuffleWidthHelper,
                            call->getType(), SmallVector<Value*>(call->args()), Sign::Unsigned));
    } else {
      replaceInstruction(*call, Query(*call, name, variant, kernel).lower());
    }
  }
}

void guardRange(LoweredVariant& variant, LoweredKernel& kernel) {
  Function& function = *variant.function;
  BasicBlock& entry = function.getEntryBlock();
  BasicBlock* body = entry.splitBasicBlock(find_if_not(entry, isPlaceholder));
  BasicBlock* surplus = BasicBlock::Create(function.getContext(), "", &function);
  ReturnInst::Create(function.getContext(), surplus);

  Builder builder(entry.getTerminator());
  Value* isSurplus = nullptr;
  for (unsigned dim = 0; dim < kernel.guardedDims; ++dim) {
    // A 64-bit test makes NVIDIA's compiler keep all of the index arithmetic in 64 bits.
    detail::IdLimits& limits = kernel.limits[dim];
    const bool isNarrow = isInt<32>(limits.largestId);
    if (isNarrow) limits.largestSize = std::min(limits.largestSize, largestNarrowSize);
    Value* size = globalSize(builder, variant, dim, isNarrow);
    Value* isPast = builder.CreateICmpUGE(
        builder.CreateTrunc(openClQuery(builder, "global_id", dim), size->getType()), size);
    isSurplus = isSurplus ? builder.CreateOr(isSurplus, isPast) : isPast;
  }
  builder.CreateCondBr(isSurplus, surplus, body)
      ->setMetadata(guardMetadata, MDNode::get(function.getContext(), {}));
  entry.back().eraseFromParent();
}

} // namespace kiln::translator
