#pragma once

#include "clock.hpp"
#include "problem.hpp"

#include <string>

namespace kiln::bench {

/// One way to solve a problem, with its own copy of the arrays. The problem must outlive it.
class Runner {
public:
  virtual ~Runner() = default;

  /// Launches `count` times, and returns the time of each, from the call until the work is done.
  /// Not virtual, so that every side is timed alike.
  Seconds launch(int count) {
    return timeEach(count, [this] { launchAndWait(); });
  }

  /// Gives each result its starting bytes.
  virtual void reset() = 0;
  /// Valid until the next call of any member.
  virtual std::span<const std::byte> read(std::size_t result) = 0;
  /// How the last launch was arranged, in one word.
  [[nodiscard]] virtual std::string arrangement() const = 0;
  /// Whether a launch starts from zeros even where the body adds to what its results hold.
  [[nodiscard]] virtual bool clearsResults() const { return false; }

private:
  virtual void launchAndWait() = 0;
};

struct Peer {
  std::string name;
  std::unique_ptr<Runner> runner;
};

} // namespace kiln::bench
