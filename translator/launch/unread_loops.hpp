#pragma once

#include <string>

namespace kiln::translator {

/// Remarks for a source that Clang has not read, from the pragmas in its own text.
std::string remarksForUnread(const std::string& source, const std::string& whyNot);

} // namespace kiln::translator
