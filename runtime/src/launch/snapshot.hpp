// For results of which it is not known which bytes a kernel writes: a copy of them from before the
// launch, so that only the bytes that it changes go back to the host.
#pragma once

#include "plan/layout.hpp"

#include <memory>

namespace kiln::detail {

class Snapshot {
public:
  Snapshot() = default;
  /// Of the block's guarded results.
  explicit Snapshot(const Block& block);

  /// What the device must start from.
  [[nodiscard]] Pieces before() const;
  /// Where its results must be put.
  [[nodiscard]] Pieces after() const;
  void writeChanges() const;

private:
  /// Calls `work(host, offset in the copy, size)` for all of the pieces, on the pool if they are
  /// large.
  template <class Work>
  void forEachPart(const Work& work) const;

  Pieces pieces_;
  std::size_t size_ = 0;
  std::unique_ptr<std::byte[]> bytes_; // NOLINT(*-avoid-c-arrays): a vector would clear them
};

} // namespace kiln::detail
