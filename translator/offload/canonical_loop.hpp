// OpenMP's canonical loop form: a counter, a first value, a limit and a step.
#pragma once

#include "offload/uses.hpp"

namespace kiln::translator::offload {

class CanonicalLoop {
public:
  /// Nothing for any other statement.
  static std::optional<CanonicalLoop> of(const clang::Stmt* statement, const Source& source);

  [[nodiscard]] const clang::Stmt& body() const { return *body_; }
  /// For a range-based loop, its element.
  [[nodiscard]] const clang::ValueDecl& counter() const { return *counter_; }
  /// The counter, with the names that a structured binding gives to its parts.
  [[nodiscard]] Variables variables() const;
  [[nodiscard]] bool declaresCounter() const { return declaration_.has_value(); }
  [[nodiscard]] bool isRangeBased() const { return !limit_; }
  /// The expressions that its iterations are worked out from.
  [[nodiscard]] llvm::SmallVector<const clang::Expr*, 3> bounds() const;
  [[nodiscard]] bool dependsOn(const Variables& variables) const;
  /// Whether the counter can be an id as it is: it goes up by one, and ranges can hold it.
  [[nodiscard]] bool countsLikeAnId() const { return countsLikeAnId_; }
  /// Whether C++ would run the iterations that `axis` counts, as OpenMP does.
  [[nodiscard]] bool hasPlainTest() const { return hasPlainTest_; }
  [[nodiscard]] std::optional<std::int64_t> constantCount() const { return constantCount_; }

  /// Declares `kilnAxisN` and `KilnIdN`. Nothing is evaluated unless `condition` holds. The limit
  /// of a loop that `isOpenMps` is converted to the counter's type, and any other's is compared as
  /// it is.
  [[nodiscard]] std::string declareAxis(std::size_t number, const std::string& condition,
                                        bool isOpenMps) const;
  /// Its part of a `KilnNest`.
  [[nodiscard]] std::string side(std::size_t number) const;
  /// Declares the counter in a kernel, from `kilnIdN`.
  [[nodiscard]] std::string declareCounter(std::size_t number) const;
  /// The text before the body.
  [[nodiscard]] std::string header() const;

private:
  CanonicalLoop(const Source& source, const clang::Stmt& statement, const clang::Stmt& body)
      : source_(&source), statement_(&statement), body_(&body) {}

  bool readStart(const clang::Stmt* start);
  bool readTest(const clang::Expr* test);
  bool readStep(const clang::Expr* step);
  void findFacts(const clang::Expr& test);
  [[nodiscard]] bool isCounter(const clang::Expr* expression) const;
  [[nodiscard]] std::string step() const;

  const Source* source_;
  const clang::Stmt* statement_;
  const clang::Stmt* body_;
  const clang::ValueDecl* counter_ = nullptr;
  std::optional<TokenRange> declaration_;
  const clang::Expr* first_ = nullptr; ///< Or the range.
  const clang::Expr* limit_ = nullptr;
  const clang::Expr* step_ = nullptr; ///< Null for 1.
  bool subtracts_ = false;
  clang::OverloadedOperatorKind test_ = clang::OO_Less; ///< With the counter on its left.
  bool countsLikeAnId_ = false;
  bool hasPlainTest_ = false;
  std::optional<std::int64_t> constantCount_;
};

} // namespace kiln::translator::offload
