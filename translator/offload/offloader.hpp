// The front end for OFFLOAD. It rewrites OpenMP loops and calls of parallel algorithms as ordinary
// Kiln launches, and the result is translated as if the user had written it. What that translation
// refuses is taken out again, so no later stage knows of OpenMP.
#pragma once

#include "offload/candidates.hpp"

namespace kiln::translator::offload {

/// The edited unit needs this before anything else.
inline constexpr const char* frontHeader = "kiln/detail/offload_front.hpp";

class Offloader {
public:
  Offloader(const ParsedUnit& unit, const Directives& directives);

  [[nodiscard]] bool hasEdits() const;
  [[nodiscard]] EditedFiles editedFiles() const;
  /// Whether the function that is named at this place has edits in it.
  [[nodiscard]] bool isEdited(const Location& function) const;
  /// Whether a diagnostic of the edited unit is about a kernel of these edits.
  [[nodiscard]] bool owns(const Diagnostic& diagnostic) const;
  /// Takes back the edits that led to these, and always at least one.
  void withdraw(llvm::ArrayRef<Diagnostic> failures);
  void withdrawAll(const std::string& whyNot);

  /// A line for each loop and call. Unless `whyNot` is empty, that applies to those with edits.
  [[nodiscard]] std::string remarks(const std::string& whyNot = "") const;

private:
  struct Blame {
    std::size_t candidate;
    const Mark* mark;
  };
  [[nodiscard]] std::vector<Blame> blameFor(const Diagnostic& diagnostic) const;
  [[nodiscard]] std::string ending() const;

  const ParsedUnit& unit_;
  std::vector<Candidate> candidates_;
};

} // namespace kiln::translator::offload
