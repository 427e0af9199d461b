// The original stays where it is, behind a copy in which the loops are launches. The statements
// round a region's loops run once in that copy, so they must do the same in every thread:
//
//   #pragma omp parallel                  { KilnTurn kilnTurn;
//   for (int t = 0; t < steps; ++t) {       if (kilnTurn.kilnChoose(work))
//     #pragma omp for                         for (int t = 0; t < steps; ++t) { launch; }
//     for (int i = ...) ...;                if (kilnTurn.kilnRunsOriginal())
//   }                                         the original }
#include "offload/region.hpp"

#include "frontend/reach.hpp"
#include "offload/hazards.hpp"
#include "offload/purity.hpp"

#include <llvm/ADT/StringExtras.h>

namespace kiln::translator::offload {
namespace {

using namespace clang;

struct Alternative {
  std::string axes;
  std::string work; ///< It may use `axes`.
  std::string condition;
  std::string statements;
};

class RegionWriter {
public:
  RegionWriter(ArrayRef<const Directive*> directives, const Stmt& statement, const Source& source)
      : source_(source), parallel_(*directives.front()), statement_(statement), uses_(&statement),
        edits_(source.unit) {
    sharing_.add(parallel_, uses_);
    findParts(statement, directives.drop_front());
    for (const Directive* directive : source.directivesIn(source.statementTokens(statement)))
      if (!directive->has("barrier") && !directive->has("flush") && !isInPart(*directive))
        throw Stays("its region has " + directive->quoted());
  }

  Alternative write(Anchors anchors, Agreement& agreement) {
    llvm::SmallVector<const Stmt*> skipped;
    for (const Part& part : parts_) skipped.push_back(part.statement);
    const Uses outside(&statement_, skipped);
    findPrivates(outside);
    checkUniform(&statement_);
    for (const Part& part : parts_)
      if (!part.isLoop()) checkRunsOnce(*part.statement);

    // A region that goes round its loops may be entered only once, and its choice is then never
    // measured. So those loops must be long enough for a launch to cost nothing beside them.
    const int margin = isRunOnce(statement_) ? 1 : 16;
    const auto divisor = margin * llvm::count_if(parts_, std::mem_fn(&Part::isLoop));
    Alternative made{"double kilnWork = 0; ", "kilnWork / " + std::to_string(divisor), "true", ""};
    bool isWorkKnown = true;
    const Sharing ofLoops = sharingOfLoops(outside);
    for (const Part& part : parts_) {
      if (!part.isLoop()) continue;
      const LoopLaunch loop = LoopLaunch::of(part.directive, *part.statement, ofLoops,
                                             anchors(*part.directive), agreement, source_);
      edits_.replace(source_.statementTokens(*part.statement),
                     "{ " + loop.axes + loop.launch + "}");
      made.axes += "{ " + loop.axes + "kilnWork += " + loop.work + "; } ";
      for (const Expr* bound : loop.bounds)
        isWorkKnown &= isSafeAnywhere(*bound, source_) && !Uses(bound).namesAny(changing_);
    }
    if (!isWorkKnown) made = {"", "0", "true", ""};
    made.statements = shadows() + source_.copy(source_.statementTokens(statement_), edits_);
    return made;
  }

private:
  /// A loop that the team shares, or a block that one of its threads runs.
  struct Part {
    const Directive* directive;
    const Stmt* statement;

    [[nodiscard]] bool isLoop() const { return directive->sharesLoop(); }
  };

  void findParts(const Stmt& statement, ArrayRef<const Directive*> directives) {
    if (!directives.empty()) {
      const Directive& directive = *directives.front();
      const bool isLoop = directive.names[0] == "for" || directive.names == Words{"loop"};
      const bool isOnce = directive.names.size() == 1 &&
                          llvm::is_contained({"single", "master", "masked"}, directive.names[0]) &&
                          directive.clauses.size() == (directive.find("nowait") ? 1U : 0U) &&
                          source_.directivesIn(source_.statementTokens(statement)).empty();
      if (directives.size() > 1 || (!isLoop && !isOnce))
        throw Stays("its region has " + directives.back()->quoted());
      parts_.push_back({&directive, &statement});
      return;
    }
    if (isa<Expr>(statement)) return;
    for (const Stmt* child : statement.children()) {
      if (!child) continue;
      const std::optional<std::size_t> first = source_.unit.findToken(child->getBeginLoc());
      findParts(*child, first ? source_.directivesOn(*first) : std::vector<const Directive*>());
    }
  }

  [[nodiscard]] bool isInPart(const Directive& directive) const {
    return llvm::any_of(parts_, [&](const Part& part) {
      const TokenRange tokens = source_.statementTokens(*part.statement);
      return directive.next >= tokens.begin && directive.next < tokens.end;
    });
  }

  void findPrivates(const Uses& outside) {
    for (const ValueDecl* variable : outside.declared) {
      changing_.insert(variable);
      const auto* local = dyn_cast<VarDecl>(variable);
      if (!isAlias(*variable) && !(local && local->hasGlobalStorage())) privates_.insert(variable);
    }
    for (const ValueDecl* variable : llvm::make_first_range(uses_.all)) {
      if (sharing_.isShared(variable)) continue;
      if (sharing_.isReduced(variable) && outside.all.contains(variable))
        throw Stays("its region uses the reduction's " + quoted(*variable) + " outside the loops");
      if (!sharing_.isReduced(variable)) privates_.insert(variable);
      if (!sharing_.firstPrivates.contains(variable) || outside.mayWrite(variable))
        changing_.insert(variable);
    }
  }

  /// A pointer to a private variable would lead to the one copy that all items share.
  void checkUniform(const Stmt* statement) {
    if (!statement ||
        llvm::any_of(parts_, [&](const Part& part) { return part.statement == statement; }))
      return;
    if (isa<LabelStmt, DeclStmt>(statement)) checkCopyable(*statement, false);
    if (const std::optional<std::string> effect = findEffect(*statement, privates_, source_))
      throw Stays("each thread of its region " + *effect +
                  "; move that out of the region, or under 'omp single'");
    const Operation store = Operation::of(statement);
    if (const auto* call = dyn_cast<CallExpr>(statement);
        call && identifierOf(*call->getDirectCallee()) == "swap") {
      for (const Expr* argument : call->arguments()) allowStore(argument);
    } else if (store.stores()) {
      allowStore(store.left);
    }
    if (const ValueDecl* variable = variableOf(statement); privates_.contains(variable))
      for (const Use& use : uses_.of(variable))
        if (use.name == statement && use.mayWrite() && !stores_.contains(statement))
          refuseUse(*variable);
    if (isa<LambdaExpr>(statement)) return checkOnlyReadsPrivates(*statement);
    for (const Stmt* child : statement->children()) checkUniform(child);
  }

  void allowStore(const Expr* place) {
    forEachStatement(place, [&, stored = storageOf(place)](const Stmt& each) {
      if (variableOf(&each) == stored) stores_.insert(&each);
    });
  }

  [[noreturn]] static void refuseUse(const ValueDecl& variable) {
    throw Stays("its region may change one thread's " + quoted(variable) +
                " or point to it; declare that in the loop");
  }

  void checkOnlyReadsPrivates(const Stmt& statement) const {
    const Uses uses(&statement);
    for (const ValueDecl* variable : llvm::make_first_range(uses.all))
      if (privates_.contains(variable) && !uses.declared.contains(variable) &&
          uses.mayWrite(variable))
        refuseUse(*variable);
  }

  void checkRunsOnce(const Stmt& statement) const {
    checkCopyable(statement, false);
    checkIgnoresTeam(statement, source_);
    const Uses uses(&statement);
    for (const ValueDecl* variable : llvm::make_first_range(uses.all))
      if (sharing_.isReduced(variable) ||
          (privates_.contains(variable) && uses.mayWrite(variable) &&
           (Assignment::of(*variable, statement).isUpwardExposed ||
            llvm::any_of(uses.of(variable),
                         [](const Use& use) { return use.kind == Use::Kind::Other; }))))
        refuseUse(*variable);
  }

  /// A variable that a part writes is that part's own, and the region may have no other use for it.
  [[nodiscard]] Sharing sharingOfLoops(const Uses& outside) const {
    Sharing made;
    made.reductions = sharing_.reductions;
    made.isRevisited = parts_.size() > 1 || !isRunOnce(statement_);
    for (const ValueDecl* variable : llvm::make_first_range(uses_.all)) {
      if (!privates_.contains(variable)) continue;
      int writers = 0;
      int readers = 0;
      for (const Part& part : parts_)
        if (const Uses uses(part.statement);
            uses.all.contains(variable) && !isPrivateTo(*part.directive, *variable, uses))
          ++(uses.mayWrite(variable) ? writers : readers);
      if (writers != 0 && (readers != 0 || outside.all.contains(variable)))
        throw Stays("each thread keeps what the loop leaves in its " + quoted(*variable) +
                    "; use a reduction, or declare it in the loop");
      const auto* local = dyn_cast<VarDecl>(variable);
      const bool startsEmpty = outside.declared.contains(variable)
                                   ? local && isUninitialised(*local)
                                   : sharing_.privates.contains(variable);
      (writers != 0 && startsEmpty ? made.privates : made.firstPrivates).insert(variable);
    }
    return made;
  }

  /// Whether there is no loop round the first part.
  [[nodiscard]] bool isRunOnce(const Stmt& statement) const {
    return &statement == parts_[0].statement ||
           (isa<CompoundStmt, IfStmt>(statement) &&
            llvm::any_of(statement.children(),
                         [&](const Stmt* each) { return each && isRunOnce(*each); }));
  }

  static bool isUninitialised(const VarDecl& variable) {
    const auto* construction = dyn_cast_or_null<CXXConstructExpr>(variable.getInit());
    return !variable.hasInit() || (construction && construction->getNumArgs() == 0 &&
                                   construction->getConstructor()->isTrivial() &&
                                   !construction->requiresZeroInitialization());
  }

  static bool isPrivateTo(const Directive& directive, const ValueDecl& variable, const Uses& uses) {
    Sharing own;
    own.add(directive, uses);
    return own.privates.contains(&variable);
  }

  /// The copy's own versions of the variables in the region's clauses.
  [[nodiscard]] std::string shadows() const {
    std::string text;
    for (const ValueDecl* variable : llvm::make_first_range(uses_.all)) {
      if (sharing_.privates.contains(variable)) text += shadowOf(*variable);
      if (!sharing_.firstPrivates.contains(variable) ||
          variable->getType().isConstant(source_.unit.context()))
        continue;
      const std::string name = variable->getNameAsString();
      const std::string saved = "kilnSaved" + std::to_string(text.size());
      const QualType type = variable->getType().getNonReferenceType();
      text += "auto& " + saved + " = " + name + "; ";
      text += type->isArrayType() && type.isTriviallyCopyableType(source_.unit.context())
                  ? shadowOf(*variable) + "__builtin_memcpy(" + name + ", " + saved + ", sizeof " +
                        name + "); "
                  : shadowOf(*variable, saved);
    }
    return text;
  }

  const Source& source_;
  const Directive& parallel_;
  const Stmt& statement_;
  Uses uses_;
  TokenEdits edits_;
  Sharing sharing_;
  std::vector<Part> parts_;
  /// Each thread has its own.
  Variables privates_;
  /// These do not exist before the region, or have other values there.
  Variables changing_;
  llvm::SmallPtrSet<const Stmt*, 8> stores_;
};

bool isCombinedLoop(ArrayRef<const Directive*> directives) {
  Words names;
  for (const Directive* each : directives) append(names, each->names);
  const auto isOfLoop = [](StringRef name) {
    return llvm::is_contained({"target", "teams", "distribute", "parallel", "for", "simd", "loop"},
                              name);
  };
  return directives.back()->sharesLoop() && llvm::all_of(names, isOfLoop) &&
         (directives.size() == 1 || names[0] == "target") &&
         (llvm::is_contained(names, "parallel") || llvm::is_contained(names, "teams"));
}

/// The arguments of `kilnMayReplaceTeam`.
std::string describeTeam(ArrayRef<const Directive*> directives) {
  std::string condition = "true";
  std::string threads = "0";
  for (const Directive* directive : directives) {
    for (const auto& [name, arguments] : directive->clauses) {
      // What comes first may be a modifier, as in `if (parallel : n > 1)`.
      const auto colon = llvm::find(arguments, ":");
      const bool hasModifier =
          colon != arguments.end() && std::find(arguments.begin(), colon, "?") == colon;
      const std::string value =
          "(" + llvm::join(hasModifier ? colon + 1 : arguments.begin(), arguments.end(), " ") + ")";
      if (name == "if") condition += " && bool" + value;
      if (name == "num_teams" || name == "thread_limit") condition += " && " + value + " != 1";
      if (name == "num_threads") threads = "int" + value;
    }
  }
  return condition + ", " + threads;
}

} // namespace

std::string writeAlternative(ArrayRef<const Directive*> directives, const Stmt& statement,
                             Anchors anchors, Agreement& agreement, const Source& source) {
  Alternative made;
  if (isCombinedLoop(directives)) {
    LoopLaunch loop =
        LoopLaunch::of(directives, statement, {}, anchors(*directives.back()), agreement, source);
    made = {loop.axes, loop.work, loop.work + " != 0", loop.launch};
  } else if (directives.front()->names == Words{"parallel"}) {
    made = RegionWriter(directives, statement, source).write(anchors, agreement);
  } else if (directives.front()->names[0] == "for" || directives.front()->names[0] == "loop") {
    throw Stays("its 'omp parallel' is in another function; write 'omp parallel for' here");
  } else {
    throw Stays("it is under " + directives.front()->quoted());
  }
  return "{ ::kiln::detail::KilnTurn kilnTurn; if (::kiln::detail::kilnIsHost && "
         "kilnTurn.kilnMayReplaceTeam(" +
         describeTeam(directives) + ")) { " + made.axes + "const auto kilnHere = [] {}; if (" +
         made.condition + " && kilnTurn.kilnChoose<decltype(kilnHere)>(" + made.work + ")) { " +
         made.statements + " } } if (kilnTurn.kilnRunsOriginal()) ";
}

} // namespace kiln::translator::offload
