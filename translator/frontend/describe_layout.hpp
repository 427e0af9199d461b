#pragma once

#include "frontend/parse.hpp"
#include "model/class_layout.hpp"

namespace kiln::translator {

/// Without its `type`. Bit-fields and references are left out, as they have no offset to ask for.
ClassLayout describeLayout(const clang::CXXRecordDecl& record);

} // namespace kiln::translator
