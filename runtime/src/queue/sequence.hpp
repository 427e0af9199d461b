// The latest launches, for as long as each item of one depends only on the same item of those
// before. A launch that is like the first, with the same arrays, starts the *body* again, and makes
// a loop.
#pragma once

#include "queue/history.hpp"
#include "queue/operand.hpp"
#include "support/device_info.hpp"

#include <map>

namespace kiln::detail {

class Sequence {
public:
  struct Launch {
    const DeviceInfo& device;
    FusibleKernel& kernel;
    ir::Box size;
    std::span<const Operand> operands;
  };
  /// Where the sequence would be with one more launch.
  struct Position {
    HistoryNode* node;
    bool isLoop;
  };

  /// Nothing if the launch cannot join. `append` must follow before another call.
  std::optional<Position> tryExtend(const Launch& launch);
  void append(const Launch& launch, Position position);
  /// Drops its references to `Buffer`s.
  void clear() noexcept;

  [[nodiscard]] bool empty() const { return length_ == 0; }
  [[nodiscard]] const DeviceInfo& device() const { return *device_; }
  [[nodiscard]] const ir::Box& size() const { return size_; }
  [[nodiscard]] HistoryNode& node() const { return *body_.back().node; }
  /// The launches in whole iterations. Any others are left over, and run one by one.
  [[nodiscard]] std::size_t wholeLength() const { return iterations() * body_.size(); }
  [[nodiscard]] std::size_t iterations() const { return length_ / body_.size(); }
  [[nodiscard]] Fusions& fusions() const { return iterations() > 1 ? node().looped : node().once; }

  [[nodiscard]] std::vector<const FusibleKernel*> kernels() const;
  [[nodiscard]] std::vector<ir::Part> parts() const;
  [[nodiscard]] ir::ArgumentTable arguments() const;
  [[nodiscard]] std::span<const Operand> arrays() const { return arrays_; }
  /// By array: whether the program has dropped it.
  [[nodiscard]] std::vector<bool> abandoned() const;
  /// About how many bytes a fused kernel would not have to move.
  [[nodiscard]] std::size_t sharedBytes() const;
  /// Such as "'A', 'B' in a loop", for messages.
  [[nodiscard]] std::string describe() const;

private:
  struct Member {
    HistoryNode* node;
    std::size_t firstColumn;
    /// They cover all its iterations so far. Empty until they are needed.
    std::vector<ir::AccessForm> forms = {};
  };

  void bindArrays(const Launch& launch);
  [[nodiscard]] bool isLike(const HistoryNode& node, const Launch& launch) const;
  HistoryNode* childOf(HistoryNode& node, const Launch& launch);
  [[nodiscard]] const char* obstacleTo(const Launch& launch, bool isLoop) const;
  [[nodiscard]] bool isFullOfSteps(const FusibleKernel& next) const;
  [[nodiscard]] std::size_t mostLaunches() const;
  /// The parameter through which the launch depends on other items, if there is one.
  std::optional<std::int32_t> findDependence();
  /// For a launch that repeats a member: whether a test of later iterations has covered it. That is
  /// made while the arguments go on in equal steps, and spares each launch a test of its own.
  bool isProvedAhead();
  bool tryProveAhead(std::size_t iterations);
  /// In the iteration that is `back` before the launch's own.
  [[nodiscard]] std::int64_t wordAt(std::size_t back, std::size_t column) const {
    return words_[(iterations() - back) * columns_ + column];
  }

  /// By device and class of sizes.
  std::map<std::pair<const DeviceInfo*, int>, HistoryNode> roots_;
  std::size_t nodeCount_ = 0;

  const DeviceInfo* device_ = nullptr;
  ir::Box size_{};
  std::size_t length_ = 0;
  /// The members' forms cover the launches up to the first length. No proof is tried before the
  /// second.
  std::size_t provedLength_ = 0;
  std::size_t nextProofLength_ = 0;
  std::vector<Member> body_;
  std::size_t columns_ = 0;
  std::vector<std::int64_t> words_;
  std::vector<Operand> arrays_;
  std::vector<BufferStorage::Reference> buffers_;

  /// Of the launch that is about to join.
  std::vector<std::int32_t> newArrays_;
  std::vector<std::int64_t> newWords_;
  std::vector<ir::AccessForm> newForms_;
};

} // namespace kiln::detail
