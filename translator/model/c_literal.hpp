#pragma once

#include <string>
#include <string_view>

namespace kiln::translator {

/// `text` as a C string literal that yields the same bytes under any source encoding.
inline std::string stringLiteral(std::string_view text) {
  std::string literal = "\"";
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (character == '\n') {
      literal += "\\n";
    } else if (character == '"' || character == '\\' || character == '?') {
      literal += {'\\', character};
    } else if (byte < ' ' || byte > '~') {
      literal += {'\\', static_cast<char>('0' + (byte >> 6)),
                  static_cast<char>('0' + (byte >> 3 & 7)), static_cast<char>('0' + (byte & 7))};
    } else {
      literal += character;
    }
  }
  return literal + '"';
}

/// For `_Pragma` and `static_assert`, which take no numeric escapes. Line breaks become spaces.
inline std::string unevaluatedLiteral(std::string_view text) {
  std::string literal = "\"";
  for (const char character : text) {
    if (character == '"' || character == '\\') literal += '\\';
    literal += character == '\n' || character == '\r' ? ' ' : character;
  }
  return literal + '"';
}

} // namespace kiln::translator
