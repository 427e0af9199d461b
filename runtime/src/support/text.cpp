#include "support/text.hpp"

namespace kiln::detail {

namespace {

/// The length of the well-formed multi-byte UTF-8 sequence that starts `text`, or 0.
std::size_t sequenceLength(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (text.size() < length) return 0;
  std::uint32_t code = lead & (0x7FU >> length);
  for (const char c : text.substr(1, length - 1)) {
    const auto byte = static_cast<unsigned char>(c);
    if ((byte & 0xC0U) != 0x80) return 0;
    code = code << 6 | (byte & 0x3FU);
  }
  const bool isOverlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  const bool isSurrogate = code >= 0xD800 && code <= 0xDFFF;
  return isOverlong || isSurrogate || code > 0x10FFFF ? 0 : length;
}

} // namespace

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string formatTuple(std::span<const std::int64_t> values) {
  std::string text;
  for (const std::int64_t value : values) text += concat(text.empty() ? "" : ", ", value);
  return values.size() == 1 ? text : concat("(", text, ")");
}

std::string quoteJson(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string json = "\"";
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text[0]);
    std::size_t used = 1;
    if (byte == '"' || byte == '\\') {
      json += {'\\', text[0]};
    } else if (byte < 0x20) {
      json += {'\\', 'u', '0', '0', digits[byte >> 4], digits[byte & 15]};
    } else if (byte < 0x80) {
      json += text[0];
    } else if (const std::size_t length = sequenceLength(text); length != 0) {
      json += text.substr(0, length);
      used = length;
    } else {
      json += "\\ufffd";
    }
    text.remove_prefix(used);
  }
  return json + '"';
}

} // namespace kiln::detail
