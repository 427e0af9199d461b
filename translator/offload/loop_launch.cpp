// A loop's counter becomes an id, and its body a lambda. Loops that `collapse` names become
// dimensions too. So do other loops of a perfect nest, in a second kernel that runs only if the
// runtime can prove its items independent:
//
//   #pragma omp parallel for        if (!kilnLaunch<1>(rows by columns, [&](int x, int y) {
//   for (int y = ...)                 for (int k = ...) c[y * n + x] += ...;
//     for (int k = ...)             }))
//       for (int x = ...)             kilnLaunch<0>(rows, [&](int y) { the two inner loops });
//         c[y * n + x] += ...;
#include "offload/loop_launch.hpp"

#include "offload/atomic_updates.hpp"
#include "offload/hazards.hpp"
#include "offload/purity.hpp"
#include "offload/weight.hpp"
#include "offload/widening.hpp"

#include <llvm/ADT/SetOperations.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace kiln::translator::offload {
namespace {

using namespace clang;

class LaunchWriter {
public:
  LaunchWriter(ArrayRef<const Directive*> directives, const Stmt& statement, Sharing sharing,
               Agreement& agreement, const Source& source)
      : source_(source), agreement_(agreement), sharing_(std::move(sharing)), edits_(source.unit) {
    findNest(statement);
    const Uses uses(&statement);
    // A loop's own clauses come before its region's.
    Sharing own;
    for (const Directive* directive : directives) own.add(*directive, uses);
    merge(std::move(own));
    shareCounters(*directives.back());
    findInnerDirectives(statement);
    checkCopyable(statement, true);
    checkRunsAsItems(statement, source);
    for (const Reduction& each : sharing_.reductions)
      if (each.isOfArray())
        rewriteArrayReduction(*each.variable, each.name, nest_[0].body(), source, edits_);
    for (const auto& [directive, atomic] : llvm::zip(atomicDirectives_, atomics_))
      rewriteAtomic(*directive, *atomic, source, edits_);
    environment_ = Environment::of(sharing_, nest_[declared_.back()].body(), declaredCounters(uses),
                                   atomics_, agreement.mayCopy);
  }

  LoopLaunch write(const std::string& anchor) {
    LoopLaunch made;
    made.launch = launch(declared_, anchor) + "; " + finalCounters();
    made.work = work(declared_);
    const auto [wide, counted, boundsMayChange] =
        atomics_.empty() ? Widening::of(nest_, declared_, sharing_, source_)
                         : Widening{{}, declared_};
    for (const std::size_t level : counted) {
      made.axes +=
          nest_[level].declareAxis(level, level == 0 ? "true" : hasIterations(counted, level),
                                   llvm::is_contained(declared_, level));
      llvm::append_range(made.bounds, nest_[level].bounds());
    }
    if (wide.empty()) return made;
    const std::string isWide = llvm::formatv(
        "(kilnAxis{0}.kilnCount >= {1} && {2}{3})", wide.back(), shortestRow,
        hasIterations(counted, wide.back()), boundsMayChange ? keepsInnerBounds() : "");
    // Only the launch may use the chunk size, which a region may declare after `work` is found.
    const std::string orOneChunk =
        boundsMayChange && sharing_.hasChunks() ? " || " + isOneChunk() : "";
    made.launch =
        "if (!" + isWide + orOneChunk + " || !" + launch(wide, anchor) + ") " + made.launch;
    made.work = "(" + isWide + " ? " + work(wide) + " : " + made.work + ")";
    return made;
  }

private:
  void findNest(const Stmt& statement) {
    for (const Stmt* next = &statement;
         std::optional<CanonicalLoop> loop = CanonicalLoop::of(next, source_);
         next = soleStatement(&nest_.back().body()))
      nest_.push_back(*loop);
    if (nest_.empty()) throw Stays("it is not a counted loop over integers, pointers or iterators");
    if (nest_[0].isRangeBased() && !isPure(*nest_[0].bounds()[0], source_))
      throw Stays("its range may have side effects; give that a name first");
  }

  void merge(Sharing own) {
    for (const Variables& list : {sharing_.privates, sharing_.firstPrivates})
      for (const ValueDecl* variable : list)
        if (own.isShared(variable))
          (sharing_.privates.contains(variable) ? own.privates : own.firstPrivates)
              .insert(variable);
    for (const Reduction& each : sharing_.reductions)
      if (own.isShared(each.variable)) own.reductions.push_back(each);
    own.isRevisited = sharing_.isRevisited;
    sharing_ = std::move(own);
  }

  /// Also finds the levels that the directive itself makes dimensions.
  void shareCounters(const Directive& directive) {
    const Clause* collapse = directive.find("collapse");
    std::size_t collapsed = 1;
    // The outer loops' iterations are independent whatever else was collapsed.
    const bool isKnown =
        !collapse || llvm::to_integer(llvm::join(collapse->arguments, ""), collapsed);
    if (!isKnown) collapsed = 1;
    Variables outer;
    for (std::size_t level = 0; level < std::min(collapsed, nest_.size()); ++level) {
      const CanonicalLoop& loop = nest_[level];
      if (declared_.size() == level && level < mostDimensions && !loop.dependsOn(outer) &&
          (level == 0 || !loop.isRangeBased()))
        declared_.push_back(level);
      outer.insert(&loop.counter());
      if (loop.declaresCounter()) continue;
      const bool isLast = !sharing_.privates.contains(&loop.counter()) &&
                          (directive.has("simd") || directive.has("loop"));
      (isLast ? sharing_.lastPrivates : sharing_.privates).insert(&loop.counter());
    }
    if (sharing_.hasChunks() && (!isKnown || collapsed != declared_.size()))
      throw Stays("its chunks run across collapsed loops that cannot all be dimensions; leave the "
                  "chunk size out");
  }

  /// With the names that a range-based loop gives to its element.
  [[nodiscard]] Variables declaredCounters(const Uses& ofLoop) const {
    Variables counters = ofLoop.declared;
    for (const std::size_t level : declared_) {
      const CanonicalLoop& loop = nest_[level];
      counters.insert(&loop.counter());
      if (!loop.isRangeBased() &&
          llvm::any_of(Uses(&loop.body()).of(&loop.counter()), std::mem_fn(&Use::assigns)))
        throw Stays("its body assigns to the counter " + quoted(loop.counter()));
    }
    return counters;
  }

  void findInnerDirectives(const Stmt& statement) {
    Variables own = sharing_.privates;
    llvm::set_union(own, sharing_.firstPrivates);
    for (const Directive* directive : source_.directivesIn(source_.statementTokens(statement))) {
      const Stmt* atomic = directive->has("atomic")
                               ? source_.statementAt(&statement, directive->next, true)
                               : nullptr;
      if (atomic) {
        atomicDirectives_.push_back(directive);
        atomics_.push_back(atomic);
      } else if (!mayRunSerially(*directive, statement, own, source_)) {
        throw Stays("it has " + directive->quoted() +
                    (directive->has("critical") ? "; use a reduction or 'omp atomic'" : ""));
      }
    }
  }

  /// The rest of a test. An iteration may change an inner loop's bound that lies in memory; but if
  /// there is a second iteration to read that bound, it would be a race.
  [[nodiscard]] std::string keepsInnerBounds() const {
    Words tests;
    for (const std::size_t level : declared_)
      tests.push_back("kilnAxis" + std::to_string(level) + ".kilnCount > 1");
    return " && (" + llvm::join(tests, " || ") + ")";
  }

  /// One thread then runs every iteration, so one may change an inner bound without a race.
  [[nodiscard]] std::string isOneChunk() const {
    Words counts;
    for (const std::size_t level : declared_)
      counts.push_back("kilnAxis" + std::to_string(level) + ".kilnCount");
    return llvm::join(counts, " * ") + " <= " + chunkSize();
  }

  [[nodiscard]] std::string chunkSize() const {
    return "(long long)(" + llvm::join(sharing_.chunks.size, " ") + ")";
  }

  /// For those of the levels that are outside `level`. A count that has overflowed is negative.
  static std::string hasIterations(const Levels& levels, std::size_t level) {
    Words tests;
    for (const std::size_t each : levels)
      if (each < level) tests.push_back("kilnAxis" + std::to_string(each) + ".kilnCount > 0");
    return llvm::join(tests, " && ");
  }

  std::string weight(const Levels& levels) {
    const std::string ofBody = agreement_.weightOf(nest_[levels.back()].body(), source_);
    return ofBody + llvm::join(Words(levels.back() + 1 - levels.size(), " * 32"), "");
  }

  std::string work(const Levels& levels) {
    std::string product = weight(levels);
    for (const std::size_t level : levels)
      product += " * kilnAxis" + std::to_string(level) + ".kilnCount";
    return product;
  }

  std::string launch(const Levels& levels, const std::string& anchor) {
    Words ids;
    Words sides;
    Words isLast;
    for (const std::size_t level : llvm::reverse(levels)) {
      ids.push_back(llvm::formatv("KilnId{0} kilnId{0}", level));
      sides.push_back(nest_[level].side(level));
      isLast.push_back(
          llvm::formatv(nest_[level].countsLikeAnId()
                            ? "kilnId{0} - kilnAxis{0}.kilnFirst == kilnAxis{0}.kilnCount - 1"
                            : "kilnId{0} == kilnAxis{0}.kilnCount - 1",
                        level));
    }
    Environment environment = environment_;
    std::string body = environment.locals;
    for (std::size_t level = 0; level <= levels.back(); ++level) {
      const bool isDimension = llvm::is_contained(levels, level);
      body +=
          isDimension ? "{ " + nest_[level].declareCounter(level) : nest_[level].header() + " { ";
      if (isDimension && (!nest_[level].countsLikeAnId() || !environment.lastStores.empty()))
        environment.captures.push_back("kilnAxis" + std::to_string(level));
    }
    body += "do {" + source_.copy(source_.statementTokens(nest_[levels.back()].body()), edits_) +
            "} while (false); " + std::string(levels.back() + 1, '}');
    if (!environment.lastStores.empty())
      body += " if (" + llvm::join(isLast, " && ") + ") { " + environment.lastStores + "}";

    Words totals;
    std::string targets;
    for (const Reduction& each : sharing_.reductions) {
      if (each.isOfArray()) continue;
      totals.push_back(each.variable->getNameAsString());
      targets +=
          ", ::kiln::detail::kilnTarget<" + operatorName(each.name) + ">(" + totals.back() + ")";
    }
    if (!totals.empty())
      body += " return ::kiln::detail::kilnTotals(" + llvm::join(totals, ", ") + ");";
    environment.captures.insert(environment.captures.begin(), "&");
    return llvm::formatv("kilnTurn.{0}{{{1}, {{{2}}}, {3}, {4}[{5}]({6}) mutable {{ {7} }{8})",
                         startOfCall(levels), levels.size(), llvm::join(sides, ", "),
                         weight(levels), anchor, llvm::join(environment.captures, ", "),
                         llvm::join(ids, ", "), body, targets);
  }

  /// The iterations of one chunk may depend on each other, as those of an inner loop may.
  [[nodiscard]] std::string startOfCall(const Levels& levels) const {
    if (sharing_.hasChunks() && levels == declared_)
      return "kilnLaunchChunks(" + chunkSize() +
             (sharing_.chunks.areRoundRobin ? ", true, " : ", false, ");
    return llvm::formatv("kilnLaunch<{0}>(",
                         levels.size() - (sharing_.hasChunks() ? 0 : declared_.size()));
  }

  /// What a counter from outside holds after the loop.
  [[nodiscard]] std::string finalCounters() const {
    std::string stores;
    for (const std::size_t level : declared_)
      if (const ValueDecl& counter = nest_[level].counter();
          sharing_.lastPrivates.contains(&counter))
        stores += llvm::formatv("{1} = KilnCounter{0}(kilnAxis{0}.kilnFirst + "
                                "kilnAxis{0}.kilnCount * kilnAxis{0}.kilnStep); ",
                                level, counter.getName());
    return stores.empty()
               ? ""
               : "if (" + hasIterations(declared_, mostDimensions) + ") { " + stores + "} ";
  }

  const Source& source_;
  Agreement& agreement_;
  Sharing sharing_;
  TokenEdits edits_;
  /// The perfect nest that starts with the loop.
  std::vector<CanonicalLoop> nest_;
  Levels declared_;
  std::vector<const Directive*> atomicDirectives_;
  std::vector<const Stmt*> atomics_;
  Environment environment_;
};

} // namespace

std::string Agreement::weightOf(const Stmt& statement, const Source& source) {
  const auto [known, isNew] = weights.try_emplace(source.statementTokens(statement).begin);
  if (isNew) known->second = offload::weightOf(&statement, source);
  return std::to_string(std::int64_t(known->second)) + ".0";
}

LoopLaunch LoopLaunch::of(ArrayRef<const Directive*> directives, const Stmt& statement,
                          Sharing sharing, const std::string& anchor, Agreement& agreement,
                          const Source& source) {
  return LaunchWriter(directives, statement, std::move(sharing), agreement, source).write(anchor);
}

} // namespace kiln::translator::offload
