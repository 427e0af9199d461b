// What the OpenMP peers share: arrays in host memory.
#pragma once

#include "runner.hpp"

#include <cstdlib>

namespace kiln::bench {

class HostRunner : public Runner {
public:
  explicit HostRunner(const Problem& problem);

  void reset() final;
  std::span<const std::byte> read(std::size_t result) final;

protected:
  [[nodiscard]] const Problem& problem() const { return problem_; }
  /// The inputs come first, and then the results.
  [[nodiscard]] std::span<std::byte* const> arrays() const { return arrays_; }

private:
  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };

  std::byte* addArray(std::size_t bytes);

  const Problem& problem_;
  std::vector<std::unique_ptr<std::byte, Free>> owned_;
  std::vector<std::byte*> arrays_;
};

} // namespace kiln::bench
