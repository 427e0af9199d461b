#include "opencl/transfers.hpp"

#include "support/trace.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace kiln::detail {

namespace {

constexpr std::size_t smallestStaged = std::size_t{1} << 20;
constexpr std::size_t mostParcels = 32;
constexpr std::size_t largestFillPattern = 128;
/// A driver's fill is a kernel, which costs twice as much as a short write.
constexpr std::size_t largestWrittenFill = 256;

} // namespace

Transfers::~Transfers() {
  if (!isQueueBusy_ || isDriverInherited()) return;
  try {
    context_.backlog().finish();
  } catch (const ClError&) {
    // The error that brought us here may have been this very call's, so it gets a second chance.
    cl()->clFinish(context_.queue());
  }
}

void Transfers::upload(const DeviceMemory& to, const Image& image, const char* name) {
  if (image.pieces.empty()) return;
  const Interval window = spanOf(image.pieces);
  if (to.isHostMemory()) return handToDevice(to, window, image.pieces[0].host);
  if (parcels_.size() >= mostParcels) finish();

  const TimedSpan span(profile_.transferTime, "upload", name, context_.device().name,
                       window.size());
  profile_.bytesToDevice += window.size();
  if (window.size() >= smallestStaged) {
    context_.backlog().settle(); // Staging would wait anyway, and take their faults for its own.
    return context_.staging().upload(to.handle(), image);
  }

  const std::byte* bytes = image.pieces[0].host;
  if (pace_ == Pace::Queue || image.pieces.size() > 1 || !image.overlays.empty() ||
      !image.patches.empty() || !image.unsure.empty()) {
    Parcel& parcel = parcels_.emplace_back(std::vector<std::byte>(window.size()), window, Pieces{});
    image.render(window, parcel.bytes.data());
    bytes = parcel.bytes.data();
  }
  isQueueBusy_ = true;
  KILN_CL(clEnqueueWriteBuffer, context_.queue(), to.handle(), CL_FALSE, window.begin,
          window.size(), bytes, 0, nullptr, nullptr);
}

void Transfers::download(const DeviceMemory& from, std::span<const Piece> pieces,
                         const char* name) {
  if (pieces.empty()) return;
  const Interval window = spanOf(pieces);
  if (from.isHostMemory()) return handToHost(from, window);
  if (parcels_.size() >= mostParcels) finish();

  const TimedSpan span(profile_.transferTime, "download", name, context_.device().name,
                       window.size());
  profile_.bytesFromDevice += window.size();
  if (window.size() >= smallestStaged) {
    context_.backlog().settle();
    return context_.staging().download(from.handle(), pieces);
  }

  std::byte* bytes = pieces[0].host;
  if (pieces.size() > 1) {
    bytes = parcels_
                .emplace_back(std::vector<std::byte>(window.size()), window,
                              Pieces(pieces.begin(), pieces.end()))
                .bytes.data();
  }
  isQueueBusy_ = true;
  KILN_CL(clEnqueueReadBuffer, context_.queue(), from.handle(), CL_FALSE, window.begin,
          window.size(), bytes, 0, nullptr, nullptr);
}

void Transfers::downloadAndWait(const DeviceMemory& from, const Piece& piece, const char* name) {
  if (from.isHostMemory() || piece.size >= smallestStaged) {
    download(from, {&piece, 1}, name);
    return finish();
  }
  const TimedSpan span(profile_.transferTime, "download", name, context_.device().name, piece.size);
  profile_.bytesFromDevice += piece.size;
  context_.readAndWait(from, piece);
}

void Transfers::fill(const DeviceMemory& to, Interval part, std::span<const std::byte> pattern) {
  if (part.empty()) return;
  isQueueBusy_ = true;
  if (part.size() > largestWrittenFill && std::has_single_bit(pattern.size()) &&
      pattern.size() <= largestFillPattern) {
    KILN_CL(clEnqueueFillBuffer, context_.queue(), to.handle(), pattern.data(), pattern.size(),
            part.begin, part.size(), 0, nullptr, nullptr);
    return;
  }
  std::vector<std::byte>& first = parcels_.emplace_back(Parcel{{}, part, {}}).bytes;
  do {
    first.insert(first.end(), pattern.begin(), pattern.end());
  } while (first.size() < std::min(part.size(), largestWrittenFill));
  KILN_CL(clEnqueueWriteBuffer, context_.queue(), to.handle(), CL_FALSE, part.begin, first.size(),
          first.data(), 0, nullptr, nullptr);
  for (std::size_t done = first.size(); done < part.size(); done *= 2) {
    KILN_CL(clEnqueueCopyBuffer, context_.queue(), to.handle(), to.handle(), part.begin,
            part.begin + done, std::min(done, part.size() - done), 0, nullptr, nullptr);
  }
}

void Transfers::copy(const DeviceMemory& from, Interval part, const DeviceMemory& to,
                     std::size_t offset) {
  isQueueBusy_ = true;
  KILN_CL(clEnqueueCopyBuffer, context_.queue(), from.handle(), to.handle(), part.begin, offset,
          part.size(), 0, nullptr, nullptr);
}

void Transfers::finish() {
  if (!isQueueBusy_) return;
  const TimedSpan span(profile_.transferTime, "wait", "queued copies", context_.device().name);
  drain();
}

Backlog::Mark Transfers::conclude() {
  if (pace_ == Pace::Wait) finish();
  if (!std::exchange(isQueueBusy_, false)) return 0;
  Backlog& backlog = context_.backlog();
  Backlog::Mark mark = parcels_.empty() ? backlog.add() : 0;
  for (Parcel& parcel : parcels_) mark = backlog.add(std::move(parcel.bytes));
  parcels_.clear();
  return mark;
}

void Transfers::drain() {
  context_.backlog().finish();
  noteIdle();
}

void Transfers::noteIdle() {
  isQueueBusy_ = false;
  for (const Parcel& parcel : parcels_) scatter(parcel.pieces, parcel.window, parcel.bytes.data());
  parcels_.clear();
}

/// A write from the buffer's own host memory is how OpenCL is told that the host has changed that.
/// A driver may answer a map for writing with its older copy, or with nothing defined.
void Transfers::handToDevice(const DeviceMemory& memory, Interval part, const std::byte* host) {
  isQueueBusy_ = true;
  KILN_CL(clEnqueueWriteBuffer, context_.queue(), memory.handle(), CL_FALSE, part.begin,
          part.size(), host, 0, nullptr, nullptr);
}

void Transfers::handToHost(const DeviceMemory& memory, Interval part) {
  isQueueBusy_ = true;
  void* mapped = KILN_CL_CREATE(clEnqueueMapBuffer, context_.queue(), memory.handle(), CL_FALSE,
                                CL_MAP_READ, part.begin, part.size(), 0U, nullptr, nullptr);
  KILN_CL(clEnqueueUnmapMemObject, context_.queue(), memory.handle(), mapped, 0, nullptr, nullptr);
}

} // namespace kiln::detail
