#pragma once

#include "common/seconds.hpp"
#include "problem.hpp"

#include <string>

namespace kiln::bench {

/// One way to solve a problem, with its own copy of the arrays. The problem must outlive it.
class Runner {
public:
  virtual ~Runner() = default;

  /// Gives each result its starting bytes.
  virtual void reset() = 0;
  /// Launches `count` times, and returns the time of each.
  virtual Seconds launch(int count) = 0;
  /// Valid until the next call of any member.
  virtual std::span<const std::byte> read(std::size_t result) = 0;
  /// How the last launch was arranged, as `key=value` words.
  [[nodiscard]] virtual std::string arrangement() const = 0;
};

struct Peer {
  std::string name;
  std::unique_ptr<Runner> runner;
};

} // namespace kiln::bench
