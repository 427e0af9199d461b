// A variant's arguments, for SIMD routines that use the host's memory where it lies.
#pragma once

#include "plan/layout.hpp"

#include <memory>

namespace kiln::detail {

class SimdArguments {
public:
  /// Whether each of the layout's blocks is one stretch of host memory, fit for use as it is.
  static bool canBind(const Layout& layout, const SimdCode& code);

  /// Each thread that takes part gets `scratchBytes`.
  SimdArguments(const Layout& layout, const Range& range, std::span<const Accumulator> accumulators,
                std::size_t scratchBytes, int threads);
  SimdArguments(const SimdArguments&) = delete;
  SimdArguments& operator=(const SimdArguments&) = delete;
  ~SimdArguments() = default;

  void setPass(int pass);
  /// Those of a kernel that needs no memory of a thread's own.
  [[nodiscard]] const std::vector<std::uint64_t>& words() const noexcept { return words_; }
  [[nodiscard]] bool hasFailed() noexcept;
  [[nodiscard]] const Report& report() const noexcept { return report_; }

  /// Sets the call's arguments, scratch and accumulators for one pass on one thread.
  void begin(int thread, SimdCall& call) const noexcept;
  void end(int thread) const noexcept;

private:
  /// An argument that points into each thread's own memory.
  struct Own {
    std::size_t argument;
    std::size_t offset;
    std::size_t size;
    const Accumulator* accumulator;
  };

  std::size_t reserve(std::size_t size, std::size_t alignment);
  void addAccumulators(std::span<const Accumulator> accumulators, std::int64_t items, int threads);
  [[nodiscard]] std::byte* memoryOf(int thread) const noexcept;

  const Layout& layout_;
  std::vector<std::uint64_t> words_;
  std::vector<Own> owns_;
  std::uint64_t ownAccumulators_ = 0;
  std::size_t threadBytes_ = 0;
  std::size_t wordsOffset_ = 0;
  std::size_t alignment_ = 128;
  std::unique_ptr<std::byte[]> memory_; // NOLINT(*-avoid-c-arrays): left uninitialised
  Report report_{};
};

} // namespace kiln::detail
