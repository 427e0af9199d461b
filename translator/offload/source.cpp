#include "offload/source.hpp"

#include "rewrite/text_edits.hpp"

#include <clang/AST/StmtCXX.h>
#include <clang/Lex/Preprocessor.h>

namespace kiln::translator::offload {
namespace {

using namespace clang;

/// The statement that this one ends with, or null.
const Stmt* lastPartOf(const Stmt& statement) {
  if (const auto* choice = dyn_cast<IfStmt>(&statement))
    return choice->getElse() ? choice->getElse() : choice->getThen();
  if (const auto* loop = dyn_cast<CXXForRangeStmt>(&statement)) return loop->getBody();
  if (!isa<ForStmt, WhileStmt, SwitchStmt, SwitchCase, LabelStmt, AttributedStmt>(statement))
    return nullptr;
  const Stmt* last = nullptr;
  for (const Stmt* child : statement.children()) last = child;
  return last;
}

auto firstAfter(const Directives& directives, std::size_t token) {
  return std::ranges::lower_bound(directives, token, {}, &Directive::next);
}

} // namespace

TokenRange Source::tokensOf(SourceRange range) const {
  const std::optional<std::size_t> first = unit.findToken(range.getBegin());
  const std::optional<std::size_t> last = unit.findToken(range.getEnd());
  if (!first || !last) throw Stays("its text could not be found");
  return {*first, *last + 1};
}

TokenRange Source::statementTokens(const Stmt& statement) const {
  const Stmt* first = &statement;
  // A pragma that Clang obeys, such as `unroll`, is an attribute with no tokens.
  while (isa<AttributedStmt>(first) && !unit.findToken(first->getBeginLoc()))
    first = lastPartOf(*first);
  const Stmt* last = &statement;
  while (const Stmt* part = lastPartOf(*last)) last = part;
  TokenRange range = tokensOf({first->getBeginLoc(), last->getEndLoc()});
  if (isa<CompoundStmt, NullStmt, DeclStmt, CXXTryStmt>(last)) return range;
  // An instantiation has lost the parentheses of a fold expression, and what stood inside them.
  while (!unit.tokens[range.end++].isOneOf(tok::semi, tok::eof)) continue;
  const auto count = [&](tok::TokenKind kind) {
    return llvm::count_if(ArrayRef(unit.tokens).slice(range.begin, range.end - range.begin),
                          [&](const Token& token) { return token.is(kind); });
  };
  while (count(tok::l_paren) < count(tok::r_paren)) --range.begin;
  return range;
}

bool Source::areSpelledAlike(const Expr& left, const Expr& right) const {
  const auto spelled = [&](const Expr& expression) {
    Words words;
    const TokenRange range = tokensOf(expression.getSourceRange());
    for (std::size_t index = range.begin; index < range.end; ++index)
      words.push_back(unit.compiler.getPreprocessor().getSpelling(unit.tokens[index]));
    return words;
  };
  return spelled(left) == spelled(right);
}

std::string Source::copy(TokenRange range, const TokenEdits& edits) const {
  return copyTokens(unit, range, edits);
}

std::vector<const Directive*> Source::directivesIn(TokenRange range) const {
  std::vector<const Directive*> found;
  for (auto each = firstAfter(directives, range.begin + 1);
       each != directives.end() && each->next < range.end; ++each)
    if (!each->isInert()) found.push_back(&*each);
  return found;
}

std::vector<const Directive*> Source::directivesIn(const FunctionDecl& function) const {
  const Stmt* body = function.getBody();
  const std::optional<std::size_t> first =
      body ? unit.findToken(body->getBeginLoc()) : std::nullopt;
  const std::optional<std::size_t> last = body ? unit.findToken(body->getEndLoc()) : std::nullopt;
  return first && last ? directivesIn({*first, *last + 1}) : std::vector<const Directive*>();
}

std::vector<const Directive*> Source::directivesOn(std::size_t token) const {
  std::vector<const Directive*> found;
  for (auto each = firstAfter(directives, token); each != directives.end() && each->next == token;
       ++each)
    if (!each->isStandAlone()) found.push_back(&*each);
  return found;
}

const Stmt* Source::statementAt(const Stmt* root, std::size_t token, bool entersLambdas) const {
  if (!root || (isa<LambdaExpr>(root) && !entersLambdas)) return nullptr;
  if (root->getBeginLoc() == unit.tokens[token].getLocation()) return root;
  for (const Stmt* child : root->children())
    if (const Stmt* found = statementAt(child, token, entersLambdas)) return found;
  return nullptr;
}

Operation Operation::of(const Stmt* statement) {
  const Expr* expression = asWritten(dyn_cast_or_null<Expr>(statement));
  if (const auto* rewritten = dyn_cast_or_null<CXXRewrittenBinaryOperator>(expression))
    return {BinaryOperator::getOverloadedOperator(rewritten->getOperator()),
            asWritten(rewritten->getLHS()), asWritten(rewritten->getRHS())};
  if (const auto* binary = dyn_cast_or_null<BinaryOperator>(expression))
    return {BinaryOperator::getOverloadedOperator(binary->getOpcode()), asWritten(binary->getLHS()),
            asWritten(binary->getRHS())};
  if (const auto* unary = dyn_cast_or_null<UnaryOperator>(expression))
    return {UnaryOperator::getOverloadedOperator(unary->getOpcode()),
            asWritten(unary->getSubExpr()), nullptr, unary->isPostfix()};
  const auto* call = dyn_cast_or_null<CXXOperatorCallExpr>(expression);
  if (!call || call->getNumArgs() == 0 || call->getOperator() == OO_Call) return {};
  Operation operation{call->getOperator(), asWritten(call->getArg(0))};
  operation.isPostfix = operation.isStep() && call->getNumArgs() == 2;
  if (call->getNumArgs() == 2 && !operation.isPostfix) operation.right = asWritten(call->getArg(1));
  return operation;
}

const Expr* asWritten(const Expr* expression) {
  return expression ? expression->IgnoreUnlessSpelledInSource() : nullptr;
}

const Stmt* soleStatement(const Stmt* statement) {
  while (true) {
    if (const auto* attributed = dyn_cast_or_null<AttributedStmt>(statement))
      statement = attributed->getSubStmt();
    else if (const auto* block = dyn_cast_or_null<CompoundStmt>(statement);
             block && block->size() == 1)
      statement = block->body_front();
    else
      return statement;
  }
}

const ValueDecl* variableOf(const Stmt* expression) {
  if (const auto* name = dyn_cast_or_null<DeclRefExpr>(expression))
    return isa<VarDecl, BindingDecl>(name->getDecl())
               ? cast<ValueDecl>(name->getDecl()->getCanonicalDecl())
               : nullptr;
  const auto* member = dyn_cast_or_null<MemberExpr>(expression);
  return member && isa<FieldDecl>(member->getMemberDecl()) &&
                 isa<CXXThisExpr>(member->getBase()->IgnoreParenImpCasts())
             ? member->getMemberDecl()
             : nullptr;
}

const ValueDecl* storageOf(const Expr* place) {
  for (place = asWritten(place); !variableOf(place); place = asWritten(place)) {
    const auto* member = dyn_cast<MemberExpr>(place);
    const auto* element = dyn_cast<ArraySubscriptExpr>(place);
    if (member && !member->isArrow() && !member->getMemberDecl()->getType()->isReferenceType())
      place = member->getBase();
    else if (element && asWritten(element->getBase())->getType()->isArrayType())
      place = element->getBase();
    else
      return nullptr;
  }
  return variableOf(place);
}

bool isAlias(const ValueDecl& variable) {
  const auto* local = dyn_cast<VarDecl>(&variable);
  return local && local->getType()->isReferenceType() && local->hasInit() &&
         !isa<MaterializeTemporaryExpr, FullExpr>(local->getInit());
}

const FunctionDecl* calleeOf(const Stmt& statement) {
  if (const auto* call = dyn_cast<CallExpr>(&statement)) return call->getDirectCallee();
  const auto* construction = dyn_cast<CXXConstructExpr>(&statement);
  return construction ? construction->getConstructor() : nullptr;
}

StringRef identifierOf(const NamedDecl& declaration) {
  return declaration.getIdentifier() ? declaration.getName() : "";
}

std::optional<std::int64_t> constantOf(const Expr* expression, const ASTContext& context) {
  Expr::EvalResult result;
  if (!expression || expression->isValueDependent() || !expression->EvaluateAsInt(result, context))
    return std::nullopt;
  return result.Val.getInt().tryExtValue();
}

std::string quoted(const NamedDecl& declaration) {
  return "'" + declaration.getNameAsString() + "'";
}

} // namespace kiln::translator::offload
