#pragma once

#include "opencl/context.hpp"
#include "plan/piece.hpp"

#include <kiln/profile.hpp>

#include <vector>

namespace kiln::detail {

/// Whether a caller waits for its commands, or leaves them to the backlog.
enum class Pace : std::uint8_t { Wait, Queue };

/// One thread's copies to, from and within a device, counted in a profile.
///
/// Small copies are only queued. Their host memory must stay as it is until `finish` returns, or
/// this object is destroyed, which waits too. With `Pace::Queue`, uploads take a copy of it.
class Transfers {
public:
  Transfers(Context& context, Profile& profile, Pace pace = Pace::Wait) noexcept
      : context_(context), profile_(profile), pace_(pace) {}
  Transfers(const Transfers&) = delete;
  Transfers& operator=(const Transfers&) = delete;
  ~Transfers();

  [[nodiscard]] Pace pace() const noexcept { return pace_; }

  /// For a window on host memory these two copy nothing, but tell the driver who has the bytes.
  void upload(const DeviceMemory& to, const Image& image, const char* name);
  void download(const DeviceMemory& from, std::span<const Piece> pieces, const char* name);
  /// NVIDIA's driver is slower to finish a small copy that it was not asked to wait for.
  void downloadAndWait(const DeviceMemory& from, const Piece& piece, const char* name);

  /// Repeats `pattern` over `part`, whose ends are multiples of its size.
  void fill(const DeviceMemory& to, Interval part, std::span<const std::byte> pattern);
  void copy(const DeviceMemory& from, Interval part, const DeviceMemory& to, std::size_t offset);

  /// Waits for the copies queued so far.
  void finish();
  /// Waits as the pace says. Gives the mark of the copies that it leaves queued, or 0.
  Backlog::Mark conclude();
  /// For a caller that has queued commands of its own; `drain` then waits for everything.
  void noteQueued() noexcept { isQueueBusy_ = true; }
  void drain();
  /// In place of `drain`, for a caller that has just waited for the queue.
  void noteIdle();

private:
  /// A small transfer that is packed on the host. For a download, `pieces` get the bytes.
  struct Parcel {
    std::vector<std::byte> bytes;
    Interval window;
    Pieces pieces;
  };

  void handToDevice(const DeviceMemory& memory, Interval part, const std::byte* host);
  void handToHost(const DeviceMemory& memory, Interval part);

  Context& context_;
  Profile& profile_;
  Pace pace_;
  std::vector<Parcel> parcels_;
  bool isQueueBusy_ = false;
};

} // namespace kiln::detail
