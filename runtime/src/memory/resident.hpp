#pragma once

#include "opencl/transfers.hpp"
#include "plan/layout.hpp"
#include "support/interval_set.hpp"

#include <string>

namespace kiln::detail {

/// A block that stays on a device in explicit mode, and where it differs from the host's memory.
///
/// `parts` are always parts of its segments, in order. The work is in proportion to them, so that a
/// large block can be moved a row at a time.
class Resident {
public:
  Resident(Context& context, const Block& block, DeviceMemory memory);

  [[nodiscard]] const DeviceMemory& memory() const noexcept { return memory_; }
  [[nodiscard]] const Pieces& segments() const noexcept { return segments_; }
  [[nodiscard]] bool holds(const Context* context, const Block& block) const;
  /// Whether the device has written something that the host lacks.
  [[nodiscard]] bool hasResults() const noexcept { return !results_.empty(); }

  /// A launch has written these.
  void addResults(const Pieces& parts);
  /// Downloads the results among `parts`.
  void fetch(const Pieces& parts, Profile& profile);
  void send(const Pieces& parts, Profile& profile);
  /// Uploads what other launches have written since.
  void refresh(Profile& profile);
  /// Hands `parts` over to a launch that reaches them in another form: as `block`, on `context`.
  /// Says whether that block supersedes this one.
  bool yield(const Pieces& parts, const Context* context, const Block& block, Profile& profile);

private:
  void dropResults(Interval addresses);
  bool dropReplacedVectors(const Pieces& parts, const Pieces& now);

  Context* context_;
  DeviceMemory memory_;
  std::string name_;
  bool isOnlyVectors_;
  Pieces segments_;
  std::vector<Patch> patches_;
  /// Host addresses that were written on the device, and not yet fetched.
  IntervalSet results_;
  /// The last launch's results, while none has been fetched. The next one's are mostly the same.
  Pieces lastResults_;
  /// Host addresses that were written since by a launch that reached them in another form.
  IntervalSet stale_;
};

} // namespace kiln::detail
