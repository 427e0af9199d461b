#include "plan/piece.hpp"

#include "support/safe_read.hpp"

#include <algorithm>
#include <cstring>

namespace kiln::detail {

namespace {

/// Calls `visit(host, offset in the window, size)` for each part of a piece inside `window`.
template <class Visit>
void forEachPart(std::span<const Piece> pieces, Interval window, Visit visit) {
  auto piece = std::ranges::upper_bound(pieces, window.begin, {}, &Piece::endOffset);
  for (; piece != pieces.end() && piece->offset < window.end; ++piece) {
    const std::size_t begin = std::max(piece->offset, window.begin);
    const std::size_t end = std::min(piece->endOffset(), window.end);
    visit(piece->host + (begin - piece->offset), begin - window.begin, end - begin);
  }
}

} // namespace

void copyFromHost(std::byte* to, const std::byte* host, std::size_t size,
                  std::span<const Interval> unsure) {
  const auto begin = reinterpret_cast<std::uintptr_t>(host);
  std::size_t done = 0;
  for (auto next = std::ranges::upper_bound(unsure, begin, {}, &Interval::end);
       next != unsure.end() && next->begin < begin + size; ++next) {
    const Interval part = next->clippedTo({begin, begin + size});
    const std::size_t start = part.begin - begin;
    if (start > done) std::memcpy(to + done, host + done, start - done);
    readWhatIsThere(to + start, host + start, part.size());
    done = start + part.size();
  }
  if (size > done) std::memcpy(to + done, host + done, size - done);
}

void Image::render(Interval window, std::byte* to) const {
  const auto copy = [to](const std::byte* host, std::size_t offset, std::size_t size) {
    std::memcpy(to + offset, host, size);
  };
  forEachPart(pieces, window, [&](const std::byte* host, std::size_t offset, std::size_t size) {
    copyFromHost(to + offset, host, size, unsure);
  });
  forEachPart(overlays, window, copy);

  auto patch = std::ranges::upper_bound(patches, window.begin, {}, &Patch::endOffset);
  for (; patch != patches.end() && patch->offset < window.end; ++patch) {
    std::uint64_t address = patch->address;
    const Piece bytes{reinterpret_cast<std::byte*>(&address), patch->offset, sizeof address};
    forEachPart({&bytes, 1}, window, copy);
  }
}

void scatter(std::span<const Piece> pieces, Interval window, const std::byte* from) {
  forEachPart(pieces, window, [from](std::byte* host, std::size_t offset, std::size_t size) {
    std::memcpy(host, from + offset, size);
  });
}

std::size_t totalSize(std::span<const Piece> pieces) {
  std::size_t total = 0;
  for (const Piece& piece : pieces) total += piece.size;
  return total;
}

void appendWithin(std::span<const Piece> pieces, Interval addresses, Pieces& parts) {
  const auto endOnHost = [](const Piece& piece) { return piece.onHost().end; };
  auto piece = std::ranges::upper_bound(pieces, addresses.begin, {}, endOnHost);
  for (; piece != pieces.end() && piece->onHost().begin < addresses.end; ++piece)
    parts.push_back(piece->at(piece->onHost().clippedTo(addresses)));
}

} // namespace kiln::detail
