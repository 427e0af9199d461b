#pragma once

#include "frontend/token_edits.hpp"

namespace kiln::translator {

/// The template arguments that tell the instantiations of a lambda or local class apart, each after
/// a comma, spelled for the place where `pattern` stands. Unnamed parameters are given names.
std::string siteArguments(const clang::CXXRecordDecl& pattern, TokenEdits& edits);

} // namespace kiln::translator
