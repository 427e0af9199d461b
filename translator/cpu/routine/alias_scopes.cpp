#include "cpu/routine/alias_scopes.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/MDBuilder.h>

namespace kiln::translator {

using namespace llvm;

/// Only the written arrays have scopes, as loads need not be told from one another.
AliasScopes::AliasScopes(const LoweredVariant& variant) {
  // Under the host's addresses, an access that tests a tag may reach one array through another.
  if (variant.mode != Mode::Plain || variant.hostTags != HostTags::Unused) return;
  LLVMContext& context = variant.function->getContext();
  MDBuilder builder(context);
  MDNode* domain = builder.createAnonymousAliasScopeDomain();
  MapVector<const Array*, Metadata*> written;
  for (const Array& array : variant.arrays)
    if (array.isWritten) written[&array] = builder.createAnonymousAliasScope(domain);
  for (const Array& array : variant.arrays) {
    SmallVector<Metadata*> others;
    for (const auto& [other, scope] : written)
      if (other != &array) others.push_back(scope);
    scopes_[&array] = {array.isWritten ? MDNode::get(context, written[&array]) : nullptr,
                       MDNode::get(context, others)};
  }
}

void AliasScopes::mark(Instruction& access, const Array& array) const {
  const Scopes scopes = scopes_.lookup(&array);
  access.setMetadata(LLVMContext::MD_alias_scope, scopes.own);
  access.setMetadata(LLVMContext::MD_noalias, scopes.others);
}

} // namespace kiln::translator
