#pragma once

#include "command/compiler_command.hpp"

#include <array>
#include <map>

namespace kiln::translator {

/// The built-in macros by which code asks what its compiler can do.
inline constexpr auto preprocessorQueries = std::to_array<std::string_view>(
    {"__has_attribute", "__has_builtin", "__has_c_attribute", "__has_constexpr_builtin",
     "__has_cpp_attribute", "__has_declspec_attribute", "__has_extension", "__has_feature",
     "__has_warning", "__is_identifier"});

/// What the user's compiler says about itself under the user's flags.
struct HostCompiler {
  std::string target; ///< As `-dumpmachine` gives it.
  bool isClang = false;
  int majorVersion = 0;
  long cplusplus = 0;
  /// Those that the compiler, its wrapper script and the flags define before any file is read. A
  /// function-like macro's parameters are part of its name.
  std::map<std::string, std::string, std::less<>> macros;
  Words queries; ///< Those of `preprocessorQueries` that it has.
  Words systemIncludes;
  /// The compiler, with those of the user's flags that could change its answers.
  Words invocation;

  static HostCompiler probe(const CompilerCommand& command);
  /// What its preprocessor makes of `text`.
  [[nodiscard]] std::string preprocess(std::string_view text) const;
};

} // namespace kiln::translator
