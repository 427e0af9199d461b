#pragma once

#include <kiln/detail/binding.hpp>
#include <kiln/detail/export.hpp>
#include <kiln/detail/host_bytes.hpp>
#include <kiln/detail/host_item.hpp>
#include <kiln/device.hpp>
#include <kiln/event.hpp>
#include <kiln/profile.hpp>
#include <kiln/range.hpp>
#include <kiln/work_item.hpp>

#include <atomic>
#include <span>
#include <string>
#include <type_traits>

namespace kiln {

namespace detail {
struct KernelAccess;
struct KernelState;

/// Does nothing but link. With two standard libraries in a process, exceptions are lost.
KILN_API KILN_SAME_STANDARD_LIBRARY void requireStandardLibrary() noexcept;
} // namespace detail

/// Derive from this and define `run()`. A launch means what the C++ means when `run()` is called
/// once for each work-item, in any order or at once, on this one object.
///
/// One kernel object serves one thread at a time, but for `cancel` and `getCurrentPass`.
class KILN_API Kernel {
public:
  constexpr Kernel() noexcept {
    if (!std::is_constant_evaluated()) detail::requireStandardLibrary();
  }
  /// A copy has the same device and mode, and nothing on a device yet.
  Kernel(const Kernel& other);
  Kernel(Kernel&& other) noexcept;
  Kernel& operator=(const Kernel& other);
  Kernel& operator=(Kernel&& other) noexcept;
  virtual ~Kernel();

  virtual void run() = 0;

  /// Blocks until the results are visible. Passes run in turn, with one upload and one download.
  Kernel& execute(const Range& range, int passes = 1);
  /// Launches run in order on each device. Until the event is done, the kernel and its data must
  /// stay alive and unchanged.
  Event executeAsync(const Range& range, int passes = 1);

  /// This kernel runs there or throws; it never falls back.
  Kernel& setDevice(Device device);
  /// The device that the next launch will try first.
  [[nodiscard]] Device getDevice() const;
  /// Pays for the device build now.
  Kernel& compile();

  /// Stops the executions already begun between passes; data is as the last pass left it.
  void cancel();
  /// The latest pass that the last execution has started, or -1 if there is none yet.
  [[nodiscard]] int getCurrentPass() const;

  /// In explicit mode, standard containers move only when asked, after their first upload.
  /// Leaving it fetches the results that the kernel still reaches.
  Kernel& setExplicit(bool isExplicit);
  [[nodiscard]] bool isExplicit() const;
  /// Sends the host's contents of a container, and of the containers that are its elements.
  template <class Container>
  Kernel& put(const Container& container) {
    detail::HostBytes bytes;
    detail::collectBytes(container, bytes);
    return putBytes(bytes);
  }
  /// Fetches what launches have written to a container, and to those that are its elements.
  template <class Container>
  Kernel& get(Container&& container) {
    detail::HostBytes bytes;
    detail::collectBytes(container, bytes);
    return getBytes(bytes);
  }

  /// Frees device memory early, with any results that explicit mode has not fetched. The kernel
  /// can still run again.
  void dispose();

  /// The last execution that finished.
  [[nodiscard]] KILN_RETURNS_STRING Profile getProfile() const;
  /// The largest group that this kernel can have on its device.
  [[nodiscard]] int getMaxGroupSize() const;
  /// The OpenCL C; empty for a kernel that was not translated.
  [[nodiscard]] KILN_RETURNS_STRING std::string getSource() const;

  template <detail::IdType T = int>
  static T getGlobalId(int dim = 0) {
    return kiln::getGlobalId<T>(dim);
  }
  template <detail::IdType T = int>
  static T getGlobalSize(int dim = 0) {
    return kiln::getGlobalSize<T>(dim);
  }
  template <detail::IdType T = int>
  static T getLocalId(int dim = 0) {
    return kiln::getLocalId<T>(dim);
  }
  template <detail::IdType T = int>
  static T getLocalSize(int dim = 0) {
    return kiln::getLocalSize<T>(dim);
  }
  template <detail::IdType T = int>
  static T getGroupId(int dim = 0) {
    return kiln::getGroupId<T>(dim);
  }
  template <detail::IdType T = int>
  static T getNumGroups(int dim = 0) {
    return kiln::getNumGroups<T>(dim);
  }
  static int getPassId() noexcept { return kiln::getPassId(); }
  static void groupBarrier(detail::Line line = detail::Line{__builtin_LINE()}) {
    kiln::groupBarrier(line);
  }
  static void localBarrier(detail::Line line = detail::Line{__builtin_LINE()}) {
    kiln::localBarrier(line);
  }
  static void globalBarrier(detail::Line line = detail::Line{__builtin_LINE()}) {
    kiln::globalBarrier(line);
  }

protected:
  /// Blocks until this kernel's asynchronous launches are done. A destructor may call it.
  void waitForLaunches() const noexcept;
  /// Runs items on the calling thread. It is for the library's own subclasses.
  virtual void kilnRunTile(const detail::Tile& tile);

private:
  friend detail::KernelAccess;

  /// The translator overrides this in every class that it sees.
  virtual detail::Binding kilnBinding();
  [[nodiscard]] virtual detail::IdParameters kilnIdParameters() const;

  Kernel& putBytes(std::span<const detail::ByteSpan> bytes);
  Kernel& getBytes(std::span<const detail::ByteSpan> bytes);

  /// Made on first use, which `cancel` may race with.
  mutable std::atomic<detail::KernelState*> state_{nullptr};
};

} // namespace kiln
