#include "ir/text.hpp"

#include "ir/builder.hpp"
#include "ir/verify.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <clocale>
#include <concepts>
#include <cstdlib>
#include <map>
#include <utility>

namespace kiln::detail::ir {

namespace {

using Word = std::string_view;

constexpr std::array<Word, 5> spaceNames{"global", "constant", "local", "private", "table"};
/// By bit.
constexpr std::array<Word, 4> flagNames{"nsw", "splittable", "stable", "per_thread"};

template <class Number, class... Format>
std::string digitsOf(Number number, Format... format) {
  std::array<char, 32> digits{};
  char* const first = digits.data();
  return {first, std::to_chars(first, first + digits.size(), number, format...).ptr};
}

template <class Number, class... Format>
Number numberIn(Word word, Format... format) {
  Number number{};
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number, format...);
  if (error != std::errc{} || end != word.end())
    throw InvalidKernel(concat("'", word, "' is not a number"));
  return number;
}

#ifndef __cpp_lib_to_chars
/// libc++ 19 has `from_chars` only for integers.
template <std::floating_point Number>
Number numberIn(Word word) {
  static const locale_t classic = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string text(word);
  char* end = nullptr;
  const Number number = std::same_as<Number, float> ? strtof_l(text.c_str(), &end, classic)
                                                    : strtod_l(text.c_str(), &end, classic);
  if (text.empty() || *end != '\0') throw InvalidKernel(concat("'", word, "' is not a number"));
  return number;
}
#endif

/// A type that the operation implies is left out.
std::optional<Type> impliedType(Op op) {
  const Slot result = describe(op).signature.result;
  if (result == Slot::None) return Type::Void;
  return result == Slot::Bool ? std::optional(Type::Bool) : std::nullopt;
}

std::string printRange(const std::optional<Range>& range) {
  if (!range) return "";
  return concat(" range=", range->least, "..", range->most,
                range->alignment > 1 ? concat(" align=", range->alignment) : "");
}

std::string printArray(const Array& array) {
  std::string text = concat(spaceNames.at(std::size_t(array.space)),
                            array.isWritten ? " written" : "", array.isAligned ? " aligned" : "",
                            array.isDead ? " dead" : "", array.isReadEarly ? " early" : "",
                            array.size != 0 ? concat(" size=", array.size) : "");
  if (!array.bytes.empty()) text += " bytes=";
  for (const char byte : array.bytes) text += hexadecimal(0x100 | std::uint8_t(byte)).substr(3);
  return text;
}

std::string printInterface(const Interface& kernel) {
  std::string text = concat("kernel ", kernel.name, kernel.isGrouped ? " grouped" : "",
                            kernel.sizes.empty() ? "" : " over");
  for (const std::int32_t size : kernel.sizes)
    text += " @" + kernel.parameters[std::size_t(size)].name;
  text += '\n';
  for (std::int32_t index = 0; const Parameter& each : kernel.parameters) {
    const auto array = std::ranges::find(kernel.arrays, index++, &Array::parameter);
    text += concat("parameter @", each.name, " ",
                   array != kernel.arrays.end() ? printArray(*array) : concat(nameOf(each.type)),
                   each.isVarying ? " varying" : "", printRange(each.range),
                   each.typical != 0 ? concat(" typical=", each.typical) : "", "\n");
  }
  for (const Array& array : kernel.arrays) {
    if (array.parameter < 0) text += concat("array @", array.name, " ", printArray(array), "\n");
  }
  return text;
}

std::string printConstant(const Instruction& constant) {
  if (constant.type == Type::Bool) return constant.number != 0 ? "true" : "false";
  if (constant.type == Type::I32) return concat(constant.number);
  return concat(isReal(constant.type)
                    ? decimalOf(constant).value_or(hexadecimal(std::uint64_t(constant.number)))
                    : concat(constant.number),
                ":", nameOf(constant.type));
}

std::string printInstruction(const Kernel& kernel, const Instruction& each,
                             const std::vector<std::string>& names) {
  std::string text(each.operation().name);
  if (!impliedType(each.op)) text += concat(" ", nameOf(each.type));
  if (each.op == Op::Argument) text += " @" + kernel.parameters[std::size_t(each.number)].name;
  if (each.isAccess()) text += " @" + kernel.arrayOf(each).name;
  for (const Ref operand : each.operands) text += " " + names[std::size_t(operand)];
  if (const Word key = each.operation().signature.immediate;
      !key.empty() && (each.number != 0 || !each.isAccess()))
    text += concat(" ", key, "=", each.number);
  if (each.mask != always) text += " mask=" + names[std::size_t(each.mask)];
  if (each.item != 0) text += concat(" item=", each.item);
  for (std::size_t bit = 0; bit < flagNames.size(); ++bit) {
    if (each.has(std::uint8_t(1U << bit))) text += concat(" ", flagNames[bit]);
  }
  return text + printRange(each.range) +
         (each.weight != 1 ? " weight=" + digitsOf(each.weight) : "");
}

/// Removes and returns what comes before the separator, which goes too.
Word takeUntil(Word& text, Word separator) {
  const std::size_t end = std::min(text.find(separator), text.size());
  const Word first = text.substr(0, end);
  text.remove_prefix(std::min(end + separator.size(), text.size()));
  return first;
}

/// One line's words. Reading one takes it away, so that any left over are an error.
class Words {
public:
  Words(Word line, int number) : number(number) {
    for (line = takeUntil(line, ";"); !line.empty();) {
      if (const Word word = takeUntil(line, " "); !word.empty()) rest.push_back(word);
    }
  }

  Word next() {
    if (rest.empty()) throw InvalidKernel("the line ends too soon");
    const Word word = rest.front();
    rest.erase(rest.begin());
    return word;
  }
  bool flag(Word name) { return std::erase(rest, name) != 0; }
  std::optional<Word> value(Word key) {
    const auto found = std::ranges::find_if(rest, [&](Word word) {
      return !key.empty() && word.starts_with(key) && word.substr(key.size()).starts_with('=');
    });
    if (found == rest.end()) return std::nullopt;
    const Word given = found->substr(key.size() + 1);
    rest.erase(found);
    return given;
  }
  std::int64_t integer(Word key, std::int64_t usual = 0) {
    const std::optional<Word> given = value(key);
    return given ? numberIn<std::int64_t>(*given) : usual;
  }
  std::optional<Range> range() {
    std::optional<Word> given = value("range");
    if (!given) return std::nullopt;
    const auto least = numberIn<std::int64_t>(takeUntil(*given, ".."));
    return Range{least, numberIn<std::int64_t>(*given), integer("align", 1)};
  }

  std::vector<Word> rest;
  int number;
};

template <class Found>
Found known(std::optional<Found> found, Word word) {
  if (!found) throw InvalidKernel(concat("'", word, "' is unknown"));
  return *found;
}

template <class List, class... Name>
std::int32_t indexIn(const List& list, Word word, Name... name) {
  const auto found = std::ranges::find(list, word.substr(word.starts_with('@') ? 1 : 0), name...);
  return known(
      found != list.end() ? std::optional(std::int32_t(found - list.begin())) : std::nullopt, word);
}

class Parser {
public:
  Kernel parse(Word text) && {
    std::vector<Words> lines;
    for (int number = 1; !text.empty(); ++number) {
      if (Words line(takeUntil(text, "\n"), number); !line.rest.empty())
        lines.push_back(std::move(line));
    }
    for (Words& line : lines) onLine(line.number, [&] { read(line); });
    for (const Word size : sizes_)
      kernel().sizes.push_back(indexIn(kernel().parameters, size, &Parameter::name));

    // The constants come first, and a phi names a later value, so operands are found last.
    for (Pending& each : pending_) {
      if (!each.name.empty() && !values_.emplace(each.name, kernel().size()).second)
        throw InvalidKernel(concat("line ", each.line, ": '", each.name, "' is defined twice"));
      onLine(each.line, [&] { each.ref = kernel().append(std::move(each.instruction)); });
    }
    for (const Pending& each : pending_) {
      onLine(each.line, [&] {
        for (const Word operand : each.operands)
          kernel()[each.ref].operands.push_back(valueOf(operand));
        kernel()[each.ref].mask = valueOf(each.mask);
      });
    }
    verify(kernel());
    return std::move(kernel());
  }

private:
  struct Pending {
    int line;
    Word name = {};
    Instruction instruction = {};
    std::vector<Word> operands = {};
    Word mask = {};
    Ref ref = none;
  };

  Kernel& kernel() { return builder_.kernel(); }

  template <class Action>
  static void onLine(int number, const Action& action) {
    try {
      action();
    } catch (const InvalidKernel& error) {
      throw InvalidKernel(concat("line ", number, ": ", error.what()));
    }
  }

  void read(Words& line) {
    const Word first = line.next();
    if (first == "kernel") {
      kernel().name = line.next();
      kernel().isGrouped = line.flag("grouped");
      if (line.flag("over")) sizes_.swap(line.rest);
    } else if (first == "parameter") {
      readParameter(line);
    } else if (first == "array") {
      readArray(line.next().substr(1), line);
    } else {
      readInstruction(first, line);
    }
    if (!line.rest.empty()) throw InvalidKernel(concat("'", line.rest[0], "' is not expected"));
  }

  void readParameter(Words& line) {
    Parameter& parameter = kernel().parameters.emplace_back();
    parameter.name = line.next().substr(1);
    if (const std::optional<Type> type = findType(line.rest.empty() ? "" : line.rest[0])) {
      line.next();
      parameter = {parameter.name, *type, line.flag("varying"), line.range(),
                   line.integer("typical")};
    } else {
      readArray(parameter.name, line).parameter = std::int32_t(kernel().parameters.size() - 1);
    }
  }

  Array& readArray(Word name, Words& line) {
    Array array{std::string(name), Space(indexIn(spaceNames, line.next())), -1,
                line.flag("written"), line.flag("aligned")};
    array.isDead = line.flag("dead");
    array.isReadEarly = line.flag("early");
    array.size = line.integer("size");
    const Word digits = line.value("bytes").value_or("");
    for (std::size_t index = 0; index < digits.size(); index += 2)
      array.bytes += char(numberIn<std::uint8_t>(digits.substr(index, 2), 16));
    return kernel().arrays.emplace_back(std::move(array));
  }

  void readInstruction(Word first, Words& line) {
    Pending& made = pending_.emplace_back(Pending{line.number});
    if (line.flag("=")) made.name = std::exchange(first, line.next());
    Instruction& each = made.instruction;
    each.op = known(findOperation(first), first);
    const Word type = impliedType(each.op) ? "" : line.next();
    each.type = known(type.empty() ? impliedType(each.op) : findType(type), type);
    each.number = line.integer(each.operation().signature.immediate);
    if (each.op == Op::Argument)
      each.number = indexIn(kernel().parameters, line.next(), &Parameter::name);
    if (each.operation().family == Family::Access)
      each.array = indexIn(kernel().arrays, line.next(), &Array::name);
    each.item = std::int32_t(line.integer("item"));
    each.range = line.range();
    each.weight = numberIn<double>(line.value("weight").value_or("1"));
    for (std::size_t bit = 0; bit < flagNames.size(); ++bit) {
      if (line.flag(flagNames[bit])) each.flags |= std::uint8_t(1U << bit);
    }
    made.mask = line.value("mask").value_or("true");
    made.operands.swap(line.rest);
    for (const Word operand : made.operands) {
      if (!operand.starts_with('%') && !values_.contains(operand))
        values_[operand] = readConstant(operand);
    }
  }

  Ref readConstant(Word word) {
    const Word digits = takeUntil(word, ":");
    const Type type = word.empty() ? Type::I32 : known(findType(word), word);
    if (digits.starts_with("0x"))
      return builder_.constant(type, std::int64_t(numberIn<std::uint64_t>(digits.substr(2), 16)));
    return builder_.constant(
        type, type == Type::F32   ? std::bit_cast<std::uint32_t>(numberIn<float>(digits))
              : type == Type::F64 ? std::bit_cast<std::int64_t>(numberIn<double>(digits))
                                  : numberIn<std::int64_t>(digits));
  }

  [[nodiscard]] Ref valueOf(Word word) const {
    const auto found = values_.find(word);
    return known(found != values_.end() ? std::optional(found->second) : std::nullopt, word);
  }

  Builder builder_{Interface()};
  std::vector<Word> sizes_;
  std::vector<Pending> pending_;
  std::map<Word, Ref> values_{{"false", never}, {"true", always}};
};

} // namespace

std::string hexadecimal(std::uint64_t number) { return "0x" + digitsOf(number, 16); }

std::optional<std::string> decimalOf(const Instruction& constant) {
  const bool isFloat = constant.type == Type::F32;
  const std::uint64_t magnitude = std::uint64_t(constant.number) << (isFloat ? 33 : 1);
  const std::uint64_t exponent = magnitude >> (isFloat ? 56 : 53);
  if (magnitude != 0 && (exponent == 0 || exponent == (isFloat ? 0xFF : 0x7FF)))
    return std::nullopt;
  return isFloat ? digitsOf(std::bit_cast<float>(std::uint32_t(constant.number)))
                 : digitsOf(std::bit_cast<double>(constant.number));
}

std::string print(const Kernel& kernel) {
  std::vector<std::string> names;
  int count = 0;
  for (const Instruction& each : kernel) {
    names.push_back(each.op == Op::Constant ? printConstant(each)
                    : each.hasValue()       ? concat("%", count++)
                                            : "");
  }
  std::string text = printInterface(kernel);
  std::size_t depth = 0;
  for (Ref ref = 0; ref < kernel.size(); ++ref) {
    const Instruction& each = kernel[ref];
    if (each.op == Op::Constant) continue;
    if (each.closesRegion()) --depth;
    text.append(2 * depth, ' ') += concat(names[std::size_t(ref)], each.hasValue() ? " = " : "",
                                          printInstruction(kernel, each, names), "\n");
    if (each.opensRegion()) ++depth;
  }
  return text;
}

Kernel parse(std::string_view text) { return Parser().parse(text); }

} // namespace kiln::detail::ir
