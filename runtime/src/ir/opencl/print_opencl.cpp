// Every variable has a signed type, and an operation's spelling casts where it needs another:
//
//   $0 $1 $2   an operand            $T $U   the result's type, signed and unsigned
//   $u0        as unsigned           $I      the integer type of that size
//   $w0        as it wraps round     $M      the memory that is accessed
//   $A         an atomic's prefix    $P $Q   a pointer to it, signed and unsigned
//   $F         its helper's name     $S      the memories that a barrier orders
#include "ir/opencl/print_opencl.hpp"

#include "ir/opencl/prelude.hpp"
#include "ir/text.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

namespace kiln::detail::ir {

namespace {

constexpr std::int64_t wordBytes = 4;

std::string cType(Type type) {
  constexpr std::array names{"void", "bool",  "char",   "short", "int",
                             "long", "float", "double", "int2",  "int4"};
  return names.at(std::size_t(type));
}

std::string unsignedType(Type type) { return (isInteger(type) ? "u" : "") + cType(type); }

std::string wordsType(std::int64_t bytes) {
  return bytes > wordBytes ? concat("int", bytes / wordBytes) : "int";
}

std::string literal(const Instruction& constant) {
  const Type type = constant.type;
  const std::int64_t value = constant.number;
  if (type == Type::Bool) return value != 0 ? "true" : "false";
  std::string text = concat(value, type == Type::I64 ? "L" : "");
  if (isReal(type)) {
    const std::optional<std::string> decimal = decimalOf(constant);
    if (!decimal)
      return concat("as_", cType(type), "(", hexadecimal(std::uint64_t(value)),
                    type == Type::F32 ? "U)" : "UL)");
    text = concat(*decimal, decimal->find_first_of(".e") == std::string::npos ? ".0" : "",
                  type == Type::F32 ? "f" : "");
  } else if (value == INT64_MIN) {
    return "LONG_MIN";
  } else if (type < Type::I32 || value == INT32_MIN) {
    return concat("((", cType(type), ")", text, ")");
  }
  return text[0] == '-' ? concat("(", text, ")") : text;
}

std::string qualifiers(const Array& array) {
  constexpr std::array spaces{"__global ", "KILN_CONSTANT ", "__local ", "", "__constant "};
  return concat(spaces.at(std::size_t(array.space)),
                array.isWritten || array.space == Space::Table ? "" : "const ");
}

/// The prefixes keep the user's names apart from OpenCL's and the printer's.
std::string cName(const Array& array) {
  return (array.parameter >= 0 ? "arg_" : "own_") + array.name;
}

/// Whether it is declared as `char`s. A driver aligns local memory only as its parameter's type
/// asks.
bool isBytes(const Array& array) { return array.parameter >= 0 && array.space != Space::Local; }

/// Nothing that an access reads whole is wider than 8 bytes, but in an array that is aligned.
std::string defineArray(const Array& array) {
  const std::int64_t words = std::max<std::int64_t>((array.size + wordBytes - 1) / wordBytes, 1);
  std::string text = concat(qualifiers(array), "uint ", cName(array), "[", words,
                            "] __attribute__((aligned(", array.isAligned ? widestAccess : 8, ")))");
  if (array.space != Space::Table) return text + ";\n";
  std::string bytes = array.bytes;
  bytes.resize(std::size_t(words * wordBytes));
  for (std::int64_t index = 0; index < words; ++index) {
    std::uint32_t word = 0;
    std::memcpy(&word, bytes.data() + index * wordBytes, sizeof word);
    text +=
        concat(index == 0 ? " = {" : "", index % 8 == 0 ? "\n  " : " ", hexadecimal(word), "U,");
  }
  return text + "\n};\n";
}

class Printer {
public:
  explicit Printer(const Kernel& kernel) : kernel_(kernel), escapes_(std::size_t(kernel.size())) {}

  std::string print() && {
    findEscapes();
    writeHead();
    for (const Array& array : kernel_.arrays) {
      if (array.parameter < 0 && array.space != Space::Table) text_ += "  " + defineArray(array);
    }
    if (kernel_.contains(Op::Opaque) || kernel_.contains(Op::Seal)) {
      line("volatile int zero = 0;");
      line("const int hidden_zero = zero;");
    }
    for (Ref ref = 0; ref < kernel_.size(); ++ref) write(ref);
    return std::move(text_) + "}\n";
  }

private:
  /// A value that is used after its region is declared before it.
  void findEscapes() {
    Refs lastUses(std::size_t(kernel_.size()));
    for (Ref ref = 0; ref < kernel_.size(); ++ref) {
      const Instruction& each = kernel_[ref];
      each.forEachUse([&](Ref used) {
        const bool isAtEnd = each.op == Op::Phi && used == each.operand(1);
        Ref& last = lastUses[std::size_t(used)];
        last = std::max(last, isAtEnd ? kernel_[each.parent].end : ref);
      });
    }
    for (Ref ref = 0; ref < kernel_.size(); ++ref) {
      const Instruction& each = kernel_[ref];
      if (each.operation().family == Family::Leaf || each.op == Op::Loop) continue;
      Ref outermost = none;
      for (Ref region = each.op == Op::Phi ? kernel_[each.parent].parent : each.parent;
           region != none && kernel_[region].end < lastUses[std::size_t(ref)];
           region = kernel_[region].parent)
        outermost = region;
      escapes_[std::size_t(ref)] = outermost != none;
      if (outermost != none) declaredBefore_.emplace(outermost, ref);
    }
  }

  void writeHead() {
    Prelude prelude;
    std::int64_t ordered = 0;
    std::set<Type> accessed;
    for (const Instruction& each : kernel_) {
      prelude.usesDouble |= each.type == Type::F64;
      prelude.usesLongAtomics |= each.isAtomic() && sizeOf(each.type) == 8;
      prelude.defineFor(each.op, each.type,
                        each.isAccess() ? kernel_.arrayOf(each).space : Space::Global);
      if (each.op == Op::Barrier || each.op == Op::Fence) ordered |= each.number;
      if (each.isAccess()) accessed.insert(each.type);
    }
    prelude.usesDouble |= std::ranges::count(kernel_.parameters, Type::F64, &Parameter::type) != 0;
    prelude.hasConstantArrays =
        std::ranges::count(kernel_.arrays, Space::Constant, &Array::space) != 0;
    text_ = prelude.text();
    for (const Type type : accessed)
      text_ +=
          concat("typedef ", cType(type), " __attribute__((may_alias)) ", cType(type), "_any;\n");
    for (const Array& array : kernel_.arrays) {
      if (array.space == Space::Table) text_ += defineArray(array);
    }

    text_ += concat("\n__kernel void ", kernel_.name, "(");
    for (std::int32_t index = 0; const Parameter& parameter : kernel_.parameters) {
      text_ += index == 0 ? "\n    " : ",\n    ";
      const auto array = std::ranges::find(kernel_.arrays, index++, &Array::parameter);
      if (array == kernel_.arrays.end()) {
        text_ += concat(cType(parameter.type), " arg_", parameter.name);
        continue;
      }
      // A compiler may keep a `restrict` value in a register across a barrier.
      const bool isShared =
          array->isWritten &&
          (ordered & (array->space == Space::Local ? localMemory : globalMemory)) != 0;
      text_ += concat(qualifiers(*array), isBytes(*array) ? "char* " : "uint4* ",
                      isShared ? "" : "restrict ", cName(*array));
    }
    text_ += ") {\n";
  }

  template <class... Parts>
  void line(const Parts&... parts) {
    text_.append(2 * depth_, ' ') += concat(parts..., "\n");
  }

  [[nodiscard]] std::string name(Ref ref) const {
    const Instruction& each = kernel_[ref];
    if (each.op == Op::Constant) return literal(each);
    if (each.op == Op::Argument) return "arg_" + kernel_.parameters[std::size_t(each.number)].name;
    // A lone item that is in a loop has its mask.
    return each.op == Op::Loop ? name(each.operand(0)) : concat("v", ref);
  }

  void define(Ref ref, const std::string& value) {
    line(escapes_[std::size_t(ref)] ? "" : cType(kernel_[ref].type) + " ", name(ref), " = ", value,
         ";");
  }

  void write(Ref ref) {
    const Instruction& each = kernel_[ref];
    if (each.operation().family == Family::Leaf || each.op == Op::Phi) return;
    if (each.op == Op::Assume) throw InvalidKernel("an assumption has been left untested");
    if (each.opensRegion()) return open(ref);
    if (each.closesRegion()) return close(ref);
    if (each.op == Op::Iteration) return define(ref, concat("i", each.parent));
    const std::string value = each.op == Op::Pack      ? pack(ref)
                              : each.op == Op::Extract ? extract(each)
                                                       : spell(each);
    const std::string mask = each.isAccess() && each.mask != always ? name(each.mask) : "";
    if (!each.hasValue()) return line(mask.empty() ? "" : "if (" + mask + ") ", value, ";");
    define(ref, mask.empty() ? value : concat(mask, " ? ", value, " : (", cType(each.type), ")0"));
  }

  /// Whether this is an `If` for just the threads that skipped the one before it.
  [[nodiscard]] bool isElse(Ref ref) const {
    if (ref >= kernel_.size() || kernel_[ref].op != Op::If || kernel_[ref - 1].op != Op::End)
      return false;
    const Instruction& before = kernel_[kernel_[ref - 1].parent];
    const auto negates = [&](const Instruction& left, const Instruction& right) {
      const Instruction& test = kernel_[left.operand(0)];
      return test.op == Op::Not && test.operand(0) == right.operand(0);
    };
    return before.op == Op::If && !isElse(kernel_[ref - 1].parent) &&
           !declaredBefore_.contains(ref) &&
           (negates(kernel_[ref], before) || negates(before, kernel_[ref]));
  }

  void open(Ref ref) {
    const Instruction& each = kernel_[ref];
    for (auto [next, end] = declaredBefore_.equal_range(ref); next != end; ++next)
      line(cType(kernel_[next->second].type), " ", name(next->second), " = 0;");
    const std::string first = name(each.operand(0));
    const std::string counter = concat("i", ref);
    if (each.op == Op::If) {
      line(isElse(ref) ? "} else {" : "if (" + first + ") {");
    } else {
      for (const Ref phi : kernel_.childrenOf(ref, Op::Phi))
        define(phi, name(kernel_[phi].operand(0)));
      const Type type = each.op == Op::For ? kernel_[each.operand(0)].type : Type::I64;
      const std::string test =
          each.op == Op::Loop ? first : concat(counter, type == Type::I64 ? " != " : " < ", first);
      line("for (", cType(type), " ", counter, " = 0; ", test, "; ++", counter, ") {");
    }
    ++depth_;
  }

  void close(Ref ref) {
    const Instruction& each = kernel_[ref];
    if (each.op == Op::Repeat) line("if (!", name(each.operand(0)), ") break;");
    // The phis change all at once, and one may be another's next value.
    const Refs phis = kernel_.childrenOf(each.parent, Op::Phi);
    const auto takesPhi = [&](Ref phi) { return kernel_[kernel_[phi].operand(1)].op == Op::Phi; };
    for (const Ref phi : phis) {
      if (takesPhi(phi))
        line(cType(kernel_[phi].type), " next", phi, " = ", name(kernel_[phi].operand(1)), ";");
    }
    for (const Ref phi : phis)
      line(name(phi), " = ", takesPhi(phi) ? concat("next", phi) : name(kernel_[phi].operand(1)),
           ";");
    --depth_;
    if (!isElse(ref + 1)) line("}");
  }

  [[nodiscard]] std::string spell(const Instruction& each) const {
    const Operation& operation = each.operation();
    if (operation.spelling.empty() || operation.signature.last == Signature::Last::Repeated) {
      std::string list = operation.signature.immediate.empty() ? "" : concat(each.number);
      for (const Ref operand : each.operands)
        list += concat(list.empty()                 ? ""
                       : operation.spelling.empty() ? ", "
                                                    : operation.spelling,
                       name(operand));
      return operation.spelling.empty() ? concat(operation.name, "(", list, ")") : list;
    }
    std::string text;
    for (const char* next = operation.spelling.begin(); next != operation.spelling.end(); ++next) {
      if (*next != '$') {
        text += *next;
      } else if (const char key = *++next; key == 'u' || key == 'w') {
        const Type type = kernel_[each.operand(std::size_t(*++next - '0'))].type;
        text += concat("(", unsignedType(key == 'w' ? std::max(type, Type::I32) : type), ")",
                       placeholder(each, *next));
      } else {
        text += placeholder(each, key);
      }
    }
    return text;
  }

  [[nodiscard]] std::string placeholder(const Instruction& each, char key) const {
    const auto pointer = [&](const std::string& type) {
      const Array& array = kernel_.arrayOf(each);
      return concat(
          "(", qualifiers(array), type, "*)(",
          isBytes(array) ? "" : "(" + qualifiers(array) + "char*)", cName(array), " + ",
          name(each.operand(0)),
          each.number != 0 ? " + " + literal({Op::Constant, Type::I64, {}, each.number}) : "", ")");
    };
    switch (key) {
    case '0':
    case '2': return name(each.operand(std::size_t(key - '0')));
    case '1':
      // Not a select of its own, which could be shared with a region that is skipped, and so be 0.
      if (each.mask != always && !each.isAccess())
        return concat("(", name(each.mask), " ? ", name(each.operand(1)), " : 1)");
      return name(each.operand(1));
    case 'T': return cType(each.type);
    case 'U': return unsignedType(each.type);
    case 'I': return cType(integerOfSize(sizeOf(each.type)));
    case 'M': return "*" + pointer(cType(each.type) + "_any");
    case 'P': return pointer(cType(each.type));
    case 'Q': return pointer(unsignedType(each.type));
    case 'A': return each.type == Type::I64 ? "atom_" : "atomic_";
    case 'F': return atomicAddHelper(each.type, kernel_.arrayOf(each).space);
    case 'S':
      return each.number == localMemory    ? "CLK_LOCAL_MEM_FENCE"
             : each.number == globalMemory ? "CLK_GLOBAL_MEM_FENCE"
                                           : "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE";
    default:
      throw InvalidKernel(concat("the spelling of ", each.operation().name, " is malformed"));
    }
  }

  [[nodiscard]] std::string extract(const Instruction& each) const {
    const std::string wide = name(each.operand(0));
    const std::int64_t word = each.number / wordBytes;
    if (sizeOf(each.type) > wordBytes)
      return concat("as_", cType(each.type), "(", wide, ".s", word, word + 1, ")");
    const std::string whole =
        kernel_[each.operand(0)].type == Type::I32 ? wide : concat(wide, ".s", word);
    return sizeOf(each.type) == wordBytes ? concat("as_", cType(each.type), "(", whole, ")")
                                          : concat(whole, " >> ", each.number % wordBytes * 8);
  }

  std::string pack(Ref ref) {
    std::string words;
    std::int64_t offset = 0;
    for (const Ref operand : kernel_[ref].operands) {
      const Type type = kernel_[operand].type;
      std::string value = name(operand);
      // Oclgrind crashes on a vector that is made partly of literals.
      if (kernel_[operand].op == Op::Constant) {
        line(cType(type), " part", ref, "_", offset, " = ", value, ";");
        value = concat("part", ref, "_", offset);
      }
      words += offset % wordBytes != 0 ? " | " : words.empty() ? "" : ", ";
      words += sizeOf(type) >= wordBytes ? concat("as_", wordsType(sizeOf(type)), "(", value, ")")
                                         : concat("(int)(", unsignedType(type), ")", value, " << ",
                                                  offset % wordBytes * 8);
      offset += sizeOf(type);
    }
    return concat("(", wordsType(offset), ")(", words, ")");
  }

  const Kernel& kernel_;
  std::vector<bool> escapes_;
  std::multimap<Ref, Ref> declaredBefore_;
  std::string text_;
  std::size_t depth_ = 1;
};

} // namespace

std::string printOpenCl(const Kernel& kernel) { return Printer(kernel).print(); }

} // namespace kiln::detail::ir
