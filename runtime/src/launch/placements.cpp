#include "launch/placements.hpp"

#include "memory/buffer_storage.hpp"
#include "opencl/program.hpp"
#include "support/safe_read.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace kiln::detail {

namespace {

/// A smaller upload is not waited for, and so counts as part of the kernel's time.
constexpr std::size_t smallestTimedUpload = std::size_t{256} << 10;

/// The gaps in a located block are copied too, so they may take only so much more than its data.
bool isTooSparse(const Block& block) {
  constexpr std::size_t freeBytes = std::size_t{64} << 20;
  constexpr std::size_t timesTheData = 4;
  return block.isLocated && block.segments.size() > 1 &&
         block.size > freeBytes + timesTheData * totalSize(block.segments);
}

/// Whether a sample shows that a large part of a block is mostly not in memory.
bool isMostlyAbsent(Interval part) {
  constexpr std::size_t smallestSampled = std::size_t{256} << 20;
  constexpr std::size_t samples = 16;
  if (part.size() < smallestSampled) return false;
  std::size_t found = 0;
  for (std::size_t sample = 0; sample < samples; ++sample)
    found +=
        isReadable(std::bit_cast<const std::byte*>(part.begin + part.size() / samples * sample), 1)
            ? 1
            : 0;
  return found < samples / 2;
}

void checkCapacity(const ClDevice& device, const Layout& layout) {
  std::size_t total = 0;
  for (const Block& block : layout.blocks) {
    if (block.kind == Block::Kind::Local || !block.needsMemory()) continue;
    if (isTooSparse(block)) {
      throw DeviceError(
          concat("it depends on the addresses of '", block.name,
                 "', whose parts lie too far apart to be copied with their distances"));
    }
    if (std::ranges::any_of(block.unsure.intervals(), isMostlyAbsent))
      throw DeviceError(concat("the bounds of '", block.name, "' span ", block.size,
                               " bytes, far more than the memory behind them"));
    // Several arrays may lie in one block of the managed heap.
    if (block.buffer == nullptr ||
        &*std::ranges::find(layout.blocks, block.buffer, &Block::buffer) == &block)
      total += block.size;
  }
  if (total > device.globalMemorySize) {
    throw DeviceError(concat("its data needs ", total, " bytes of memory, and the device has ",
                             device.globalMemorySize));
  }
}

/// The device would have two copies of those bytes.
void checkViewsOfBuffers(const Layout& layout) {
  for (const Block& buffer : layout.blocks) {
    if (buffer.buffer == nullptr || buffer.buffer->host == nullptr) continue;
    const Interval onHost{buffer.hostOrigin(), buffer.hostOrigin() + buffer.size};
    for (const Block& view : layout.blocks) {
      if (view.kind != Block::Kind::Host || (!buffer.isWritten && !view.isWritten)) continue;
      Pieces shared;
      appendWithin(view.segments, onHost, shared);
      if (shared.empty()) continue;
      throw DeviceError(concat("'", view.name, "' is the host's copy of the Buffer '", buffer.name,
                               "', and the kernel uses both"));
    }
  }
}

} // namespace

Placements::Placements(Context& context, const KernelDescriptor& kernel, const Layout& layout,
                       Residency* residency, Profile& profile)
    : context_(context), kernel_(kernel), layout_(layout), residency_(residency), profile_(profile),
      placements_(layout.blocks.size()) {}

void Placements::upload(Transfers& transfers) {
  checkCapacity(context_.device(), layout_);
  if (!context_.device().sharesHostMemory) checkViewsOfBuffers(layout_);
  const std::size_t bytesBefore = profile_.bytesToDevice;
  for (std::size_t index = 0; index < placements_.size(); ++index) {
    place(layout_.blocks[index], placements_[index], transfers);
  }
  if (transfers.pace() == Pace::Queue ||
      profile_.bytesToDevice - bytesBefore >= smallestTimedUpload)
    transfers.conclude();
}

bool Placements::canUseInPlace(const Block& block) const {
  // A driver may keep a copy, and write all of it back.
  if (block.hasRawArray && block.isWritten && block.results != block.segments) return false;
  const std::size_t unit = context_.device().traits.sharingAlignment;
  return context_.device().sharesHostMemory && block.segments.size() == 1 &&
         block.segments[0].offset == 0 && block.patches.empty() && block.guardedResults.empty() &&
         block.unsure.intervals().empty() &&
         addressOf(block.segments[0].host) % std::max({block.alignment, atomicWordSize, unit}) ==
             0 &&
         block.size % unit == 0;
}

void Placements::place(const Block& block, Placement& placement, Transfers& transfers) {
  if (block.kind == Block::Kind::Local || !block.needsMemory()) return;
  if (block.kind == Block::Kind::Buffer) {
    placement.memory =
        &BufferStorage::of(block.buffer)
             .useOnDevice(context_, block.needsContents(), block.name, profile_, transfers.pace());
    return;
  }
  if (block.isOnlyTable && block.segments.size() == 1 && !block.isWritten) {
    placement.memory = &placeTable(block, transfers);
    return;
  }
  if (transfers.pace() == Pace::Queue) {
    placement.memory = &placeShared(block, transfers);
    return;
  }
  if (residency_ != nullptr) {
    placement.memory = residency_->reuse(&context_, block, profile_);
    placement.isResident = placement.memory != nullptr;
    if (placement.isResident) return;
  }

  placement.memory = &placement.owned;
  if (canUseInPlace(block)) {
    placement.owned = context_.pool().wrap(
        block.segments[0].host, roundUp(block.size, atomicWordSize), block.isWritten, block.name);
    return;
  }
  placement.owned = context_.pool().allocate(block.size, block.name);
  placement.isResident =
      residency_ != nullptr && Residency::canHold(block) && (block.isRead || block.isWritten);
  if (!block.needsContents()) return;

  // The device must start from the very bytes that its results are compared with.
  placement.snapshot = Snapshot(block);
  const Pieces snapshot = placement.snapshot.before();
  transfers.upload(placement.owned,
                   {block.segments, snapshot, block.patches, block.unsure.intervals()}, block.name);
}

/// A queued launch only reads host memory, and its copy has to outlive this object.
const DeviceMemory& Placements::placeShared(const Block& block, Transfers& transfers) {
  const Image image{block.segments, {}, block.patches, block.unsure.intervals()};
  const std::size_t losses = context_.backlog().lossCount();
  const bool isSmall = block.size <= SmallCopies::largest;
  std::vector<std::byte> bytes(isSmall ? block.size : 0);
  if (isSmall) {
    if (block.needsContents() && !block.segments.empty())
      image.render({0, block.size}, bytes.data());
    if (SmallCopies::Memory known = context_.smallCopies().find(bytes, losses))
      return *sharedCopies_.emplace_back(std::move(known));
  }
  const SmallCopies::Memory& memory = sharedCopies_.emplace_back(
      std::make_shared<DeviceMemory>(context_.pool().allocate(block.size, block.name)));
  if (isSmall) {
    const Piece piece{bytes.data(), 0, bytes.size()};
    if (piece.size != 0) transfers.upload(*memory, {{&piece, 1}}, block.name);
    context_.smallCopies().add(std::move(bytes), memory, losses);
  } else if (block.needsContents()) {
    transfers.upload(*memory, image, block.name);
  }
  return *memory;
}

const DeviceMemory& Placements::placeTable(const Block& block, Transfers& transfers) {
  ConstantTables& tables = tablesOf(context_, kernel_);
  const std::lock_guard lock(tables.mutex);
  DeviceMemory& table = tables.byHostAddress[block.segments[0].host];
  if (!table) {
    DeviceMemory memory = context_.pool().allocate(block.size, block.name);
    transfers.upload(memory, {block.segments}, block.name);
    transfers.finish();
    table = std::move(memory);
  }
  return table;
}

bool Placements::fetchAwaited(bool mayFetchHostResult) {
  constexpr std::size_t largestHostResult = std::size_t{16} << 10;
  for (std::size_t index = 0; index < placements_.size(); ++index) {
    const Block& block = layout_.blocks[index];
    Placement& placement = placements_[index];
    if (block.kind == Block::Kind::Local || !block.isWritten || block.size == 0 ||
        placement.memory->isHostMemory())
      continue;
    std::byte* to = nullptr;
    if (block.kind == Block::Kind::Buffer) {
      if (BufferStorage::of(block.buffer).isAwaited()) to = block.buffer->host;
    } else if (mayFetchHostResult && block.size <= largestHostResult && !placement.isResident) {
      // The host's own memory must stay as it is until the kernel is known to have succeeded.
      placement.fetched.resize(block.size);
      to = placement.fetched.data();
    }
    if (to == nullptr) continue;
    context_.readAndWait(*placement.memory, {to, 0, block.size});
    return placement.isFetched = true;
  }
  return false;
}

void Placements::collect(Transfers& transfers) {
  commitWrites();
  download(transfers);
}

void Placements::commitWrites() {
  for (std::size_t index = 0; index < placements_.size(); ++index) {
    const Block& block = layout_.blocks[index];
    Placement& placement = placements_[index];
    if (placement.isResident) {
      residency_->keep(context_, block, std::move(placement.owned));
    } else if (block.kind == Block::Kind::Buffer && block.isWritten) {
      BufferStorage::of(block.buffer).markWritten(context_, block.name);
      if (placement.isFetched) BufferStorage::of(block.buffer).markFetched();
    }
  }
}

bool Placements::undoWrites() {
  bool isIntact = true;
  for (std::size_t index = 0; index < placements_.size(); ++index) {
    const Block& block = layout_.blocks[index];
    const Placement& placement = placements_[index];
    if (block.kind == Block::Kind::Local || !block.isWritten) continue;
    if (block.kind == Block::Kind::Buffer) {
      isIntact &= BufferStorage::of(block.buffer).undoWrite(context_);
    } else if (placement.isResident) {
      isIntact &= residency_->discard(context_, block);
    } else {
      isIntact &= !placement.memory->isHostMemory();
    }
  }
  return isIntact;
}

void Placements::download(Transfers& transfers) {
  for (std::size_t index = 0; index < placements_.size(); ++index) {
    const Block& block = layout_.blocks[index];
    Placement& placement = placements_[index];
    if (block.kind != Block::Kind::Host || !block.isWritten || placement.isResident) continue;
    const auto bringBack = [&](const Pieces& pieces) {
      if (!placement.isFetched) return transfers.download(*placement.memory, pieces, block.name);
      scatter(pieces, {0, block.size}, placement.fetched.data());
      profile_.bytesFromDevice += pieces.empty() ? 0 : spanOf(pieces).size();
    };
    bringBack(block.results);
    bringBack(placement.snapshot.after());
  }
  transfers.finish();

  for (const Placement& placement : placements_) placement.snapshot.writeChanges();
}

} // namespace kiln::detail
