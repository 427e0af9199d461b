// A template has one text for all its instantiations. Each is analysed by itself, since only they
// have types and callees, and all must lead to the same edits.
#include "offload/candidates.hpp"

#include "command/rewritten_unit.hpp"
#include "frontend/find_kernels.hpp"
#include "frontend/reach.hpp"
#include "model/c_literal.hpp"
#include "offload/algorithm_calls.hpp"
#include "offload/region.hpp"
#include "rewrite/sites.hpp"

#include <clang/Basic/SourceManager.h>

namespace kiln::translator::offload {
namespace {

using namespace clang;

struct Instance {
  const FunctionDecl* function;
  const Stmt* statement;
};

/// By the index of the statement's first token.
using Instances = std::map<std::size_t, std::vector<Instance>>;

/// `[[omp::directive(critical)]]`, or `declare variant`.
bool hasUnreadOpenMp(const Source& source) {
  const std::vector<Token>& tokens = source.unit.tokens;
  for (std::size_t index = 2; index + 1 < tokens.size(); ++index)
    if (tokens[index].is(tok::identifier) &&
        tokens[index].getIdentifierInfo()->getName().trim('_') == "omp" &&
        tokens[index - 1].isOneOf(tok::l_square, tok::comma, tok::kw_using) &&
        tokens[index + 1].isOneOf(tok::coloncolon, tok::colon))
      return true;
  return llvm::any_of(source.directives, [&](const Directive& each) {
    return each.find("variant") && isUserCode(each.location, source.unit);
  });
}

class CandidateFinder {
public:
  explicit CandidateFinder(const Source& source) : source_(source), unit_(source.unit) {}

  std::vector<Candidate> find() && {
    llvm::SetVector<const FunctionDecl*> functions;
    forEachDeclaration(*unit_.context().getTranslationUnitDecl(), [&](const Decl& declaration) {
      if (const auto* function = dyn_cast<FunctionDecl>(&declaration);
          function && function->doesThisDeclarationHaveABody() && !function->isDependentContext() &&
          function->getBody() && isUserCode(function->getBody()->getBeginLoc(), unit_))
        functions.insert(function);
    });
    for (const FunctionDecl* function : functions) {
      for (const Directive* directive : source_.directivesIn(*function))
        if (const Stmt* statement =
                source_.statementAt(function->getBody(), directive->next, false);
            statement && !directive->isStandAlone())
          statements_[directive->next].push_back({function, statement});
      findCalls(*function, function->getBody());
    }
    std::size_t covered = 0;
    for (const auto& [token, instances] : statements_)
      if (token >= covered) covered = addStatement(token, instances);
    for (const auto& [token, instances] : calls_) addCall(token, instances);
    addUnread();
    return std::move(found_);
  }

private:
  void findCalls(const FunctionDecl& function, const Stmt* statement) {
    if (!statement || isa<LambdaExpr>(statement)) return;
    if (const auto* call = dyn_cast<CallExpr>(statement); call && hasExecutionPolicy(*call))
      if (const std::optional<std::size_t> token = unit_.findToken(call->getBeginLoc()))
        calls_[*token].push_back({&function, call});
    for (const Stmt* child : statement->children()) findCalls(function, child);
  }

  [[nodiscard]] Location placeOf(SourceLocation location) const {
    return presumedLocation(unit_.sources().getExpansionLoc(location), unit_.sources());
  }

  [[nodiscard]] Lines linesOf(SourceRange range) const {
    return {placeOf(range.getBegin()),
            placeOf(unit_.sources().getExpansionRange(range.getEnd()).getEnd()).line};
  }

  Mark markAt(SourceLocation location) {
    const Location place = placeOf(location);
    return {place, ++anchors_[{place.file, place.line}]};
  }

  Candidate& add(std::vector<Mark> marks, SourceRange text, ArrayRef<Instance> instances) {
    Candidate& made = found_.emplace_back(std::move(marks));
    made.lines.push_back(linesOf(text));
    const DeclContext* outermost = instances.front().function;
    for (const DeclContext* scope = outermost; scope; scope = scope->getLexicalParent())
      if (isa<FunctionDecl>(scope)) outermost = scope;
    made.function = placeOf(cast<Decl>(outermost)->getLocation());
    return made;
  }

  /// Gives the index of the token after what it has dealt with.
  std::size_t addStatement(std::size_t token, ArrayRef<Instance> instances) {
    const std::vector<const Directive*> directives = source_.directivesOn(token);
    const Stmt& statement = *instances.front().statement;
    const std::size_t end = unit_.findToken(statement.getEndLoc()).value_or(token) + 1;
    std::vector<const Directive*> loops = directives;
    llvm::append_range(loops, source_.directivesIn({token, end}));
    llvm::erase_if(loops, [](const Directive* each) { return !each->sharesLoop(); });
    if (loops.empty()) return end;

    std::vector<Mark> marks;
    for (const Directive* loop : loops) {
      marks.push_back(markAt(loop->location));
      marked_.insert(loop);
    }
    Candidate& made = add(marks, {directives.front()->location, statement.getEndLoc()}, instances);
    made.pragma = directives.front()->location;
    const Mark* latest = nullptr;
    const auto anchorOf = [&](const Directive& loop) {
      latest = &made.marks[llvm::find(loops, &loop) - loops.begin()];
      return "\n#line " + std::to_string(latest->location.line) + "\n" +
             std::string(latest->anchor - 1, ' ');
    };
    try {
      checkUnit(made.pragma, true);
      made.tokens = source_.statementTokens(statement);
      for (const bool mayCopy : {true, false}) {
        Agreement agreement{mayCopy};
        std::set<std::string> texts;
        for (const Instance& each : instances) {
          latest = nullptr;
          texts.insert(writeAlternative(directives, *each.statement, anchorOf, agreement, source_));
        }
        made.text = *texts.begin();
        if (texts.size() == 1) return end;
      }
      made.keep("its template's instantiations would need different kernels");
    } catch (const Stays& reason) {
      made.keep(reason.what(), latest);
    }
    return end;
  }

  void addCall(std::size_t token, ArrayRef<Instance> instances) {
    const auto callOf = [](const Instance& each) -> const CallExpr& {
      return *cast<CallExpr>(each.statement);
    };
    if (llvm::none_of(instances, [&](const Instance& each) { return isParallel(callOf(each)); }))
      return;
    const SourceRange text = instances.front().statement->getSourceRange();
    Candidate& made = add({markAt(text.getBegin())}, text, instances);
    made.isCall = true;
    try {
      checkUnit(text.getBegin(), false);
      TokenEdits unused(unit_);
      const std::uint64_t id = Sites(unit_, unused).unitHash() + token;
      for (const Instance& each : instances) {
        AlgorithmCall call = AlgorithmCall::of(callOf(each), id, source_);
        for (const SourceRange function : call.functions) made.lines.push_back(linesOf(function));
        made.tokens = call.callee;
        made.text = std::move(call.replacement);
        // Clang's errors about the definition then name the call's line.
        const Location& place = made.marks[0].location;
        made.definition = "#line " + std::to_string(place.line) + " " + stringLiteral(place.file) +
                          "\n" + call.definition;
      }
    } catch (const Stays& reason) {
      made.keep(reason.what());
    }
  }

  /// Clang drops the statements that it rejects.
  void addUnread() {
    if (unit_.clangErrors.empty()) return;
    for (const Directive& directive : source_.directives)
      if (directive.sharesLoop() && !marked_.contains(&directive) &&
          isUserCode(directive.location, unit_))
        found_.emplace_back(std::vector{markAt(directive.location)}).keep(whyUnread());
  }

  [[nodiscard]] std::string whyUnread() const {
    const StoredDiagnostic& error = unit_.clangErrors.front();
    const Location place = presumedLocation(error.getLocation(), unit_.sources());
    return "Clang cannot read this unit: " + place.file + ":" + std::to_string(place.line) + ": " +
           error.getMessage().str();
  }

  /// A file's text is edited once for all its inclusions.
  void checkUnit(SourceLocation place, bool needsOpenMp) const {
    if (!unit_.clangErrors.empty()) throw Stays(whyUnread());
    if (needsOpenMp && !unit_.host.macros.contains("_OPENMP"))
      throw Stays("the unit is built without OpenMP; add -fopenmp");
    if (needsOpenMp && hasUnreadOpenMp_)
      throw Stays("the unit has OpenMP's attributes or variants, which Kiln does not read");
    const SourceManager& sources = unit_.sources();
    const FileID own = sources.getFileID(sources.getExpansionLoc(place));
    for (const Inclusion& inclusion : unit_.inclusions) {
      if (inclusion.entered.isInvalid() || inclusion.entered == own ||
          inclusion.file != sources.getFileEntryRefForID(own))
        continue;
      if (llvm::any_of(unit_.tokens, [&](const Token& token) {
            return sources.isInFileID(sources.getExpansionLoc(token.getLocation()),
                                      inclusion.entered);
          }))
        throw Stays("its file is included more than once");
    }
  }

  const Source& source_;
  const ParsedUnit& unit_;
  bool hasUnreadOpenMp_ = hasUnreadOpenMp(source_);
  Instances statements_;
  Instances calls_;
  std::set<const Directive*> marked_;
  std::map<std::pair<std::string, unsigned>, unsigned> anchors_;
  std::vector<Candidate> found_;
};

} // namespace

bool Lines::contain(const Location& place) const {
  return place.line >= first.line && place.line <= last &&
         withoutPathPrefix(place.file) == withoutPathPrefix(first.file);
}

void Candidate::keep(const std::string& whyNot, const Mark* culprit) {
  for (Mark& mark : marks) {
    if (&mark == culprit || !culprit)
      mark.whyNot = whyNot;
    else if (mark.whyNot.empty())
      mark.whyNot = "it is in one construct with the loop on line " +
                    std::to_string(culprit->location.line) + ", which stays";
  }
}

std::vector<Candidate> findCandidates(const Source& source) {
  return CandidateFinder(source).find();
}

} // namespace kiln::translator::offload
