// Code may test which compiler reads it. The user's files must take the branches that the host
// compiler takes, while libraries must take Clang's, as they may use all that a compiler offers. So
// the predefined macros change as the preprocessor goes from one kind of file to the other:
//
//   main.cpp   #include <vector>    there, __clang__ is 1 and __GNUC__ is 4
//   main.cpp   #ifdef __clang__     here, under g++ 12, it is not defined and __GNUC__ is 12
#pragma once

#include "frontend/parse.hpp"

namespace kiln::translator {

/// Defines what `followHostMacros` needs.
Words hostMacroFlags(const HostCompiler& host);

/// Call before the unit is preprocessed. It also hides the user's macros from the device library.
void followHostMacros(const ParsedUnit& unit);

} // namespace kiln::translator
