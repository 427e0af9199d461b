// A g++ or clang++ command line, sorted by what each argument is for.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::translator {

using Words = std::vector<std::string>;

inline void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

enum class Role : std::uint8_t {
  CxxSource,
  OtherInput,
  Language, ///< `-x`
  Output,
  Stage, ///< `-c`, `-E` and the like
  Dependencies,
  ForcedInclude,
  PrecompiledHeader,
  Link,
  Compile, ///< Everything else.
};

struct Option {
  Role role;
  Words words;
  std::string value;    ///< The file or language, for roles that have one.
  std::string language; ///< For an input: the `-x` in force.
};

struct CompilerCommand {
  Words wrappers; ///< The words before the compiler, such as `ccache`. Never `kiln-launch`.
  std::string compiler;
  std::vector<Option> options;

  /// Expands response files. `words` starts with the compiler or its wrappers.
  static CompilerCommand parse(const Words& words);

  [[nodiscard]] Words wordsOf(std::initializer_list<Role> roles) const;
  [[nodiscard]] Words valuesOf(Role role) const;
  /// What follows each `-I`, say, whether joined to it or not.
  [[nodiscard]] Words flagValues(std::string_view flag) const;
  [[nodiscard]] bool has(const std::string& flag) const;
};

} // namespace kiln::translator
