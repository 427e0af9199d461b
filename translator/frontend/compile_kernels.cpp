#include "frontend/compile_kernels.hpp"

#include "compat/clang.hpp"
#include "frontend/describe_data.hpp"
#include "frontend/describe_globals.hpp"
#include "frontend/find_kernels.hpp"
#include "frontend/function_names.hpp"
#include "frontend/index_checks.hpp"
#include "frontend/kernel_identity.hpp"
#include "frontend/objections.hpp"
#include "frontend/unreadable_code.hpp"

#include <clang/AST/CXXInheritance.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ValueHandle.h>

namespace kiln::translator {
namespace {

using namespace clang;

CodeGenOptions codeGenOptions(const CompilerInstance& compiler) {
  CodeGenOptions options = compiler.getCodeGenOpts();
  // At level 0 the bodies of `extern template` functions would be left out. No pass runs here.
  options.OptimizationLevel = 2;
  options.setInlining(CodeGenOptions::NormalInlining);
  options.UnrollLoops = true;
  options.RelaxedAliasing = false; // For the type tags. No pass takes them to rule out aliasing.
  options.DisableLifetimeMarkers = true;
  options.DiscardValueNames = false;
  options.CXXCtorDtorAliases = false;
  options.setDebugInfo(llvm::codegenoptions::DebugLineTablesOnly);
  options.DebugColumnInfo = true;
  options.DebugCompilationDir = "."; // Keeps file names whole.
  return options;
}

std::vector<DialectFact> describeDialect(const ASTContext& context) {
  const auto size = [&](QualType type) { return context.getTypeSizeInChars(type).getQuantity(); };
  return {{"the type of 0.1", "sizeof(0.1)", size(context.DoubleTy)},
          {"the size of long double", "sizeof(long double)", size(context.LongDoubleTy)},
          {"the size of an enum", "sizeof(kilnEnum)",
           size(context.getLangOpts().ShortEnums ? context.CharTy : context.IntTy)},
          {"the sign of a bit-field", "kilnInBitField(-1)", -1},
          {"the encoding of literals", R"('A' + sizeof("\u00e9\u20ac"))",
           'A' + sizeof(u8"\u00e9\u20ac")},
          {"the encoding of wide literals", R"(L"\u20ac"[0])", U'\u20ac'}};
}

std::int64_t baseOffset(const CXXRecordDecl& derived, const CXXRecordDecl& base) {
  CXXBasePaths paths;
  if (!derived.isDerivedFrom(&base, paths)) return 0;
  const ASTContext& context = derived.getASTContext();
  CharUnits offset;
  for (const CXXBasePathElement& step : paths.front()) {
    const CXXRecordDecl* inner = step.Base->getType()->getAsCXXRecordDecl();
    offset = step.Base->isVirtual()
                 ? context.getASTRecordLayout(&derived).getVBaseClassOffset(inner)
                 : offset + context.getASTRecordLayout(step.Class).getBaseClassOffset(inner);
  }
  return offset.getQuantity();
}

/// The symbols that the declaration defines for other units, if it is the user's.
llvm::SmallVector<GlobalDecl, 3> externalDefinitions(const Decl& declaration,
                                                     const ParsedUnit& parsed) {
  const auto* function = dyn_cast<FunctionDecl>(&declaration);
  const auto* variable = dyn_cast<VarDecl>(&declaration);
  const bool isDefinition =
      function ? function->doesThisDeclarationHaveABody()
               : variable && variable->isFileVarDecl() &&
                     variable->isThisDeclarationADefinition() == VarDecl::Definition;
  if (!isDefinition || declaration.isTemplated() || declaration.isInvalidDecl() ||
      !isUserCode(declaration.getLocation(), parsed) ||
      !cast<NamedDecl>(declaration).isExternallyVisible())
    return {};
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&declaration))
    return {{constructor, Ctor_Complete}, {constructor, Ctor_Base}};
  if (const auto* destructor = dyn_cast<CXXDestructorDecl>(&declaration))
    return {{destructor, Dtor_Complete}, {destructor, Dtor_Base}, {destructor, Dtor_Deleting}};
  return {function ? GlobalDecl(function) : GlobalDecl(variable)};
}

std::string likelyWord(const FunctionDecl& function) {
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  return (function.getIdentifier() ? function.getName()
          : method                 ? method->getParent()->getName()
                                   : "operator")
      .str();
}

class Compiler {
public:
  /// `kernels` is null, or the unit that this one's code will join.
  Compiler(const ParsedUnit& parsed, const DeviceUnit* kernels,
           std::vector<Diagnostic>& diagnostics)
      : parsed_(parsed), diagnostics_(diagnostics), options_(codeGenOptions(parsed.compiler)),
        names_(parsed, kernels != nullptr), shapes_(parsed, names_, unit_.shapes) {
    if (kernels) unit_.context = kernels->context;
    unit_.isStrict = kernels && kernels->isStrict;
    CompilerInstance& compiler = parsed.compiler;
    generator_ = std::unique_ptr<CodeGenerator>(CreateLLVMCodeGen(
        compiler.getDiagnostics(), "kernels", &compiler.getVirtualFileSystem(),
        compiler.getHeaderSearchOpts(), compiler.getPreprocessorOpts(), options_, *unit_.context));
    generator_->Initialize(parsed.context());
    unit_.dialect = describeDialect(parsed.context());
    unit_.fastMath = compiler.getLangOpts().FastMath;
  }

  DeviceUnit compile() {
    for (const FunctionKernel& kernel : findFunctionKernels(parsed_))
      add(identifyFunctionKernel(kernel, parsed_, diagnostics_), kernel.type, *kernel.runItem, 0);
    for (const CXXRecordDecl* record : findKernelClasses(parsed_)) addClass(*record);
    if (unit_.kernels.empty()) return std::move(unit_);

    if (!parsed_.clangErrors.empty()) dropUnreadableBodies(parsed_);
    generate(findReach(parsed_));
    for (const auto& [kernel, body] : llvm::zip(unit_.kernels, bodies_)) addEntry(kernel, body);
    return std::move(unit_);
  }

  DeviceUnit compile(const MissingDefinitions& wanted) {
    std::vector<GlobalDecl> found;
    std::vector<const ValueDecl*> used;
    forEachDeclaration(*parsed_.context().getTranslationUnitDecl(), [&](const Decl& declaration) {
      for (const GlobalDecl definition : externalDefinitions(declaration, parsed_)) {
        if (!wanted.contains(generator_->GetMangledName(definition))) continue;
        found.push_back(definition);
        used.push_back(cast<ValueDecl>(&declaration));
      }
    });
    if (found.empty()) return std::move(unit_);

    const Reach reach = findReach(used);
    llvm::append_range(diagnostics_, findComputedFunctionNames(parsed_, reach));
    if (!parsed_.clangErrors.empty()) {
      llvm::append_range(diagnostics_, findUnreadableCode(parsed_, reach));
      dropUnreadableBodies(parsed_);
    }
    for (const GlobalDecl definition : found) generator_->GetAddrOfGlobal(definition, false);
    generate(reach);
    for (llvm::GlobalObject& each : unit_.module->global_objects()) {
      if (each.isDeclaration() || each.getName().starts_with("llvm.")) continue;
      each.setComdat(nullptr);
      each.setLinkage(wanted.contains(each.getName()) ? llvm::GlobalValue::ExternalLinkage
                                                      : llvm::GlobalValue::InternalLinkage);
    }
    return std::move(unit_);
  }

private:
  struct Body {
    llvm::WeakTrackingVH function;
    std::int64_t thisOffset;
  };

  void generate(const Reach& reach) {
    for (const VarDecl* variable : staticVariables(reach))
      if (!isKnownConstant(*variable, parsed_) && !variable->getType()->isIncompleteType())
        shapes_.slotOfVariable(variable->getType()); // For the vtables that it needs.
    for (Decl* declaration : parsed_.declarations) offer(*declaration);
    for (CXXRecordDecl* record : parsed_.classes)
      for (Decl* member : record->decls())
        if (isa<VarDecl>(member)) offer(*member);
    for (const CXXRecordDecl* record : shapes_.vtables())
      generator_->HandleVTable(const_cast<CXXRecordDecl*>(record));
    generator_->HandleTranslationUnit(parsed_.context());
    unit_.module = std::unique_ptr<llvm::Module>(generator_->ReleaseModule());
    if (!unit_.module) throw std::runtime_error("Clang could not compile this unit's kernels");

    describeGlobals(parsed_, reach, *generator_, names_, shapes_, unit_);
    for (llvm::Function& function : *unit_.module) inspect(function);
  }

  void addClass(const CXXRecordDecl& record) {
    if (record.isAbstract() || recurringDerived(record)) return;
    const CXXMethodDecl& run = *finalRun(record);
    if (!run.hasBody() && !isHostOnly(run)) {
      // Another unit may hold the body, if it can see this class.
      const bool isHeldElsewhere =
          run.getParent() == &record || record.getTemplateInstantiationPattern() ||
          (record.isExternallyVisible() && !parsed_.isInMainFile(record.getLocation()));
      if (!isHeldElsewhere)
        diagnostics_.push_back({Problem::NoBody,
                                "'" + run.getQualifiedNameAsString() + "'",
                                presumedLocation(record.getLocation(), parsed_.sources()),
                                {}});
      return;
    }
    // The virtual functions of a template are instantiated only if an object is made.
    if (const std::optional<Kernel> kernel = identifyClassKernel(record, parsed_, diagnostics_))
      add(kernel, compat::typeOf(record), run, baseOffset(record, *run.getParent()));
  }

  void add(std::optional<Kernel> kernel, QualType type, const FunctionDecl& body,
           std::int64_t thisOffset) {
    if (!kernel) return;
    // Each expansion of a pack has a lambda of its own, and they have one site.
    if (llvm::is_contained(llvm::map_range(unit_.kernels, std::mem_fn(&Kernel::key)),
                           kernel->key)) {
      diagnostics_.push_back({Problem::UnportableName,
                              "a lambda that is repeated, as in a fold expression",
                              kernel->location,
                              {}});
      return;
    }
    kernel->shape = shapes_.shapeOf(type, true);
    unit_.kernels.push_back(std::move(*kernel));
    bodies_.push_back({generator_->GetAddrOfGlobal(GlobalDecl(&body), false), thisOffset});
  }

  /// Offers a definition to the generator, which emits it only if a kernel turns out to need it.
  void offer(Decl& declaration) {
    if (isa<NamespaceDecl, LinkageSpecDecl>(declaration)) {
      for (Decl* inner : cast<DeclContext>(declaration).decls()) offer(*inner);
      return;
    }
    if (declaration.isTemplated() || declaration.isInvalidDecl()) return;
    auto* function = dyn_cast<FunctionDecl>(&declaration);
    const auto* variable = dyn_cast<VarDecl>(&declaration);
    if (function && function->doesThisDeclarationHaveABody()) {
      if (!function->getIdentifier() || !function->getName().starts_with(libraryPrefix))
        for (FunctionDecl* again : function->redecls()) again->setImplicitlyInline(true);
    } else if (!variable || !hasKnownValue(*variable)) {
      return;
    }
    generator_->HandleTopLevelDecl(DeclGroupRef(&declaration));
  }

  [[nodiscard]] const FunctionDecl* declarationOf(const llvm::Function& function) const {
    return dyn_cast_or_null<FunctionDecl>(generator_->GetDeclForMangledName(function.getName()));
  }

  void inspect(llvm::Function& function) {
    const FunctionDecl* declaration = declarationOf(function);
    if (declaration && function.isDeclaration() && isUserCode(declaration->getLocation(), parsed_))
      unit_.missing.emplace(function.getName(), likelyWord(*declaration));
    if (!declaration || !function.getSubprogram()) return;
    findObjections(*declaration, function, parsed_, unit_.isStrict, unit_.objections);
    if (!isUserCode(declaration->getLocation(), parsed_)) return;
    unit_.userFiles.insert(function.getSubprogram()->getFilename());
    insertIndexChecks(function, *declaration, *generator_);
  }

  /// A kernel that calls a host-only function is host-only too, so that wrappers need no mark.
  [[nodiscard]] bool reachesHostOnly(const llvm::Function& body) const {
    llvm::SetVector<const llvm::Function*> reached;
    reached.insert(&body);
    for (std::size_t next = 0; next < reached.size(); ++next) {
      if (const FunctionDecl* declaration = declarationOf(*reached[next]);
          declaration && isHostOnly(*declaration))
        return true;
      for (const llvm::Instruction& instruction : llvm::instructions(reached[next]))
        if (const auto* call = dyn_cast<llvm::CallBase>(&instruction);
            call && call->getCalledFunction())
          reached.insert(call->getCalledFunction());
    }
    return false;
  }

  void addEntry(Kernel& kernel, const Body& body) const {
    auto& function = cast<llvm::Function>(*body.function);
    if (reachesHostOnly(function)) return;
    llvm::IRBuilder<> builder(*unit_.context);
    kernel.entry = llvm::Function::Create(
        llvm::FunctionType::get(builder.getVoidTy(), {builder.getPtrTy()}, false),
        llvm::GlobalValue::ExternalLinkage, "kiln.entry", *unit_.module);
    builder.SetInsertPoint(llvm::BasicBlock::Create(*unit_.context, "", kernel.entry));
    builder.CreateCall(&function, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(),
                                                                     kernel.entry->getArg(0),
                                                                     body.thisOffset));
    builder.CreateRetVoid();
  }

  const ParsedUnit& parsed_;
  std::vector<Diagnostic>& diagnostics_;
  CodeGenOptions options_;
  DeviceUnit unit_;
  HostNames names_;
  ShapeBuilder shapes_;
  std::unique_ptr<CodeGenerator> generator_;
  std::vector<Body> bodies_;
};

} // namespace

DeviceUnit compileKernels(const ParsedUnit& parsed, std::vector<Diagnostic>& diagnostics) {
  return Compiler(parsed, nullptr, diagnostics).compile();
}

DeviceUnit compileDefinitions(const ParsedUnit& parsed, const DeviceUnit& kernels,
                              std::vector<Diagnostic>& diagnostics) {
  return Compiler(parsed, &kernels, diagnostics).compile(kernels.missing);
}

} // namespace kiln::translator
