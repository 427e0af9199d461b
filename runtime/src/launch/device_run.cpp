#include "launch/device_run.hpp"

#include "opencl/constant_space.hpp"
#include "support/text.hpp"
#include "support/trace.hpp"

#include <algorithm>

namespace kiln::detail {

namespace {

/// Passes are queued in batches, and a cancellation is seen between batches. A batch doubles until
/// the wait at its end no longer matters.
constexpr int largestBatch = 64;
constexpr std::chrono::milliseconds longEnoughBatch{1};

} // namespace

DeviceRun::DeviceRun(Context& context, const Job& job, const Layout& layout, Residency* residency,
                     Profile& profile)
    : context_(context), job_(job), layout_(layout), profile_(profile),
      placements_(context, *job.translation(), layout, residency, profile),
      transfers_(context, profile) {}

void DeviceRun::execute() {
  const Variant& variant = *layout_.variant;
  space_ = chooseConstantSpace(context_, *job_.translation(), layout_);
  const Sides size = toSides(job_.size());
  tuner_ = Tuner::find(context_, *job_.translation(), variant, space_, size);
  if (tuner_ != nullptr) {
    // The kernel cannot tell what its group is, but one that is too large is still an error.
    if (job_.givenGroup()[0] != 0)
      planGrid(context_.device(), job_, context_.device().maxGroupSize, 0);
    summary_ = summarise(context_.device(), layout_, size);
  }
  chooseProgram();
  placements_.upload(transfers_);
  if (std::ranges::count(variant.arguments, ArgumentKind::Report, &Argument::kind) != 0) {
    report_.emplace(context_, variant);
  }

  try {
    runPasses();
  } catch (const KernelError&) {
    // What the kernel writes is unspecified now. The old contents are best where they survive.
    areInputsIntact_ = placements_.undoWrites();
    throw;
  } catch (...) {
    if (hasStarted_) areInputsIntact_ = placements_.undoWrites();
    throw;
  }
  areInputsIntact_ = false;
  placements_.collect(transfers_);
}

void DeviceRun::chooseProgram() {
  if (tuner_ != nullptr) choice_ = tuner_->choose(summary_, profile_);
  profile_.mergedItems = choice_.mergedItems;
  if (choice_.built == nullptr && plain_ == nullptr) findPlainProgram();
}

void DeviceRun::findPlainProgram() {
  const ClDevice& device = context_.device();
  const BuildChoice build{layout_.variant, space_,
                          groupToBuildFor(device, std::size_t(job_.givenGroupSize()))};
  plain_ = &builtKernel(context_, *job_.translation(), build, profile_);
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
}

void DeviceRun::runPasses() {
  const TimedSpan span(profile_.kernelTime, "kernel", job_.name(), context_.device().name);
  int batch = 1;
  for (int pass = 0;;) {
    const int count = std::min(choice_.isTrial ? 1 : batch, job_.passes() - pass);
    // Reading the clock is a noticeable part of the shortest launches.
    const bool isTimed = tuner_ != nullptr || pass + count < job_.passes();
    const auto start =
        isTimed ? std::chrono::steady_clock::now() : std::chrono::steady_clock::time_point{};
    if (report_) report_->clear(transfers_);
    {
      BuiltKernel& built = choice_.built != nullptr ? *choice_.built : *plain_;
      const Grid& grid = choice_.built != nullptr ? *choice_.grid : *plainGrid_;
      printIfNew(*job_.translation(), built);
      const std::lock_guard lock(built.argumentMutex);
      setArguments(built.arguments);
      for (const int end = pass + count; pass < end; ++pass) enqueuePass(built, grid, pass);
    }
    if (report_) {
      report_->collect(transfers_, job_);
    } else {
      transfers_.drain();
    }
    if (!isTimed) return;
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    if (tuner_ != nullptr) profile_.isTuning = tuner_->record(choice_, time.count(), count);
    if (pass == job_.passes() || job_.isCancelled()) return;
    // A pass that can fail is checked before the next one starts.
    if (!report_ && time * batch / count < longEnoughBatch)
      batch = std::min(2 * batch, largestBatch);
    if (tuner_ != nullptr) chooseProgram();
  }
}

void DeviceRun::setArguments(KernelArguments& kernel) const {
  const std::span<const Argument> arguments = layout_.variant->arguments;
  for (cl_uint index = 0; index < arguments.size(); ++index) {
    const Layout::Source source = layout_.arguments[index];
    switch (arguments[index].kind) {
    case ArgumentKind::Memory:
      if (const Block& block = layout_.blocks[source.block]; block.kind == Block::Kind::Local) {
        kernel.setLocalSize(index, block.size);
      } else {
        kernel.setMemory(index, placements_.memoryOf(source.block));
      }
      break;
    case ArgumentKind::GroupMemory: kernel.setLocalSize(index, layout_.groupMemorySize); break;
    case ArgumentKind::GroupScratch: kernel.setLocalSize(index, scratchBytes_); break;
    case ArgumentKind::Report:
      if (report_) kernel.setMemory(index, report_->memory());
      break;
    case ArgumentKind::GlobalOffset:
    case ArgumentKind::Pass: break; // Set for each slice of each pass.
    default:
      kernel.setScalar(index, arguments[index].size, layout_.scalars.data() + source.scalarOffset);
    }
  }
}

void DeviceRun::enqueuePass(BuiltKernel& built, const Grid& grid, int pass) {
  const std::span<const Argument> arguments = layout_.variant->arguments;
  for (std::size_t number = 0; number < grid.sliceCount(); ++number) {
    const Slice slice = grid.slice(number);
    for (cl_uint index = 0; index < arguments.size(); ++index) {
      const Argument& argument = arguments[index];
      std::int64_t value = pass;
      if (argument.kind == ArgumentKind::GlobalOffset) {
        value =
            job_.range().getOffset(int(argument.index)) + std::int64_t(slice.start[argument.index]);
      } else if (argument.kind != ArgumentKind::Pass) {
        continue;
      }
      built.arguments.setScalar(index, argument.size, &value);
    }
    transfers_.noteQueued();
    KILN_CL(clEnqueueNDRangeKernel, context_.queue(), built.kernel.get(),
            cl_uint(job_.range().getDims()), nullptr, slice.global.data(), slice.local.data(), 0,
            nullptr, nullptr);
    hasStarted_ = true;
  }
  job_.startPass(pass);
}

} // namespace kiln::detail
