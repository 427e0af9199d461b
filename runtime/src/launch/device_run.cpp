#include "launch/device_run.hpp"

#include "heap/heap_loan.hpp"
#include "opencl/constant_space.hpp"
#include "plan/leeway.hpp"
#include "plan/lookup.hpp"
#include "queue/fuse_setting.hpp"
#include "queue/fusible_kernel.hpp"
#include "support/managed_heap.hpp"
#include "support/settings.hpp"
#include "support/text.hpp"
#include "support/trace.hpp"

#include <algorithm>

namespace kiln::detail {

namespace {

/// Passes are queued in bursts, and a cancellation is seen between bursts. A burst doubles until
/// the wait at its end no longer matters. Passes that may fuse gain from longer ones.
constexpr int largestBurst = 64;
constexpr std::chrono::milliseconds longEnoughBurst{1};
constexpr std::chrono::milliseconds longEnoughToFuse{20};
/// A device that could read more host memory in place is faster doing so than copying it.
constexpr std::size_t largestCopyOfShared = std::size_t{64} << 10;

/// A handler may cancel the launch. It may also use the launch's data, so there must be no loan.
void admitSignals(const Job& job) {
  if (ManagedHeap* heap = job.passes() > HeapLoan::mostPasses ? managedHeap() : nullptr)
    heap->admitSignals();
}

bool hasReport(const Variant& variant) {
  return std::ranges::count(variant.arguments, ArgumentKind::Report, &Argument::kind) != 0;
}

} // namespace

bool DeviceRun::canQueue(const ClDevice& device, const Layout& layout) {
  const bool mayReportLate =
      Leeway::mayReportLate() && !settings().checkIndices && LateReport::suits(*layout.variant);
  if (hasReport(*layout.variant) && !mayReportLate) return false;
  return std::ranges::all_of(layout.blocks, [&](const Block& block) {
    if (block.kind == Block::Kind::Buffer) return !BufferStorage::of(block.buffer).isExposed();
    if (block.kind == Block::Kind::Local || !block.needsMemory()) return true;
    return !block.isWritten && (!device.sharesHostMemory || block.size <= largestCopyOfShared);
  });
}

DeviceRun::DeviceRun(Context& context, const Job& job, const Layout& layout, Residency* residency,
                     Profile& profile, Pace pace)
    : context_(context), job_(job), layout_(layout), profile_(profile),
      dispatch_{.context = &context,
                .dims = job.range().getDims(),
                .losses = context.backlog().lossCount()},
      placements_(context, *job.translation(), layout, residency, profile),
      transfers_(context, profile, pace) {}

void DeviceRun::prepare() {
  const Variant& variant = *layout_.variant;
  space_ = chooseConstantSpace(context_, *job_.translation(), layout_);
  const Sides size = toSides(job_.size());
  dispatch_.tuner = Tuner::find(context_, *job_.translation(), variant, space_, size);
  if (dispatch_.tuner != nullptr) {
    summary_ = summarise(context_.device(), layout_, size);
    if (job_.translation()->usesGroups) {
      // The plain program decides what group the launch has, and whether it may have it.
      summary_.setGroup(findPlainProgram().slice(0).local);
    } else if (job_.givenGroup()[0] != 0) {
      // The kernel cannot tell what its group is, but one that is too large is still an error.
      planGrid(context_.device(), job_, context_.device().maxGroupSize, 0);
    }
  }
  chooseProgram();
  placements_.upload(transfers_);
  if (hasReport(variant) && !dispatch_.reportsLate) report_.emplace(context_, variant);
  bindOperands();
}

void DeviceRun::runAndCollect(const auto& passes) {
  try {
    passes();
  } catch (const KernelError&) {
    // What the kernel writes is unspecified now. The old contents are best where they survive.
    areInputsIntact_ = placements_.undoWrites();
    throw;
  } catch (...) {
    if (hasStarted_) {
      releaseHeld();
      transfers_.noteQueued();
      areInputsIntact_ = placements_.undoWrites();
    }
    throw;
  }
  areInputsIntact_ = false;
  placements_.collect(transfers_);
}

void DeviceRun::execute(bool isBatched) {
  prepare();
  if (isBatched && (dispatch_.choice.wantsTime || job_.passes() > 1)) context_.backlog().settle();
  runAndCollect([&] { runPasses(isBatched); });
}

Backlog::Mark DeviceRun::queue(bool mayHold) {
  dispatch_.reportsLate = hasReport(*layout_.variant);
  prepare();
  Backlog::Mark mark = context_.backlog().latest();
  runAndCollect([&] {
    for (int pass = 0; job_.tryStartPass(pass); ++pass) {
      if (pass % largestBurst == largestBurst - 1) admitSignals(job_);
      if (pass != 0 && dispatch_.tuner != nullptr) chooseProgram();
      setPass(dispatch_.operands, pass);
      if (mayHold && tryHoldPass()) continue;
      const Backlog::Mark sent = dispatch_.sendAndMeasure(hasStarted_);
      if (!mayHold) mark = sent;
    }
  });
  profile_.isTuning = dispatch_.choice.isTuning;
  return mark;
}

void DeviceRun::chooseProgram() {
  Choice& choice = dispatch_.choice;
  if (dispatch_.tuner != nullptr)
    choice = dispatch_.tuner->choose(summary_, job_.passes(), profile_);
  profile_.mergedItems = choice.mergedItems;
  profile_.isStaged = choice.isStaged;
  if (choice.built == nullptr) {
    if (plain_ == nullptr) findPlainProgram();
    choice.usePlain(*plain_, *plainGrid_);
  }
  printIfNew(*job_.translation(), *choice.built);
}

const Grid& DeviceRun::findPlainProgram() {
  const ClDevice& device = context_.device();
  const BuildChoice build{layout_.variant, space_,
                          groupToBuildFor(device, std::size_t(job_.givenGroupSize()))};
  plain_ = &builtKernel(context_, *job_.translation(), build, profile_,
                        unitOf(*job_.translation(), KernelAccess::binding(job_.kernel())));
  const Grid& grid =
      plainGrid_.emplace(planGrid(device, job_, plain_->maxGroupSize, layout_.largestLocalCount));
  if (const std::size_t perItem = scratchPerItem(*layout_.variant); perItem != 0) {
    const Sides local = grid.slice(0).local;
    scratchBytes_ = perItem * local[0] * local[1] * local[2];
  }
  if (layout_.groupMemorySize + scratchBytes_ > device.localMemorySize) {
    throw DeviceError(concat("its Locals", scratchBytes_ != 0 ? " and group functions" : "",
                             " need ", layout_.groupMemorySize + scratchBytes_,
                             " bytes of local memory, and the device has ",
                             device.localMemorySize));
  }
  return grid;
}

void DeviceRun::bindOperands() {
  dispatch_.operands = operandsOf(layout_);
  for (std::size_t index = 0; index < dispatch_.operands.size(); ++index) {
    Operand& operand = dispatch_.operands[index];
    const ArgumentKind kind = layout_.variant->arguments[index].kind;
    if (kind == ArgumentKind::GroupScratch) operand.word = std::int64_t(scratchBytes_);
    if (operand.kind != Operand::Kind::Array) continue;
    const std::uint32_t block = layout_.arguments[index].block;
    const DeviceMemory& memory = kind != ArgumentKind::Report ? placements_.memoryOf(block)
                                 : dispatch_.reportsLate      ? context_.lateReport().memory()
                                                              : report_->memory();
    operand.word = std::int64_t(memory.serial());
    operand.memory = memory.handle();
    if (kind == ArgumentKind::Memory)
      operand.observation = observe(context_.device(), layout_.blocks[block]);
  }
}

bool DeviceRun::tryHoldPass() {
  const bool isHeld = tryHold({*job_.translation(), *layout_.variant, job_.size()}, dispatch_,
                              placements_.sharedCopies());
  hasStarted_ |= isHeld;
  return isHeld;
}

void DeviceRun::runPasses(bool isBatched) {
  const TimedSpan span(profile_.kernelTime, "kernel", job_.name(), context_.device().name);
  Tuner* const tuner = dispatch_.tuner;
  const bool isFusible =
      job_.passes() > 1 && !report_ && fuseSetting() != FuseSetting::Off &&
      FusibleKernel::obstacleTo(*job_.translation(), *layout_.variant) == nullptr;
  int burst = isFusible && fuseSetting() == FuseSetting::Always ? largestBurst : 1;
  for (int pass = 0;;) {
    const int count = std::min(dispatch_.choice.isTrial ? 1 : burst, job_.passes() - pass);
    // Reading the clock is a noticeable part of the shortest launches.
    const bool isTimed =
        (tuner != nullptr && (!isBatched || dispatch_.choice.wantsTime)) || job_.passes() > 1;
    const auto start = isTimed ? steadyNow() : std::chrono::steady_clock::time_point{};
    if (report_) report_->clear(transfers_);
    transfers_.noteQueued();
    const bool mayFuse = isFusible && count > 1;
    bool wasHeld = false;
    for (const int end = pass + count; pass < end; ++pass) {
      setPass(dispatch_.operands, pass);
      if (mayFuse && tryHoldPass()) {
        wasHeld = true;
      } else {
        dispatch_.enqueue(context_.queue(), hasStarted_);
      }
      job_.startPass(pass);
    }
    if (mayFuse) releaseHeld();
    const bool hasWaited = pass == job_.passes() && placements_.fetchAwaited(isBatched);
    if (report_) {
      report_->collect(transfers_, job_);
    } else {
      hasWaited ? transfers_.noteIdle() : transfers_.drain();
    }
    if (const std::string cause = context_.backlog().causeAfter(dispatch_.losses); !cause.empty())
      throw DeviceError(cause);
    if (!isTimed) return;
    const std::chrono::duration<double> time = steadyNow() - start;
    if (tuner != nullptr && !wasHeld)
      profile_.isTuning = tuner->record(dispatch_.choice, time.count(), count);
    admitSignals(job_);
    if (pass == job_.passes() || job_.isCancelled()) return;
    // A pass that can fail is checked before the next one starts.
    if (!report_ && time * burst / count < (isFusible ? longEnoughToFuse : longEnoughBurst))
      burst = std::min(2 * burst, largestBurst);
    if (tuner != nullptr) chooseProgram();
  }
}

} // namespace kiln::detail
