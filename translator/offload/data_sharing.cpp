#include "offload/data_sharing.hpp"

#include "frontend/reach.hpp"
#include "offload/atomic_updates.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace kiln::translator::offload {
namespace {

using namespace clang;

QualType valueTypeOf(const ValueDecl& variable) { return variable.getType().getNonReferenceType(); }

/// The variables of a list such as `a, b[:n]` that are used.
llvm::SmallVector<const ValueDecl*> variablesIn(const Words& list, const Uses& uses) {
  llvm::SmallVector<const ValueDecl*> variables;
  for (const Words& item : splitAt(list, ",")) {
    if (item.empty() || (item.size() > 1 && item[1] != "["))
      throw Stays("a clause names '" + llvm::join(item, "") + "', which is no plain variable");
    if (const ValueDecl* variable = uses.outerNamed(item[0])) variables.push_back(variable);
  }
  return variables;
}

StringRef reductionNamed(const Words& identifier) {
  const std::string spelled = llvm::join(identifier, "");
  const StringRef name = llvm::StringSwitch<StringRef>(spelled)
                             .Case("+", "Add")
                             .Case("-", "Add")
                             .Case("*", "Multiply")
                             .Case("&", "BitAnd")
                             .Case("|", "BitOr")
                             .Case("^", "BitXor")
                             .Case("&&", "And")
                             .Case("||", "Or")
                             .Case("min", "Min")
                             .Case("max", "Max")
                             .Default("");
  if (name.empty()) throw Stays("its reduction '" + spelled + "' is not a built-in operator");
  return name;
}

void addMapped(const Words& list, const Uses& uses, Variables& mapped) {
  for (const Words& item : splitAt(list, ","))
    if (item.size() == 1) mapped.insert(uses.outerNamed(item[0]));
}

bool isLoad(const Use& use) {
  const auto* name = dyn_cast<DeclRefExpr>(use.name);
  return use.kind == Use::Kind::Value && name && name->isNonOdrUse() == NOUR_None;
}

/// Whether reading an object shows the same as reading a copy, and allows no write to the copy.
bool copiesOnlyValues(QualType type) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record || record->hasTrivialCopyConstructor()) return true;
  if (const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(record);
      instance && record->isInStdNamespace() &&
      llvm::is_contained({"vector", "valarray", "basic_string"}, identifierOf(*record)))
    return copiesOnlyValues(instance->getTemplateArgs()[0].getAsType());
  return !record->hasUserDeclaredCopyConstructor() &&
         llvm::all_of(record->bases(),
                      [](const auto& each) { return copiesOnlyValues(each.getType()); }) &&
         llvm::all_of(record->fields(),
                      [](const auto* each) { return copiesOnlyValues(each->getType()); });
}

/// An instantiation has a parameter of the pack's name for each element.
bool isOfPack(const VarDecl& variable) {
  const auto* function = dyn_cast_or_null<FunctionDecl>(variable.getParentFunctionOrMethod());
  const FunctionDecl* pattern = function ? function->getTemplateInstantiationPattern() : nullptr;
  return pattern && llvm::any_of(pattern->parameters(), [&](const ParmVarDecl* each) {
           return each->isParameterPack() && each->getDeclName() == variable.getDeclName();
         });
}

class EnvironmentBuilder {
public:
  EnvironmentBuilder(const Sharing& sharing, const Stmt& body, ArrayRef<const Stmt*> atomics,
                     bool mayCopy)
      : sharing_(sharing), body_(body), uses_(&body), plainUses_(&body, atomics),
        mayCopy_(mayCopy) {}

  Environment build(const Variables& counters) && {
    for (const ValueDecl* variable : llvm::make_first_range(uses_.all)) {
      if (uses_.declared.contains(variable) || counters.contains(variable)) continue;
      if (variable->getType()->isVariablyModifiedType())
        throw Stays("the type of " + quoted(*variable) +
                    " has a variable length; use a pointer or a std::vector");
      if (sharing_.isShared(variable)) {
        addShared(*variable);
      } else if (!sharing_.isReduced(variable)) {
        addPrivate(*variable);
      }
    }
    for (const Reduction& reduction : sharing_.reductions) addReduction(reduction);
    return std::move(made_);
  }

private:
  void addShared(const ValueDecl& variable) {
    if (!valueTypeOf(variable)->isScalarType()) return;
    const ArrayRef<Use> plain = plainUses_.of(&variable);
    const auto isStore = [](const Use& use) { return use.kind == Use::Kind::Store; };
    if (llvm::any_of(plain, std::mem_fn(&Use::assigns)) && !llvm::all_of(plain, isStore))
      throw Stays("iterations read and write the shared " + quoted(variable) +
                  "; make it private, a reduction or atomic");
    if (sharing_.mapped && !sharing_.mapped->contains(&variable) && !isa<FieldDecl>(variable) &&
        uses_.mayWrite(&variable))
      throw Stays("it writes " + quoted(variable) + ", which 'omp target' copies; map it");
    if (mayCopy_ && llvm::all_of(uses_.of(&variable), isLoad) && isUnaliased(variable))
      made_.captures.push_back(variable.getNameAsString());
  }

  void addPrivate(const ValueDecl& variable) {
    const std::string name = variable.getNameAsString();
    const bool isFirst = sharing_.firstPrivates.contains(&variable);
    if (isFirst && !uses_.mayWrite(&variable)) return addReadOnly(variable);

    const Assignment assignment = Assignment::of(variable, body_);
    made_.isFresh &= !assignment.isUpwardExposed;
    if (assignment.isUpwardExposed && uses_.mayWrite(&variable) && (isFirst || mayCarry(variable)))
      throw Stays("an iteration may use what the one before left in " + quoted(variable) +
                  "; assign it first, or declare it in the loop");
    made_.locals += shadowOf(variable);
    if (!sharing_.lastPrivates.contains(&variable)) return;
    if (!assignment.isCertainAtEnd)
      throw Stays("the last iteration may not assign the lastprivate " + quoted(variable));
    const std::string target = "kilnLast" + std::to_string(made_.captures.size());
    made_.captures.push_back("&" + target + " = " + name);
    made_.lastStores += target + " = " + name + "; ";
  }

  /// A thread's first iteration would find nothing in a plain private variable. So a use that only
  /// seems to precede the assignment, as under two tests of one condition, is taken to follow it;
  /// unless the program can tell that an iteration is not the first. Within a chunk it always can.
  [[nodiscard]] bool mayCarry(const ValueDecl& variable) const {
    if (sharing_.hasChunks()) return true;
    const CXXRecordDecl* record =
        valueTypeOf(variable)->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    const Use& first = uses_.of(&variable).front();
    return (record && !record->hasTrivialDefaultConstructor()) ||
           (first.kind != Use::Kind::Store && first.kind != Use::Kind::Other) ||
           (sharing_.isRevisited && first.isConditional);
  }

  /// Threads take their copies while others already run, so no iteration can write the original by
  /// another name. Anything large can therefore be shared. A region makes one copy of its own.
  void addReadOnly(const ValueDecl& variable) {
    if (!copiesOnlyValues(valueTypeOf(variable)))
      throw Stays("the copy constructor of " + quoted(variable) +
                  " may give each thread memory of its own; share it if it is only read");
    const auto* local = dyn_cast<VarDecl>(&variable);
    if (mayCopy_ && local && local->hasLocalStorage() && local->getType()->isScalarType() &&
        !isOfPack(*local) && llvm::all_of(uses_.of(local), isLoad))
      made_.captures.push_back(variable.getNameAsString());
  }

  /// As in `if (v < least) { least = v; where = i; }`. An item's running value is only its own
  /// part.
  [[nodiscard]] bool leadsToOtherStores(const ValueDecl& total) const {
    const auto isOtherStore = [&](const Stmt& statement) {
      const Operation store = Operation::of(&statement);
      const ValueDecl* target = store.stores() ? storageOf(store.left) : nullptr;
      return store.stores() && target != &total && !uses_.declared.contains(target) &&
             !sharing_.privates.contains(target);
    };
    bool isFound = false;
    forEachStatement(&body_, [&](const Stmt& each) {
      if (isOtherStore(each)) isFound |= Uses(&each).all.contains(&total);
      const auto* choice = dyn_cast<IfStmt>(&each);
      if (choice && Uses(choice->getCond()).all.contains(&total))
        forEachStatement(choice, [&](const Stmt& inner) { isFound |= isOtherStore(inner); });
    });
    return isFound;
  }

  void addReduction(const Reduction& reduction) {
    if (reduction.isOfArray()) return;
    const ValueDecl& variable = *reduction.variable;
    if (!valueTypeOf(variable)->isArithmeticType() || valueTypeOf(variable)->isEnumeralType())
      throw Stays("its reduction is over " + quoted(variable) + ", which is no number");
    if (leadsToOtherStores(variable))
      throw Stays("other results depend on the running value of " + quoted(variable) +
                  "; find those in a second loop");
    const std::string type = "KilnTotal" + std::to_string(made_.locals.size());
    made_.locals += "using " + type + " = ::kiln::detail::KilnPlain<decltype(" +
                    variable.getNameAsString() + ")>; " +
                    shadowOf(variable, "::kiln::detail::kilnIdentityOf<" +
                                           operatorName(reduction.name) + ", " + type + ">()");
  }

  const Sharing& sharing_;
  const Stmt& body_;
  Uses uses_;
  Uses plainUses_;
  bool mayCopy_;
  Environment made_;
};

/// What follows the kind in `schedule(monotonic : static, n / 4)`. Under `guided` chunks start at
/// places that a program cannot know.
Words chunkSizeIn(const Clause* schedule) {
  if (!schedule) return {};
  const Words& words = schedule->arguments;
  const auto kind = llvm::find_if(
      words, [](StringRef word) { return llvm::is_contained({"static", "dynamic"}, word); });
  if (words.end() - kind < 3) return {};
  Words size(kind + 2, words.end());
  for (const StringRef word : size)
    if (word.starts_with("omp_") && word != "omp_get_max_threads")
      throw Stays(("its chunk size calls '" + word + "'").str());
  return size;
}

Chunks chunksOf(const Directive& directive) {
  const Clause* const schedule = directive.find("schedule");
  const Words ofThread = chunkSizeIn(schedule);
  if (!ofThread.empty() && llvm::is_contained(schedule->arguments, "static") &&
      !directive.has("distribute"))
    return {ofThread, true};
  const auto isLong = [](const Words& size) { return !size.empty() && size != Words{"1"}; };
  if (directive.has("for") && !isLong(ofThread)) return {};
  // A team's chunk holds whole chunks of its threads.
  const Words ofTeam = chunkSizeIn(directive.find("dist_schedule"));
  return {isLong(ofTeam) ? ofTeam : ofThread};
}

} // namespace

bool isUnaliased(const ValueDecl& variable) {
  const auto* local = dyn_cast<VarDecl>(&variable);
  const auto* function = dyn_cast_or_null<FunctionDecl>(variable.getParentFunctionOrMethod());
  if (!local || !function || !local->hasLocalStorage() || isOfPack(*local) ||
      local->isInitCapture() || !local->getType()->isScalarType() ||
      local->getType().isVolatileQualified() || isa<CXXConstructorDecl>(function))
    return false;
  const Uses uses(function->getBody());
  return llvm::all_of(uses.of(local), [](const Use& use) {
    return !use.mayWrite() || (use.assigns() && !use.isInLambda);
  });
}

bool Reduction::isOfArray() const {
  return valueTypeOf(*variable)->isArrayType() || valueTypeOf(*variable)->isPointerType();
}

void Sharing::add(const Directive& directive, const Uses& uses) {
  if (directive.has("target") && !mapped) mapped.emplace();
  for (const auto& [name, arguments] : directive.clauses) {
    const std::vector<Words> parts = splitAt(arguments, ":");
    Variables* const list = llvm::StringSwitch<Variables*>(name)
                                .Case("private", &privates)
                                .Case("firstprivate", &firstPrivates)
                                .Case("lastprivate", &lastPrivates)
                                .Default(nullptr);
    if (list && parts.size() == 1) {
      for (const ValueDecl* variable : variablesIn(arguments, uses)) list->insert(variable);
    } else if (name == "reduction" && parts.size() == 2) {
      const StringRef reduction = reductionNamed(parts[0]);
      for (const ValueDecl* variable : variablesIn(parts[1], uses)) {
        if (mapped && !directive.has("target") && !mapped->contains(variable))
          throw Stays("it reduces " + quoted(*variable) + ", which 'omp target' copies; map it");
        if (!isReduced(variable)) reductions.push_back({variable, reduction});
      }
    } else if (name == "map" && mapped) {
      addMapped(parts.back(), uses, *mapped);
    } else if (name == "defaultmap" && parts[0] == Words{"tofrom"}) {
      mapped.reset();
    } else if (name == "schedule" || name == "dist_schedule") {
      chunks = chunksOf(directive);
    } else if (const bool isPlain =
                   name == "default" ? arguments == Words{"shared"} || arguments == Words{"none"}
                   : name == "nowait"
                       ? !directive.has("target")
                       : llvm::is_contained({"shared", "collapse", "if", "num_threads", "num_teams",
                                             "thread_limit", "proc_bind", "safelen", "simdlen",
                                             "aligned", "nontemporal", "order", "device",
                                             "is_device_ptr", "has_device_addr"},
                                            name);
               !isPlain) {
      throw Stays("a kernel has nothing like its clause '" + name +
                  (arguments.empty() ? "" : "(" + llvm::join(arguments, "") + ")") + "'");
    }
  }
}

bool Sharing::isReduced(const ValueDecl* variable) const {
  return llvm::any_of(reductions, [&](const Reduction& each) { return each.variable == variable; });
}

bool Sharing::isShared(const ValueDecl* variable) const {
  return !privates.contains(variable) && !firstPrivates.contains(variable) &&
         !lastPrivates.contains(variable) && !isReduced(variable);
}

Environment Environment::of(const Sharing& sharing, const Stmt& body, const Variables& counters,
                            ArrayRef<const Stmt*> atomics, bool mayCopy) {
  return EnvironmentBuilder(sharing, body, atomics, mayCopy).build(counters);
}

std::string shadowOf(const ValueDecl& variable, const std::string& initialiser) {
  const std::string name = variable.getNameAsString();
  return "::kiln::detail::KilnPlain<decltype(" + name + ")> " + name +
         (initialiser.empty() ? "" : " = " + initialiser) + "; ";
}

} // namespace kiln::translator::offload
