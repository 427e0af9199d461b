#include "opencl/printf_records.hpp"

#include "support/text.hpp"

#include <kiln/detail/descriptor.hpp>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <string_view>

namespace kiln::detail {

namespace {

/// A record's arguments. Reading past their end gives zeros.
class Arguments {
public:
  explicit Arguments(std::span<const std::uint64_t> words) : words_(words) {}

  std::uint64_t word() {
    if (words_.empty()) return 0;
    const std::uint64_t first = words_[0];
    words_ = words_.subspan(1);
    return first;
  }

  std::string string() {
    const std::uint64_t claimed = word();
    const std::size_t length = std::min<std::uint64_t>(claimed, words_.size_bytes());
    std::string text(reinterpret_cast<const char*>(words_.data()), length);
    words_ = words_.subspan((length + 7) / 8);
    return text;
  }

private:
  std::span<const std::uint64_t> words_;
};

template <class Value>
void appendFormatted(std::string& text, const std::string& specification, Value value) {
  const int length = std::snprintf(nullptr, 0, specification.c_str(), value);
  if (length <= 0) return;
  const std::size_t start = text.size();
  text.resize(start + std::size_t(length));
  std::snprintf(text.data() + start, std::size_t(length) + 1, specification.c_str(), value);
}

std::string_view takeWhile(std::string_view& format, std::string_view characters) {
  const std::string_view taken = format.substr(0, format.find_first_not_of(characters));
  format.remove_prefix(taken.size());
  return taken;
}

bool skip(std::string_view& format, char character) {
  if (!format.starts_with(character)) return false;
  format.remove_prefix(1);
  return true;
}

/// Flags, width and precision, with each `*` replaced by its argument.
std::string takeLayout(std::string_view& format, Arguments& arguments) {
  constexpr std::string_view digits = "0123456789";
  std::string layout = concat("%", takeWhile(format, "-+ #0'"));
  layout += skip(format, '*') ? std::to_string(static_cast<int>(arguments.word()))
                              : std::string(takeWhile(format, digits));
  if (!skip(format, '.')) return layout;
  if (!skip(format, '*')) return concat(layout, ".", takeWhile(format, digits));
  const auto precision = static_cast<int>(arguments.word());
  return precision < 0 ? layout : concat(layout, ".", precision);
}

/// `format` starts just after a percent sign.
void appendConversion(std::string& text, std::string_view& format, Arguments& arguments) {
  const std::string layout = takeLayout(format, arguments);
  const std::string_view length = takeWhile(format, "hlLqjzt");
  const std::string_view conversion = format.substr(0, 1);
  format.remove_prefix(conversion.size());
  const auto isOneOf = [&](std::string_view letters) {
    return conversion.find_first_of(letters) == 0;
  };

  if (isOneOf("diouxX") && !length.empty() && length[0] != 'h') {
    appendFormatted(text, concat(layout, "ll", conversion),
                    static_cast<long long>(arguments.word()));
  } else if (isOneOf("diouxXc")) {
    appendFormatted(text, concat(layout, length, conversion), static_cast<int>(arguments.word()));
  } else if (isOneOf("fFeEgGaA")) {
    appendFormatted(text, concat(layout, conversion), std::bit_cast<double>(arguments.word()));
  } else if (isOneOf("s")) {
    appendFormatted(text, concat(layout, conversion), arguments.string().c_str());
  } else if (isOneOf("p")) {
    appendFormatted(text, concat(layout, conversion), std::bit_cast<void*>(arguments.word()));
  } else {
    text += isOneOf("%") ? "%" : concat(layout, length, conversion);
  }
}

} // namespace

std::string formatRecords(std::span<const std::uint64_t> words,
                          std::span<const char* const> formats, std::uint64_t stream) {
  std::string text;
  while (!words.empty()) {
    const std::uint64_t index = words[0] >> 32 & ~standardErrorBit;
    const bool isWanted = (words[0] >> 32 & standardErrorBit) == stream;
    const std::uint64_t count = words[0] & UINT32_MAX;
    if (count == 0 || count > words.size() || index >= formats.size()) break;
    Arguments arguments(words.subspan(1, count - 1));
    for (std::string_view format = isWanted ? formats[index] : ""; !format.empty();) {
      const std::string_view literal = format.substr(0, format.find('%'));
      text += literal;
      format.remove_prefix(literal.size());
      if (skip(format, '%')) appendConversion(text, format, arguments);
    }
    words = words.subspan(count);
  }
  return text;
}

} // namespace kiln::detail
