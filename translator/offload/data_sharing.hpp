// What OpenMP's data-sharing clauses become in a kernel. A thread's private copy lasts for many
// iterations and an item's for one, so no iteration may depend on what another left in it.
//
//   shared(x)          captured by reference; or by copy, if nothing can change it meanwhile
//   private(x)         a local of the kernel
//   firstprivate(x)    as if shared if it is only read, or a local if each iteration sets it first
//   lastprivate(x)     a local, which the last item stores
//   reduction(+ : x)   a local that starts as 0, and is the item's result
#pragma once

#include "offload/uses.hpp"

namespace kiln::translator::offload {

struct Reduction {
  const clang::ValueDecl* variable;
  llvm::StringRef name; ///< As for `operatorName`.

  [[nodiscard]] bool isOfArray() const;
};

/// The iterations that a schedule has one thread run in order.
struct Chunks {
  /// The expression for how many there are in a row. Empty if the schedule promises nothing.
  Words size;
  /// Of `n` threads, each also gets every `n`th chunk.
  bool areRoundRobin = false;
};

/// What the clauses say about the variables that a statement uses.
struct Sharing {
  Sharing() = default;
  /// Throws at a clause that has no counterpart in a kernel.
  void add(const Directive& directive, const Uses& uses);
  [[nodiscard]] bool isReduced(const clang::ValueDecl* variable) const;
  [[nodiscard]] bool isShared(const clang::ValueDecl* variable) const;
  [[nodiscard]] bool hasChunks() const { return !chunks.size.empty(); }

  Variables privates;
  Variables firstPrivates;
  Variables lastPrivates;
  std::vector<Reduction> reductions;
  /// Under `target`, these alone of the scalars are shared.
  std::optional<Variables> mapped;
  Chunks chunks;
  /// Its region runs it again, or another loop, with the same private variables.
  bool isRevisited = false;
};

/// The text that gives a kernel its variables.
struct Environment {
  Words captures;
  std::string locals;
  std::string lastStores;
  /// Whether each execution of `body` assigns every local before it uses that.
  bool isFresh = true;

  /// `counters` are declared by the caller, and `atomics` are statements that may update what is
  /// shared. `mayCopy` allows captures by copy that only save time.
  static Environment of(const Sharing& sharing, const clang::Stmt& body, const Variables& counters,
                        llvm::ArrayRef<const clang::Stmt*> atomics, bool mayCopy);
};

/// Whether only the statements of its own function can change it.
bool isUnaliased(const clang::ValueDecl& variable);

/// A declaration that hides the variable with another of its type.
std::string shadowOf(const clang::ValueDecl& variable, const std::string& initialiser = "");

} // namespace kiln::translator::offload
