#include "model/refusal.hpp"

#include <llvm/Support/raw_ostream.h>

namespace kiln::translator {
namespace {

constexpr std::size_t longestChain = 12;

Location locationOf(const llvm::DILocation& place) {
  // Line 0 marks code that was merged from several lines of one function.
  if (place.getLine() == 0)
    return {place.getFilename().str(), place.getScope()->getSubprogram()->getLine(), 1};
  return {place.getFilename().str(), place.getLine(), std::max(place.getColumn(), 1U)};
}

std::string functionName(const llvm::DILocation& place) {
  const llvm::StringRef name = place.getScope()->getSubprogram()->getName();
  if (name.starts_with("operator()")) return "'operator()'";
  return quote(name.starts_with("operator") ? name : name.split('<').first);
}

} // namespace

Refusal unexpected(const llvm::Value& value) {
  std::string text;
  llvm::raw_string_ostream(text) << value;
  return {Problem::Internal, "unexpected " + quote(llvm::StringRef(text).trim().take_front(200)),
          llvm::dyn_cast<llvm::Instruction>(&value)};
}

Location userLocation(const llvm::DILocation* where, const Kernel& kernel, const DeviceUnit& unit) {
  for (; where; where = where->getInlinedAt())
    if (isUsers(*where, unit)) return locationOf(*where);
  return kernel.location;
}

Diagnostic locate(const Fault& fault, const Kernel& kernel, const DeviceUnit& unit) {
  Diagnostic diagnostic{
      fault.problem, fault.subject,      userLocation(fault.where, kernel, unit), {},
      fault.advice,  fault.isConsequence};
  bool belowUser = true;
  for (const llvm::DILocation* callee = fault.where; callee && callee->getInlinedAt();
       callee = callee->getInlinedAt()) {
    belowUser = belowUser && !isUsers(*callee, unit);
    const llvm::DILocation& call = *callee->getInlinedAt();
    // A thunk has no name.
    if (!isUsers(call, unit) || diagnostic.notes.size() == longestChain ||
        functionName(*callee) == "''")
      continue;
    diagnostic.notes.push_back(
        {locationOf(call), belowUser ? "inside the library function " + functionName(*callee)
                                     : functionName(*callee) + " is called from here"});
  }
  diagnostic.notes.push_back({kernel.location, "in this kernel"});
  return diagnostic;
}

} // namespace kiln::translator
