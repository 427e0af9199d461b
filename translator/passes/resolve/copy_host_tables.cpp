//   extern int a, b;
//   int* const table[] = {&a, &b};    =>    int* copy[2];
//   *table[i] = 1;                          copy[0] = &a; copy[1] = &b;
//                                           *copy[i] = 1;
#include "passes/resolve/copy_host_tables.hpp"

#include "analysis/constant_data.hpp"
#include "model/ir.hpp"
#include "passes/simplify/expand_constants.hpp"

#include <llvm/ADT/SetVector.h>

namespace kiln::translator {
namespace {

using namespace llvm;

bool leadsToHost(const GlobalVariable& table, const DeviceUnit& unit) {
  SetVector<const Value*> reached;
  reached.insert(table.getInitializer());
  for (std::size_t next = 0; next < reached.size(); ++next) {
    if (const auto host = unit.hostGlobals.find(reached[next]->getName());
        host != unit.hostGlobals.end() && !host->second.problem)
      return true;
    if (const auto* constant = dyn_cast<Constant>(reached[next]);
        constant && !isa<Function>(constant))
      reached.insert(constant->op_begin(), constant->op_end());
  }
  return false;
}

Value* fill(GlobalVariable& table, Builder& builder) {
  AllocaInst* copy = builder.CreateAlloca(table.getValueType());
  copy->setAlignment(table.getPointerAlignment(table.getDataLayout()));
  const auto at = [&](Value* base, std::int64_t offset) {
    return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), base, offset);
  };
  const ConstantData data = ConstantData::of(table);
  auto pointer = data.pointers.begin();
  for (std::size_t position = 0; position < data.bytes.size();) {
    const bool isPointer = pointer != data.pointers.end() && pointer->position == position;
    builder.CreateAlignedStore(isPointer ? at(pointer->target, pointer->offset)
                                         : builder.getInt8(data.bytes[position]),
                               at(copy, position), commonAlignment(copy->getAlign(), position));
    position += isPointer ? pointerSize : 1;
    pointer += isPointer ? 1 : 0;
  }
  return copy;
}

} // namespace

bool copyHostTables(Function& function, const DeviceUnit& unit) {
  SetVector<GlobalVariable*> tables;
  for (GlobalVariable& global : function.getParent()->globals())
    if (global.hasInitializer() && global.getInitializer()->needsRelocation() &&
        leadsToHost(global, unit))
      tables.insert(&global);
  if (tables.empty()) return false;

  DenseMap<const Value*, Instruction*> copies;
  // Filling one table may name another.
  for (std::size_t known = -1; std::exchange(known, copies.size()) != copies.size();) {
    expandConstants(function);
    for (Instruction* user : instructionsOf<Instruction>(function))
      for (Use& operand : user->operands()) {
        auto* table = dyn_cast<GlobalVariable>(operand);
        if (!tables.contains(table)) continue;
        Instruction*& copy = copies[table];
        Builder builder(&function.getEntryBlock().front());
        if (!copy) copy = cast<Instruction>(fill(*table, builder));
        copy->moveBefore(function.getEntryBlock(), function.getEntryBlock().begin());
        operand.set(copy);
      }
  }
  return !copies.empty();
}

} // namespace kiln::translator
