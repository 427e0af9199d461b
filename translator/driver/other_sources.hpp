// Where the definitions that a unit lacks may be.
#pragma once

#include "driver/translate_unit.hpp"

namespace kiln::translator {

struct OtherSource {
  std::string file;
  CompilerCommand command;
};

struct OtherSources {
  std::vector<OtherSource> sources;
  /// The compilation database that they or their flags came from, or empty.
  std::string database;
};

/// The C++ sources of the unit's command, those that `KILN_SOURCES` lists, and those of its CMake
/// target. The unit's own comes last, as the others may call back into it.
OtherSources findOtherSources(const TranslateOptions& options);

} // namespace kiln::translator
