#pragma once

#include "command/compiler_command.hpp"
#include "command/host_compiler.hpp"

namespace kiln::translator {

/// The flags under which Clang reads a unit as the host compiler will: the same headers, macros,
/// layouts and names. Forced includes are not among them.
Words clangFlags(const CompilerCommand& command, const HostCompiler& host);

/// Through `-Xclang`, so that the driver does not look for a precompiled header beside the file.
inline void forceInclude(Words& flags, const std::string& file) {
  append(flags, {"-Xclang", "-include", "-Xclang", file});
}

/// `-Xclang -verify` and its relatives, which check errors against `expected-error` comments.
Words verificationFlags(const CompilerCommand& command);

} // namespace kiln::translator
