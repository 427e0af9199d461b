// A unit is parsed as written and again as rewritten, and most of the time goes into the headers
// before the first edit. A checkpoint is a copy of the process, paused between two headers of the
// first parse, that can go on into the rewritten files instead.
#pragma once

#include "command/paused_process.hpp"
#include "rewrite/write_copies.hpp"

#include <deque>

namespace kiln::translator {

class Checkpoints {
public:
  Checkpoints() = default;
  Checkpoints(const Checkpoints&) = delete;
  Checkpoints& operator=(const Checkpoints&) = delete;
  /// Ends a resumed process, as having failed.
  ~Checkpoints();

  /// Call when the parser has left a header. Takes a checkpoint if one is worth its cost.
  void offer(ParsedUnit& unit);
  /// Whether this process is a checkpoint, and is reading the rewritten files.
  [[nodiscard]] bool isResumed() const { return isResumed_; }
  /// Ends a resumed process, as having succeeded.
  [[noreturn]] static void succeed();

  /// Resumes the last checkpoint that nothing rewritten precedes, and waits for it. False if there
  /// is none or it failed; it prints no errors.
  bool resume(const ParsedUnit& unit, const TokenEdits& edits, const Copies& copies);

private:
  struct Position {
    clang::FileID file;
    unsigned offset;
  };
  struct Checkpoint {
    std::size_t tokens;
    std::size_t inclusions;
    std::vector<Position> openFiles; ///< The main file is the first.
    PausedProcess process;
  };

  [[nodiscard]] bool isWorthTaking(const ParsedUnit& unit) const;
  static bool precedesRewriting(const Checkpoint& checkpoint, const ParsedUnit& unit,
                                const TokenEdits& edits, const Copies& copies);

  std::deque<Checkpoint> checkpoints_;
  bool isResumed_ = false;
};

} // namespace kiln::translator
