#include "offload/weight.hpp"

#include "offload/canonical_loop.hpp"

#include <clang/AST/StmtCXX.h>

namespace kiln::translator::offload {
namespace {

using namespace clang;

class Weigher {
public:
  explicit Weigher(const Source& source) : source_(source) {}

  double of(const Stmt* statement) {
    constexpr double typicalTrips = 32;
    constexpr double ofLibraryCall = 20;
    constexpr double heaviest = 1e9;
    if (!statement) return 0;
    double weight = isa<BinaryOperator, UnaryOperator, ArraySubscriptExpr>(statement) ? 1 : 0;
    for (const Stmt* child : statement->children()) weight += of(child);
    if (const FunctionDecl* callee = calleeOf(*statement); callee && !callee->isTrivial()) {
      if (known_.try_emplace(callee, ofLibraryCall).second && callee->getBody()) {
        const double ofBody = of(callee->getBody());
        known_[callee] = ofBody;
      }
      weight += known_[callee];
    }
    if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(statement)) {
      const std::optional<CanonicalLoop> loop = CanonicalLoop::of(statement, source_);
      weight *= loop && loop->constantCount() ? double(*loop->constantCount()) : typicalTrips;
    }
    return std::min(weight, heaviest);
  }

private:
  const Source& source_;
  llvm::DenseMap<const FunctionDecl*, double> known_;
};

} // namespace

double weightOf(const Stmt* statement, const Source& source) {
  return std::max(Weigher(source).of(statement), 1.0);
}

} // namespace kiln::translator::offload
