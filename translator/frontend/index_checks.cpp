#include "frontend/index_checks.hpp"

#include "frontend/containers.hpp"
#include "model/device_unit.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace kiln::translator {
namespace {

using namespace clang;

/// A subscript's line and column are those of its first token, so `a[i][j]` needs the callee too.
using SubscriptKey = std::tuple<unsigned, unsigned, const Decl*>;

void nameSubscripts(const Stmt* statement, const ASTContext& context,
                    std::map<SubscriptKey, std::string>& names) {
  if (!statement) return;
  const auto* call = dyn_cast<CXXOperatorCallExpr>(statement);
  if (call && call->getOperator() == OO_Subscript && call->getCalleeDecl()) {
    const PresumedLoc place = context.getSourceManager().getPresumedLoc(call->getExprLoc());
    PrintingPolicy policy = context.getPrintingPolicy();
    policy.SuppressImplicitBase = true;
    const auto [entry, isNew] = names.try_emplace(
        {place.getLine(), place.getColumn(), call->getCalleeDecl()->getCanonicalDecl()});
    llvm::raw_string_ostream name(entry->second);
    if (!isNew) name << " or "; // All of a macro's subscripts have one place.
    call->getArg(0)->printPretty(name, nullptr, policy);
  }
  for (const Stmt* child : statement->children()) nameSubscripts(child, context, names);
}

llvm::Value* loadSize(llvm::IRBuilder<>& builder, llvm::Value* object, const Container& container,
                      const ASTContext& context) {
  const Slot& slot = container.slot;
  const auto load = [&](llvm::Type* type, std::uint64_t offset) {
    return builder.CreateLoad(
        type, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), object, offset));
  };
  if (slot.source == detail::Source::Pointer) return builder.getInt64(slot.count);
  if (slot.mayHoldCharacters()) {
    // A short string's length is above the flag.
    llvm::Value* first =
        load(builder.getInt8Ty(), slot.extentOffset - detail::longStringFlagDistance);
    llvm::Value* isLong = builder.CreateIsNotNull(builder.CreateAnd(first, 1));
    llvm::Value* longSize = load(builder.getInt64Ty(), slot.extentOffset);
    return builder.CreateSelect(
        isLong, longSize, builder.CreateZExt(builder.CreateLShr(first, 1), builder.getInt64Ty()));
  }
  if (slot.hasSizeField())
    return load(builder.getInt64Ty(),
                slot.isBitVector ? container.bitCountOffset : slot.extentOffset);
  llvm::Value* begin = builder.CreatePtrToInt(load(builder.getPtrTy(), slot.pointerOffsets[0]),
                                              builder.getInt64Ty());
  llvm::Value* end = builder.CreatePtrToInt(load(builder.getPtrTy(), slot.pointerOffsets[1]),
                                            builder.getInt64Ty());
  llvm::Value* count = builder.CreateExactSDiv(
      builder.CreateSub(end, begin),
      builder.getInt64(context.getTypeSizeInChars(container.element).getQuantity()));
  if (!slot.isBitVector) return count;
  llvm::Value* lastBits = load(builder.getInt32Ty(), container.bitCountOffset);
  return builder.CreateAdd(
      builder.CreateMul(count, builder.getInt64(context.getTypeSize(container.element))),
      builder.CreateZExt(lastBits, builder.getInt64Ty()));
}

void check(llvm::CallBase& call, const CXXRecordDecl& record, StringRef name) {
  llvm::IRBuilder<> builder(&call);
  llvm::Value* size = nullptr;
  bool allowsSize = false;
  if (const ConstantArrayType* array = asStdArray(&record)) {
    size = builder.getInt64(array->getZExtSize());
  } else if (const std::optional<Container> container = recogniseContainer(record)) {
    size = loadSize(builder, call.getArgOperand(0), *container, record.getASTContext());
    allowsSize = record.getName() == "basic_string";
  } else {
    return;
  }
  llvm::Value* index = call.getArgOperand(1);
  llvm::Value* inBounds =
      allowsSize ? builder.CreateICmpULE(index, size) : builder.CreateICmpULT(index, size);
  llvm::FunctionCallee marker =
      call.getModule()->getOrInsertFunction(indexCheckFunction, builder.getVoidTy(),
                                            builder.getInt1Ty(), index->getType(), size->getType());
  cast<llvm::Function>(marker.getCallee())->setOnlyAccessesInaccessibleMemory();
  llvm::CallInst* checked = builder.CreateCall(marker, {inBounds, index, size});
  checked->addFnAttr(llvm::Attribute::get(call.getContext(), subjectAttribute, name));
  checked->addFnAttr(llvm::Attribute::NoMerge);
}

} // namespace

void insertIndexChecks(llvm::Function& function, const FunctionDecl& declaration,
                       CodeGenerator& generator) {
  std::map<SubscriptKey, std::string> names;
  nameSubscripts(declaration.getBody(), declaration.getASTContext(), names);
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = dyn_cast<llvm::CallBase>(&instruction);
    if (!call || !call->getCalledFunction() || !call->getDebugLoc() || call->arg_size() != 2 ||
        !call->getArgOperand(1)->getType()->isIntegerTy(64))
      continue;
    const auto* method = dyn_cast_or_null<CXXMethodDecl>(
        generator.GetDeclForMangledName(call->getCalledFunction()->getName()));
    if (!method || method->getOverloadedOperator() != OO_Subscript) continue;
    const auto named = names.find(
        {call->getDebugLoc().getLine(), call->getDebugLoc().getCol(), method->getCanonicalDecl()});
    check(*call, *method->getParent(),
          named != names.end() ? named->second : method->getParent()->getName());
  }
}

} // namespace kiln::translator
