#pragma once

#include "frontend/parse.hpp"
#include "model/class_layout.hpp"

#include <optional>

namespace kiln::translator {

/// Nothing for a library's class, or for one that the end of the unit cannot name. Fields that it
/// cannot name are left out.
std::optional<ClassLayout> describeLayout(const clang::CXXRecordDecl& record,
                                          const ParsedUnit& parsed);

} // namespace kiln::translator
