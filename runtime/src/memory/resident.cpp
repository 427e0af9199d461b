#include "memory/resident.hpp"

#include <algorithm>
#include <utility>

namespace kiln::detail {

namespace {

/// A download also carries what lies between its pieces. Another command is cheaper than this much.
constexpr std::size_t widestDownloadedGap = std::size_t{32} << 10;

} // namespace

Resident::Resident(Context& context, const Block& block, DeviceMemory memory)
    : context_(&context), memory_(std::move(memory)), name_(block.name),
      isOnlyVectors_(block.isOnlyVectors), segments_(block.segments), patches_(block.patches) {}

bool Resident::holds(const Context* context, const Block& block) const {
  return context_ == context && segments_ == block.segments && patches_ == block.patches;
}

void Resident::addResults(const Pieces& parts) {
  if (parts == lastResults_) return;
  for (const Piece& part : parts) results_.add(part.onHost());
  lastResults_ = parts;
}

void Resident::dropResults(Interval addresses) {
  results_.remove(addresses);
  lastResults_.clear();
}

void Resident::fetch(const Pieces& parts, Profile& profile) {
  Pieces wanted;
  for (const Piece& part : parts) {
    for (const Interval result : results_.present(part.onHost())) wanted.push_back(part.at(result));
  }
  HostPins pins;
  for (const Piece& part : wanted) pins.add(part.onHost(), PageAccess::Write, "explicit mode");
  Transfers transfers(*context_, profile);
  for (auto first = wanted.begin(); first != wanted.end();) {
    auto end = std::next(first);
    while (end != wanted.end() && end->offset - std::prev(end)->endOffset() <= widestDownloadedGap)
      ++end;
    transfers.download(memory_, {first, end}, name_.c_str());
    first = end;
  }
  transfers.finish();
  for (const Piece& part : wanted) dropResults(part.onHost());
}

void Resident::send(const Pieces& parts, Profile& profile) {
  HostPins pins;
  for (const Piece& part : parts) pins.add(part.onHost(), PageAccess::Read, "explicit mode");
  Transfers transfers(*context_, profile);
  // One upload also overwrites whatever lies between its pieces.
  const std::size_t step = parts == segments_ ? parts.size() : 1;
  for (std::size_t first = 0; first < parts.size(); first += step) {
    transfers.upload(memory_, {std::span(parts).subspan(first, step), {}, patches_}, name_.c_str());
  }
  transfers.finish();
  for (const Piece& part : parts) {
    dropResults(part.onHost());
    stale_.remove(part.onHost());
  }
}

void Resident::refresh(Profile& profile) {
  Pieces parts;
  for (const Interval addresses : stale_.present({0, SIZE_MAX}))
    appendWithin(segments_, addresses, parts);
  if (!parts.empty()) send(parts, profile);
}

bool Resident::yield(const Pieces& parts, const Context* context, const Block& block,
                     Profile& profile) {
  bool isSuperseded = context_ == context && segments_ == block.segments;
  if (isOnlyVectors_ && block.isOnlyVectors)
    isSuperseded |= dropReplacedVectors(parts, block.segments);
  fetch(parts, profile);
  if (block.isWritten) {
    for (const Piece& part : parts) stale_.add(part.onHost());
  }
  return isSuperseded;
}

/// A vector whose extent has changed was changed by the host, or is another vector altogether.
bool Resident::dropReplacedVectors(const Pieces& parts, const Pieces& now) {
  bool isAnyReplaced = false;
  for (const Piece& part : parts) {
    const Piece& old = *std::ranges::upper_bound(segments_, part.offset, {}, &Piece::endOffset);
    const auto same = std::ranges::lower_bound(now, old.host, {}, &Piece::host);
    if (same != now.end() && same->onHost() == old.onHost()) continue;
    dropResults(old.onHost());
    isAnyReplaced = true;
  }
  return isAnyReplaced;
}

} // namespace kiln::detail
