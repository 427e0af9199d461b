#include "cpu/routine/routine.hpp"

#include "cpu/machine/machine_code.hpp"
#include "cpu/routine/block_body.hpp"
#include "cpu/routine/scalar_body.hpp"
#include "cpu/routine/split_at_barriers.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;
using detail::SimdCall;

Value* givenWord(LaneBuilder& builder, std::size_t offset, unsigned index = 0) {
  return builder.given(builder.getInt64Ty(), offset + index * sizeof(std::int64_t));
}

/// The lanes from `place` that come before `end`. Only a narrow block has others.
Vectors lanesBefore(LaneBuilder& builder, Value* place, Value* end) {
  if (builder.form().kind != BlockKind::Narrow) return {};
  Value* left =
      builder.splat(builder.CreateTrunc(builder.CreateSub(end, place), builder.getInt32Ty()));
  const Vectors lanes = builder.series(builder.getInt32(0), builder.getInt64(1));
  return {builder.toMask(builder.CreateICmpSLT(lanes[0], left))};
}

/// That would only make lanes again, where they are thought to be slow.
void forbidVectorising(Instruction& latch) {
  LLVMContext& context = latch.getContext();
  MDNode* isDone = MDNode::get(
      context, {MDString::get(context, "llvm.loop.isvectorized"),
                ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), 1))});
  MDNode* loop = MDNode::getDistinct(context, {nullptr, isDone});
  loop->replaceOperandWith(0, loop);
  latch.setMetadata(LLVMContext::MD_loop, loop);
}

/// This and the next two give the bytes of scratch that they need.
std::uint64_t buildBody(LaneBuilder& builder, const LaneKernel& kernel, const BlockSetting& setting,
                        Value* scratch) {
  ArrayPlaces places(builder, kernel, scratch);
  if (builder.form().kind == BlockKind::Scalar)
    buildScalarBody(builder, places, kernel, setting);
  else
    buildBlockBody(builder, places, kernel, setting);
  return places.scratchBytes();
}

std::uint64_t buildRow(LaneBuilder& builder, const LaneKernel& kernel) {
  BlockSetting setting;
  for (const auto& [dim, id] : enumerate(setting.globalIds))
    id = givenWord(builder, offsetof(SimdCall, first), dim);
  // An item's own code has an `int` for its id, and LLVM must see that count up.
  const bool isScalar = builder.form().kind == BlockKind::Scalar;
  Type* counter = isScalar ? builder.getInt32Ty() : builder.getInt64Ty();
  Value* end = givenWord(builder, offsetof(SimdCall, end));
  Value* first = builder.CreateTrunc(setting.globalIds[kernel.laneDim], counter);
  Value* limit = builder.CreateTrunc(end, counter);
  BasicBlock* block = builder.newBlock();
  BasicBlock* before = builder.CreateBr(block)->getParent();
  builder.SetInsertPoint(block);
  PHINode* count = builder.CreatePHI(counter, 2);
  count->addIncoming(first, before);
  Value* place = setting.globalIds[kernel.laneDim] = builder.CreateSExt(count, end->getType());
  setting.mask = lanesBefore(builder, place, end);
  setting.failure = builder.newBlock();

  const std::uint64_t scratchBytes = buildBody(
      builder, kernel, setting, builder.given(builder.getPtrTy(), offsetof(SimdCall, scratch)));
  Value* next = builder.CreateNSWAdd(count, ConstantInt::get(counter, builder.form().width()));
  count->addIncoming(next, builder.GetInsertBlock());
  BasicBlock* done = builder.newBlock();
  Instruction* latch = builder.CreateCondBr(builder.CreateICmpSLT(next, limit), block, done);
  if (isScalar) forbidVectorising(*latch);
  Builder(done).CreateRet(end);
  Builder(setting.failure).CreateRet(place);
  return scratchBytes;
}

std::uint64_t buildGroup(LaneBuilder& builder, const LaneKernel& kernel, MachineCode& code) {
  const BlockMarks marks = markBlockStart(builder);
  Value* places = builder.CreateGEP(ArrayType::get(builder.getInt64Ty(), 3),
                                    builder.given(builder.getPtrTy(), offsetof(SimdCall, blocks)),
                                    marks.number);
  BlockSetting setting;
  for (const auto& [dim, id] : enumerate(setting.localIds)) {
    id = builder.CreateLoad(builder.getInt64Ty(),
                            builder.CreateConstGEP1_64(builder.getInt64Ty(), places, dim));
    setting.globalIds[dim] =
        builder.CreateAdd(givenWord(builder, offsetof(SimdCall, first), dim), id);
  }
  setting.mask =
      lanesBefore(builder, setting.localIds[0], givenWord(builder, offsetof(SimdCall, localSize)));
  setting.failure = builder.newBlock();
  const auto barrier = [&] { markBarrier(builder); };
  setting.barrier = barrier;

  const std::uint64_t scratchBytes = buildBody(builder, kernel, setting, marks.scratch);
  markBlockEnd(builder);
  Builder(setting.failure).CreateRet(builder.getInt64(1));

  // What is dead, or could be worked out again, must not be kept across a barrier.
  code.tidy(*setting.failure->getParent());
  return splitAtBarriers(builder, scratchBytes);
}

Effort effortFor(const LaneKernel& kernel, const BlockForm& form) {
  if (kernel.variant->mode == Mode::Checked) return Effort::Least;
  return form.kind == BlockKind::Scalar && !kernel.usesGroups ? Effort::Full : Effort::Light;
}

} // namespace

Routine buildRoutine(MachineCode& code, const LaneKernel& kernel, const BlockForm& form,
                     const std::string& name) {
  Function& function = code.addFunction(name, *form.processor, effortFor(kernel, form));
  LaneBuilder builder(function, form);
  const std::uint64_t scratchBytes =
      kernel.usesGroups ? buildGroup(builder, kernel, code) : buildRow(builder, kernel);
  return {function.getName().str(), form, scratchBytes, builder.imports()};
}

} // namespace kiln::translator
