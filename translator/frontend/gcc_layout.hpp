#pragma once

#include <clang/AST/DeclCXX.h>

namespace kiln::translator {

/// A derived class may put members in a base's tail padding unless the base is a POD, and g++
/// counts fewer classes as PODs than Clang does. This gives a class g++'s verdict. Call it as soon
/// as the class is complete, before anything asks for a layout.
void layOutAsGccDoes(clang::CXXRecordDecl& record);

} // namespace kiln::translator
