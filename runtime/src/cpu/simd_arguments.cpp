#include "cpu/simd_arguments.hpp"

#include "cpu/accumulator_copy.hpp"

#include <algorithm>
#include <bit>

namespace kiln::detail {

namespace {

constexpr std::size_t cacheLine = 64;
/// A larger copy would not stay in a core's cache.
constexpr std::size_t largestCopy = std::size_t{1} << 20;

std::size_t itemsInGroup(const Range& range) {
  return std::max<std::size_t>(
      range.getLocalSize(0) * range.getLocalSize(1) * range.getLocalSize(2), 1);
}

} // namespace

bool SimdArguments::canBind(const Layout& layout, const SimdCode& code) {
  return std::ranges::all_of(layout.blocks, [&](const Block& block) {
    return block.segments.size() <= 1 && block.patches.empty() &&
           !(code.hasWordAtomics && block.isWritten && block.hostOrigin() % atomicWordSize != 0);
  });
}

SimdArguments::SimdArguments(const Layout& layout, const Range& range,
                             std::span<const Accumulator> accumulators, std::size_t scratchBytes,
                             int threads)
    : layout_(layout), words_(layout.arguments.size()) {
  reserve(scratchBytes, cacheLine);
  for (std::size_t index = 0; index < words_.size(); ++index) {
    const Argument& argument = layout.variant->arguments[index];
    const Layout::Source source = layout.arguments[index];
    if (argument.kind == ArgumentKind::Report) {
      words_[index] = addressOf(&report_);
    } else if (argument.kind == ArgumentKind::GroupMemory) {
      owns_.push_back({index, reserve(layout.groupMemorySize, cacheLine), 0, nullptr});
    } else if (argument.kind == ArgumentKind::GroupScratch) {
      owns_.push_back(
          {index, reserve(argument.offset * itemsInGroup(range), cacheLine), 0, nullptr});
    } else if (argument.kind != ArgumentKind::Memory) {
      std::memcpy(&words_[index], layout.scalars.data() + source.scalarOffset, argument.size);
    } else if (const Block& block = layout.blocks[source.block]; block.kind == Block::Kind::Local) {
      owns_.push_back({index, reserve(block.size, block.alignment), 0, nullptr});
    } else {
      words_[index] = block.hostOrigin();
    }
  }
  addAccumulators(accumulators, range.getItemCount(), threads);
  if (!owns_.empty()) wordsOffset_ = reserve(words_.size() * sizeof(std::uint64_t), cacheLine);
  threadBytes_ = roundUp(threadBytes_, alignment_);
  if (threadBytes_ != 0 || !owns_.empty())
    memory_ = std::make_unique_for_overwrite<std::byte[]>(threadBytes_ * threads +
                                                          alignment_); // NOLINT(*-avoid-c-arrays)
}

std::size_t SimdArguments::reserve(std::size_t size, std::size_t alignment) {
  alignment_ = std::max(alignment_, alignment);
  const std::size_t offset = roundUp(threadBytes_, std::max(alignment, cacheLine));
  threadBytes_ = offset + size;
  return offset;
}

/// Even a lone thread needs a copy, since the host's own threads may be updating the array too.
void SimdArguments::addAccumulators(std::span<const Accumulator> accumulators, std::int64_t items,
                                    int threads) {
  for (std::size_t bit = 0; bit < accumulators.size(); ++bit) {
    const Accumulator& accumulator = accumulators[bit];
    const std::size_t size = layout_.blocks[layout_.arguments[accumulator.argument].block].size;
    if (size > largestCopy || std::int64_t(size / accumulator.elementSize) > items / threads ||
        words_[accumulator.argument] % accumulator.elementSize != 0)
      continue;
    owns_.push_back({accumulator.argument, reserve(size, cacheLine), size, &accumulator});
    ownAccumulators_ |= std::uint64_t{1} << bit;
  }
}

void SimdArguments::setPass(int pass) {
  for (std::size_t index = 0; index < words_.size(); ++index)
    if (layout_.variant->arguments[index].kind == ArgumentKind::Pass) words_[index] = pass;
}

bool SimdArguments::hasFailed() noexcept {
  return std::atomic_ref(report_.failure).load(std::memory_order_relaxed) != 0;
}

std::byte* SimdArguments::memoryOf(int thread) const noexcept {
  const std::uintptr_t start = addressOf(memory_.get());
  return memory_.get() + (roundUp(start, alignment_) - start) + thread * threadBytes_;
}

void SimdArguments::begin(int thread, SimdCall& call) const noexcept {
  std::byte* const memory = call.scratch = memoryOf(thread);
  call.ownAccumulators = ownAccumulators_;
  call.arguments = words_.data();
  if (owns_.empty()) return;
  auto* const words = reinterpret_cast<std::uint64_t*>(memory + wordsOffset_);
  std::ranges::copy(words_, words);
  call.arguments = words;
  for (const Own& own : owns_) {
    words[own.argument] = addressOf(memory + own.offset);
    if (own.accumulator != nullptr) startCopy(*own.accumulator, {memory + own.offset, own.size});
  }
}

void SimdArguments::end(int thread) const noexcept {
  for (const Own& own : owns_)
    if (own.accumulator != nullptr)
      applyCopy(*own.accumulator, {memoryOf(thread) + own.offset, own.size},
                std::bit_cast<std::byte*>(words_[own.argument]));
}

} // namespace kiln::detail
