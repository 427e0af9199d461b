//   define weak void @f() {    =>    define weak void @f() {
//     ...                              call @kiln.refuse() "kiln-problem"="..."
//                                      ...
//
// The marker is inlined with the function, and `checkLegality` reports it if it is still there.
#include "passes/inline/mark_objections.hpp"

#include "passes/support/markers.hpp"

#include <llvm/IR/DebugInfoMetadata.h>

namespace kiln::translator {

void markObjections(const DeviceUnit& unit) {
  for (const Objection& objection : unit.objections) {
    llvm::Function& function = *objection.function;
    llvm::CallInst& marker = insertMarker(*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca(),
                                          refuseFunction, objection.subject);
    markProblem(marker, objection.problem);
    marker.setDebugLoc(llvm::DILocation::get(function.getContext(), objection.location.line,
                                             objection.location.column, function.getSubprogram()));
  }
}

} // namespace kiln::translator
