#pragma once

#include "command/compiler_command.hpp"
#include "command/host_compiler.hpp"

namespace kiln::translator {

/// The flags under which Clang reads a unit as the host compiler will: the same headers, macros,
/// layouts and names. Forced includes are not among them.
Words clangFlags(const CompilerCommand& command, const HostCompiler& host);

/// `-Xclang -verify` and its relatives, which check errors against `expected-error` comments.
Words verificationFlags(const CompilerCommand& command);

} // namespace kiln::translator
