#include "launch/device_run.hpp"

#include "memory/buffer_storage.hpp"
#include "support/text.hpp"
#include "support/trace.hpp"

#include <algorithm>
#include <cstring>

namespace kiln::detail {

namespace {

/// Passes are queued in batches, and a cancellation is seen between batches. A batch doubles until
/// the wait at its end no longer matters.
constexpr int largestBatch = 64;
constexpr std::chrono::milliseconds longEnoughBatch{1};
/// A smaller upload is not waited for, and so counts as part of the kernel's time.
constexpr std::size_t smallestTimedUpload = std::size_t{256} << 10;
/// Narrow atomics work on the aligned words of this size that hold them.
constexpr std::size_t wordSize = 4;

/// The same pieces, with their host bytes packed together at `storage`.
Pieces relocated(const Pieces& pieces, std::byte* storage) {
  Pieces moved = pieces;
  for (Piece& piece : moved) {
    piece.host = storage;
    storage += piece.size;
  }
  return moved;
}

void writeChanges(std::byte* host, const std::byte* before, const std::byte* after,
                  std::size_t size) {
  constexpr std::size_t stride = 64;
  for (std::size_t start = 0; start < size; start += stride) {
    const std::size_t end = std::min(start + stride, size);
    if (std::memcmp(before + start, after + start, end - start) == 0) continue;
    for (std::size_t index = start; index < end; ++index) {
      if (before[index] != after[index]) host[index] = after[index];
    }
  }
}

/// OpenCL refuses group memory of no size.
std::size_t localBytes(std::size_t size) {
  return roundUp(std::max<std::size_t>(size, 1), wordSize);
}

} // namespace

ConstantSpace chooseConstantSpace(Context& context, const KernelDescriptor& descriptor,
                                  const Layout& layout) {
  const Variant& variant = *layout.variant;
  std::size_t bytes = variant.constantBytes;
  // The program's own tables may each take a slot too; one is assumed.
  std::size_t slots = bytes != 0 ? 1 : 0;
  bool hasViews = false;
  for (std::size_t index = 0; index < variant.arguments.size(); ++index) {
    const Argument& argument = variant.arguments[index];
    if (argument.kind != ArgumentKind::Memory ||
        !descriptor.regions[argument.index].isConstantView) {
      continue;
    }
    const Block& block = layout.blocks[layout.arguments[index].block];
    if (block.isWritten) return ConstantSpace::Global;
    hasViews = true;
    bytes += context.pool().capacityFor(block.size);
    ++slots;
  }
  const ClDevice& device = context.device();
  const bool fits = bytes <= device.constantMemorySize && slots <= device.maxConstantArguments;
  return fits || !hasViews ? ConstantSpace::Constant : ConstantSpace::Global;
}

DeviceRun::DeviceRun(Context& context, const Job& job, const Layout& layout, Residency* residency,
                     Profile& profile)
    : context_(context), job_(job), layout_(layout), residency_(residency), profile_(profile),
      placements_(layout.blocks.size()), transfers_(context, profile) {}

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
  checkCapacity();

  const std::size_t bytesBefore = profile_.bytesToDevice;
  for (std::size_t index = 0; index < placements_.size(); ++index) {
    place(layout_.blocks[index], placements_[index]);
  }
  if (profile_.bytesToDevice - bytesBefore >= smallestTimedUpload) transfers_.finish();
  if (std::ranges::count(variant.arguments, ArgumentKind::Report, &Argument::kind) != 0) {
    report_.emplace(context_, variant);
  }

  try {
    runPasses();
  } catch (const KernelError&) {
    // What the kernel writes is unspecified now. The old contents are best where they survive.
    undoDeviceWrites();
    throw;
  } catch (...) {
    if (hasStarted_) undoDeviceWrites();
    throw;
  }
  areInputsIntact_ = false;
  commitDeviceWrites();
  downloadResults();
}

void DeviceRun::chooseProgram() {
  if (tuner_ != nullptr) choice_ = tuner_->choose(summary_, profile_);
  profile_.mergedItems = choice_.mergedItems;
  if (choice_.built != nullptr) return;
  const Triple group = job_.givenGroup();
  const BuildChoice build{
      layout_.variant, space_,
      groupToBuildFor(context_.device(), std::size_t(group[0] * group[1] * group[2]))};
  choice_.built = &builtKernel(context_, *job_.translation(), build, profile_);
  choice_.grid =
      planGrid(context_.device(), job_, choice_.built->maxGroupSize, layout_.largestLocalCount);
  const Sides local = choice_.grid->slice(0).local;
  scratchBytes_ = scratchPerItem(*layout_.variant) * local[0] * local[1] * local[2];
}

void DeviceRun::checkCapacity() const {
  const ClDevice& device = context_.device();
  if (layout_.groupMemorySize + scratchBytes_ > device.localMemorySize) {
    throw DeviceError(concat("its Locals", scratchBytes_ != 0 ? " and group functions" : "",
                             " need ", layout_.groupMemorySize + scratchBytes_,
                             " bytes of local memory, and the device has ",
                             device.localMemorySize));
  }
  std::size_t total = 0;
  for (const Block& block : layout_.blocks) {
    if (block.kind != Block::Kind::Local && block.needsMemory()) total += block.size;
  }
  if (total > device.globalMemorySize) {
    throw DeviceError(concat("its data needs ", total, " bytes of memory, and the device has ",
                             device.globalMemorySize));
  }
}

bool DeviceRun::canUseInPlace(const Block& block) const {
  return context_.device().sharesHostMemory && block.segments.size() == 1 &&
         block.segments[0].offset == 0 && block.patches.empty() && block.guardedResults.empty() &&
         addressOf(block.segments[0].host) % std::max(block.alignment, wordSize) == 0;
}

void DeviceRun::place(const Block& block, Placement& placement) {
  if (block.kind == Block::Kind::Local || !block.needsMemory()) return;
  if (block.kind == Block::Kind::Buffer) {
    placement.memory = &BufferStorage::of(block.buffer)
                            .useOnDevice(context_, block.needsContents(), block.name, profile_);
    return;
  }
  if (block.isOnlyTable && block.segments.size() == 1 && !block.isWritten) {
    placement.memory = &placeTable(block);
    return;
  }
  if (residency_ != nullptr) {
    placement.memory = residency_->reuse(&context_, block, profile_);
    placement.isResident = placement.memory != nullptr;
    if (placement.isResident) return;
  }

  placement.memory = &placement.owned;
  if (canUseInPlace(block)) {
    placement.owned =
        context_.pool().wrap(block.segments[0].host, roundUp(block.size, wordSize), block.name);
    return;
  }
  placement.owned = context_.pool().allocate(block.size, block.name);
  placement.isResident =
      residency_ != nullptr && Residency::canHold(block) && (block.isRead || block.isWritten);
  if (!block.needsContents()) return;

  // The device must start from the very bytes that its results are compared with.
  placement.guarded.resize(2 * totalSize(block.guardedResults));
  const Pieces snapshot = relocated(block.guardedResults, placement.guarded.data());
  for (std::size_t index = 0; index < snapshot.size(); ++index) {
    std::memcpy(snapshot[index].host, block.guardedResults[index].host, snapshot[index].size);
  }
  transfers_.upload(placement.owned, {block.segments, snapshot, block.patches}, block.name);
}

const DeviceMemory& DeviceRun::placeTable(const Block& block) {
  ConstantTables& tables = tablesOf(context_, *job_.translation());
  const std::lock_guard lock(tables.mutex);
  DeviceMemory& table = tables.byHostAddress[block.segments[0].host];
  if (!table) {
    DeviceMemory memory = context_.pool().allocate(block.size, block.name);
    transfers_.upload(memory, {block.segments}, block.name);
    transfers_.finish();
    table = std::move(memory);
  }
  return table;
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
      const std::lock_guard lock(choice_.built->argumentMutex);
      cl_kernel kernel = choice_.built->kernel.get();
      setArguments(kernel);
      for (const int end = pass + count; pass < end; ++pass)
        enqueuePass(kernel, *choice_.grid, pass);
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

void DeviceRun::setArguments(cl_kernel kernel) const {
  const std::span<const Argument> arguments = layout_.variant->arguments;
  for (cl_uint index = 0; index < arguments.size(); ++index) {
    const Layout::Source source = layout_.arguments[index];
    const auto set = [&](std::size_t size, const void* value) {
      KILN_CL(clSetKernelArg, kernel, index, size, value);
    };
    const auto setMemory = [&](cl_mem memory) { set(sizeof(cl_mem), static_cast<void*>(&memory)); };
    switch (arguments[index].kind) {
    case ArgumentKind::Memory:
      if (const Block& block = layout_.blocks[source.block]; block.kind == Block::Kind::Local) {
        set(localBytes(block.size), nullptr);
      } else {
        setMemory(placements_[source.block].memory->handle());
      }
      break;
    case ArgumentKind::GroupMemory: set(localBytes(layout_.groupMemorySize), nullptr); break;
    case ArgumentKind::GroupScratch: set(localBytes(scratchBytes_), nullptr); break;
    case ArgumentKind::Report: setMemory(report_ ? report_->handle() : nullptr); break;
    case ArgumentKind::GlobalOffset:
    case ArgumentKind::Pass: break; // Set for each slice of each pass.
    default: set(arguments[index].size, layout_.scalars.data() + source.scalarOffset);
    }
  }
}

void DeviceRun::enqueuePass(cl_kernel kernel, const Grid& grid, int pass) {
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
      KILN_CL(clSetKernelArg, kernel, index, argument.size, &value);
    }
    transfers_.noteQueued();
    KILN_CL(clEnqueueNDRangeKernel, context_.queue(), kernel, cl_uint(job_.range().getDims()),
            nullptr, slice.global.data(), slice.local.data(), 0, nullptr, nullptr);
    hasStarted_ = true;
  }
  job_.startPass(pass);
}

void DeviceRun::commitDeviceWrites() {
  for (std::size_t index = 0; index < placements_.size(); ++index) {
    const Block& block = layout_.blocks[index];
    Placement& placement = placements_[index];
    if (placement.isResident) {
      residency_->keep(context_, block, std::move(placement.owned));
    } else if (block.kind == Block::Kind::Buffer && block.isWritten) {
      BufferStorage::of(block.buffer).markWritten(context_);
    }
  }
}

void DeviceRun::undoDeviceWrites() {
  for (std::size_t index = 0; index < placements_.size(); ++index) {
    const Block& block = layout_.blocks[index];
    const Placement& placement = placements_[index];
    if (block.kind == Block::Kind::Local || !block.isWritten) continue;
    if (block.kind == Block::Kind::Buffer) {
      areInputsIntact_ &= BufferStorage::of(block.buffer).undoWrite(context_);
    } else if (placement.isResident) {
      areInputsIntact_ &= residency_->discard(context_, block);
    } else {
      areInputsIntact_ &= !placement.memory->isHostMemory();
    }
  }
}

void DeviceRun::downloadResults() {
  for (std::size_t index = 0; index < placements_.size(); ++index) {
    const Block& block = layout_.blocks[index];
    Placement& placement = placements_[index];
    if (block.kind != Block::Kind::Host || !block.isWritten || placement.isResident) continue;
    std::byte* const after = placement.guarded.data() + placement.guarded.size() / 2;
    transfers_.download(*placement.memory, block.results, block.name);
    transfers_.download(*placement.memory, relocated(block.guardedResults, after), block.name);
  }
  transfers_.finish();

  for (std::size_t index = 0; index < placements_.size(); ++index) {
    const std::vector<std::byte>& guarded = placements_[index].guarded;
    const std::byte* before = guarded.data();
    for (const Piece& piece : layout_.blocks[index].guardedResults) {
      writeChanges(piece.host, before, before + guarded.size() / 2, piece.size);
      before += piece.size;
    }
  }
}

} // namespace kiln::detail
