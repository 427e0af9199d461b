// Prints a function's body, in four steps:
//
//   structurize          basic blocks  =>  a tree of statements, with a `goto` for most edges
//   eliminateGotos       gotos         =>  `break`, `continue`, `while` and `for`
//   placeDeclarations    variables     =>  the statement at which to declare each
//   BodyWriter           the tree      =>  text
#include "emit/body_writer.hpp"

#include "emit/c_types.hpp"
#include "emit/declarations.hpp"
#include "emit/eliminate_gotos.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;
using Kind = Statement::Kind;

class BodyWriter {
public:
  BodyWriter(Declarations declarations, ExpressionWriter& expressions)
      : declarations_(std::move(declarations)), expressions_(expressions) {}

  std::string write(const Statements& body) {
    writeScope(body);
    return std::move(text_);
  }

private:
  void line(const std::string& text) { text_ += std::string(2 * depth_, ' ') + text + "\n"; }

  void writeScope(const Statements& list) {
    ++depth_;
    for (const Statement& statement : list) {
      for (const Instruction* variable : declaredAt(statement))
        if (variable != statement.target)
          line(expressions_.typeOf(*variable) + " " + expressions_.nameOf(*variable) + ";");
      writeStatement(statement);
    }
    --depth_;
  }

  [[nodiscard]] ArrayRef<const Instruction*> declaredAt(const Statement& statement) const {
    const auto found = declarations_.find(&statement);
    if (found == declarations_.end()) return {};
    return found->second;
  }

  void writeStatement(const Statement& statement) {
    switch (statement.kind) {
    case Kind::If: return writeIf(statement, "");
    case Kind::Switch: return writeSwitch(statement);
    case Kind::Loop: return writeLoop(statement);
    case Kind::Label: return line(labelName(statement.label) + ":;");
    default: break;
    }
    if (statement.kind != Kind::Compute || !expressions_.isStoredLater(*statement.target))
      line(simple(statement) + ";");
  }

  std::string labelName(const Label& label) {
    return (label.isLoopEnd ? "next_" : "label_") +
           std::to_string(labels_.try_emplace(label, labels_.size() + 1).first->second);
  }

  std::string simple(const Statement& statement) {
    switch (statement.kind) {
    case Kind::Goto: return "goto " + labelName(statement.label);
    case Kind::Break: return "break";
    case Kind::Continue: return "continue";
    case Kind::Return: return "return";
    default: return assignment(statement);
    }
  }

  std::string assignment(const Statement& statement) {
    const Instruction& target = *statement.target;
    const bool isCopy = statement.kind == Kind::Assign;
    const Expression value =
        isCopy ? expressions_.assigned(*statement.source, expressions_.isUnsigned(target))
               : expressions_.compute(target);
    if (target.use_empty() && !isCopy) return value.text;
    const std::string& name = expressions_.nameOf(target);
    if (is_contained(declaredAt(statement), &target))
      return (isCopy ? "" : "const ") + expressions_.typeOf(target) + " " + name + " = " +
             value.text;
    if (target.getType()->isIntegerTy() &&
        (value.text == name + " + 1" || value.text == name + " - 1"))
      return std::string(2, value.text[name.size() + 1]) + name;
    return name + " = " + value.text;
  }

  Expression test(const Condition& condition) {
    if (condition.value) return expressions_.condition(*condition.value, condition.isNegated);
    Expression result = test(condition.parts[0]);
    for (const Condition& part : drop_begin(condition.parts))
      result = condition.isConjunction ? binary(result, "&&", test(part), Precedence::LogicalAnd)
                                       : binary(result, "||", test(part), Precedence::LogicalOr);
    return result;
  }

  void writeIf(const Statement& branch, const std::string& prefix) {
    const std::string head = prefix + "if (" + test(branch.condition).text + ") ";
    const Statements& otherwise = branch.otherwise;
    if (prefix.empty() && otherwise.empty() && branch.body.size() == 1 &&
        branch.body.front().isJump())
      return line(head + simple(branch.body.front()) + ";");
    line(head + "{");
    writeScope(branch.body);
    if (otherwise.size() == 1 && otherwise.front().kind == Kind::If &&
        declaredAt(otherwise.front()).empty())
      return writeIf(otherwise.front(), "} else ");
    if (!otherwise.empty()) line("} else {");
    writeScope(otherwise);
    line("}");
  }

  void writeSwitch(const Statement& choice) {
    const bool isUnsigned = expressions_.isUnsigned(*choice.source);
    line("switch (" + expressions_.operand(*choice.source, isUnsigned).text + ") {");
    for (const Statement& option : choice.body) {
      std::string head = option.values.empty() ? "default: " : "";
      for (const ConstantInt* value : option.values)
        head += "case " + literal(*value, isUnsigned) + ": ";
      line(head + "{");
      writeScope(option.body);
      if (option.body.empty() || !option.body.back().isJump()) line("  break;");
      line("}");
    }
    line("}");
  }

  void writeLoop(const Statement& loop) {
    const std::string start = loop.start.empty() ? "" : assignment(loop.start.front());
    const std::string condition = loop.condition.isEmpty() ? "" : test(loop.condition).text;
    if (loop.step.empty())
      line("while (" + (condition.empty() ? "true" : condition) + ") {");
    else
      line("for (" + start + "; " + condition + "; " + assignment(loop.step.front()) + ") {");
    writeScope(loop.body);
    line("}");
  }

  Declarations declarations_;
  ExpressionWriter& expressions_;
  std::map<Label, std::size_t> labels_;
  std::string text_;
  std::size_t depth_ = 0;
};

} // namespace

std::string writeBody(Function& function, const Variables& variables,
                      ExpressionWriter& expressions) {
  StructuredFunction structured = structurize(function, variables);
  eliminateGotos(structured.body, variables);
  return BodyWriter(placeDeclarations(structured, variables), expressions).write(structured.body);
}

} // namespace kiln::translator
