#pragma once

#include "launch/snapshot.hpp"
#include "memory/residency.hpp"
#include "opencl/transfers.hpp"
#include "plan/layout.hpp"

#include <vector>

namespace kiln::detail {

/// A layout's blocks in one device's memory, for one attempt at a launch.
class Placements {
public:
  /// `residency` is null outside explicit mode.
  Placements(Context& context, const KernelDescriptor& kernel, const Layout& layout,
             Residency* residency, Profile& profile);

  /// Finds memory for each block, or throws `DeviceError`, and sends what the kernel needs. Small
  /// copies are only queued.
  void upload(Transfers& transfers);
  [[nodiscard]] const DeviceMemory& memoryOf(std::size_t block) const {
    return *placements_[block].memory;
  }

  /// Those of host memory that a queued launch reads.
  [[nodiscard]] std::span<const SmallCopies::Memory> sharedCopies() const { return sharedCopies_; }

  /// Behind the last pass: waits for one small result, and says whether there was any. It is a
  /// `Buffer` that the host will read next, or perhaps host memory.
  bool fetchAwaited(bool mayFetchHostResult);
  /// After a kernel that finished, or was queued: brings its results to the host, or records where
  /// they stay.
  void collect(Transfers& transfers);
  /// After one that did not: goes back to the data as it was, and says whether all of it survived.
  bool undoWrites();

private:
  struct Placement {
    const DeviceMemory* memory = nullptr;
    DeviceMemory owned;
    bool isResident = false;
    bool isFetched = false;
    QuickVector<std::byte> fetched; ///< Unless it is a `Buffer`.
    Snapshot snapshot;
  };

  void place(const Block& block, Placement& placement, Transfers& transfers);
  const DeviceMemory& placeTable(const Block& block, Transfers& transfers);
  const DeviceMemory& placeShared(const Block& block, Transfers& transfers);
  [[nodiscard]] bool canUseInPlace(const Block& block) const;
  void commitWrites();
  void download(Transfers& transfers);

  Context& context_;
  const KernelDescriptor& kernel_;
  const Layout& layout_;
  Residency* residency_;
  Profile& profile_;
  QuickVector<Placement> placements_;
  std::vector<SmallCopies::Memory> sharedCopies_;
};

} // namespace kiln::detail
