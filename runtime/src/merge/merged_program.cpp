#include "merge/merged_program.hpp"

#include "merge/block_body.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <bit>

namespace kiln::detail {

namespace {

constexpr std::uint64_t mostPrivateBytes = 4096;
constexpr std::int64_t mostCopiedBytes = std::int64_t{32} << 10;

/// For each array, the size of the group's copy, or 0.
std::vector<std::int64_t> copySizes(const KernelDescriptor& kernel, const Facts& facts) {
  std::vector<std::int64_t> sizes;
  std::int64_t total = 0;
  for (const ItemArray& array : kernel.itemCode.arrays) {
    const std::int64_t size =
        array.accumulate != nullptr ? facts[std::size_t(array.argument)].smallSize() : 0;
    sizes.push_back(total + size < mostCopiedBytes ? size : 0);
    total += sizes.back();
  }
  return sizes;
}

std::string joined(const std::vector<std::string>& parts, const char* separator) {
  std::string text;
  for (const std::string& part : parts) text += concat(text.empty() ? "" : separator, part);
  return text;
}

std::string replaced(std::string text, std::string_view old, const std::string& with) {
  return text.replace(text.find(old), old.size(), with);
}

class ProgramWriter {
public:
  ProgramWriter(const KernelDescriptor& kernel, const BlockShape& shape, const Facts& facts)
      : kernel_(kernel), code_(kernel.itemCode), shape_(shape), facts_(facts),
        copySizes_(shape.accumulates ? copySizes(kernel, facts)
                                     : std::vector<std::int64_t>(code_.arrays.size())) {
    for (std::size_t index = 0; index < code_.arrays.size(); ++index)
      places_.push_back(placeOf(index));
  }

  [[nodiscard]] std::optional<BlockBody> body(Path path) const {
    if (shape_.items() > 1 && kernel_.plain.privateBytes * shape_.items() > mostPrivateBytes)
      return std::nullopt;
    return makeBlockBody(kernel_, shape_, facts_, places_, path);
  }

  std::optional<std::string> write() {
    const std::optional<BlockBody> interior = body(Path::Interior);
    if (!interior) return std::nullopt;
    std::vector<std::string> isInRange;
    std::vector<std::string> isInterior;
    for (std::size_t dim = 0; dim < kernel_.guardedDims; ++dim) {
      const std::string first = concat(blockNames[dim], " * ", shape_.run[dim]);
      isInRange.push_back(concat(first, " < ", sizeText(dim)));
      if (facts_.size(dim)->isMultipleOf(shape_.tile(dim))) continue;
      isInterior.push_back(concat(first, " + ", shape_.offsetOf(dim, shape_.extents()[dim] - 1),
                                  " < ", sizeText(dim)));
    }
    isInterior.insert(isInterior.end(), interior->assumptions.begin(), interior->assumptions.end());

    std::string block = interior->listing.print(isInterior.empty() ? 2 : 3);
    if (!isInterior.empty()) {
      const std::optional<BlockBody> edge = body(Path::Edge);
      if (!edge) return std::nullopt;
      block = concat("    if (", joined(isInterior, " &&\n        "), ") {\n", block,
                     "    } else {\n", edge->listing.print(3), "    }\n");
    }
    const bool hidesValues = block.find("hidden_zero") != std::string::npos;
    return concat(head(), " {\n", definitions(),
                  hidesValues ? "  volatile int zero = 0;\n  const int hidden_zero = zero;\n" : "",
                  startCopies(), blockIndices(), "  if (", joined(isInRange, " && "), ") {\n",
                  block, "  }\n", shape_.accumulates ? "  }\n" : "", applyCopies(), "}\n");
  }

private:
  [[nodiscard]] ArrayPlace placeOf(std::size_t index) const {
    const ItemArray& array = code_.arrays[index];
    ArrayPlace place{concat("private", index, "_"), array.qualifiers};
    place.isWritten = array.isWritten;
    if (copySizes_[index] != 0) {
      place.qualifiers = "__local ";
      place.pointer = concat("(__local char*)copy", index);
    } else if (array.argument >= 0) {
      place.pointer = argumentName(std::size_t(array.argument));
      place.isInLines = facts_[std::size_t(array.argument)].isInLines();
    } else if (array.table != nullptr) {
      place.pointer = concat("(__constant char*)", array.table);
      place.isTable = true;
    } else {
      place.isPrivate = true;
    }
    return place;
  }

  [[nodiscard]] std::string sizeText(std::size_t dim) const {
    const Fact& size = *facts_.size(dim);
    return size.isExact() ? concat(size.value)
                          : concat("(int)", argumentName(facts_.sizeArgument(dim)));
  }

  [[nodiscard]] std::string parameterType(std::size_t argument) const {
    for (const ItemArray& array : code_.arrays) {
      if (std::size_t(array.argument) == argument)
        return concat(array.qualifiers, "char* restrict");
    }
    for (const Step& step : code_.steps) {
      if (step.op == Op::Argument && std::size_t(step.number) == argument)
        return typeName(step.type);
    }
    constexpr std::array integers{"char", "short", "int", "long"};
    return integers.at(std::size_t(std::countr_zero(kernel_.plain.arguments[argument].size)));
  }

  [[nodiscard]] std::string head() const {
    std::string text = concat("// Merged by Kiln as ", shape_.text(), ".\n", code_.preamble);
    for (const char* type : {"char", "short", "int", "int2", "int4", "long", "float", "double"}) {
      if (type[0] != 'd' || kernel_.usesDouble)
        text += concat("typedef ", type, " __attribute__((may_alias)) ", type, "_any;\n");
    }

    std::vector<std::string> parameters;
    parameters.reserve(kernel_.plain.arguments.size());
    for (std::size_t index = 0; index < kernel_.plain.arguments.size(); ++index)
      parameters.push_back(concat("\n    ", parameterType(index), " ", argumentName(index)));
    return concat(text, "\n__kernel void ", kernel_.entry, "(", joined(parameters, ","), ")");
  }

  [[nodiscard]] std::string definitions() const {
    std::string text;
    for (std::size_t index = 0; index < places_.size(); ++index) {
      for (int item = 0; places_[index].isPrivate && item < shape_.items(); ++item) {
        text += concat("  char ", places_[index].pointer, item, "[",
                       std::max<std::uint64_t>(code_.arrays[index].privateBytes, 1),
                       "] __attribute__((aligned(8)));\n");
      }
    }
    return text;
  }

  /// `statement` gives what to do with element `i` of an array's copy.
  template <class Statement>
  [[nodiscard]] std::string overCopies(const Statement& statement) const {
    std::string text;
    for (std::size_t index = 0; index < places_.size(); ++index) {
      if (copySizes_[index] == 0) continue;
      const ItemArray& array = code_.arrays[index];
      text += concat(
          "  for (int i = member; i < ", copySizes_[index] / sizeOf(array.element),
          "; i += members)\n    ",
          statement(array, concat("copy", index, "[i]"),
                    concat("(", typeName(array.element), ")", std::uint64_t(array.identity), "UL")),
          ";\n");
    }
    return text;
  }

  [[nodiscard]] std::string startCopies() const {
    if (!shape_.accumulates) return "";
    std::string text =
        "  const int members = get_local_size(0) * get_local_size(1) * get_local_size(2);\n"
        "  const int member = (get_local_id(2) * get_local_size(1) + get_local_id(1)) *\n"
        "      get_local_size(0) + get_local_id(0);\n";
    for (std::size_t index = 0; index < places_.size(); ++index) {
      if (copySizes_[index] == 0) continue;
      const Scalar element = code_.arrays[index].element;
      text += concat("  __local ", typeName(element), " copy", index, "[",
                     copySizes_[index] / sizeOf(element), "];\n");
    }
    const auto start = [](const ItemArray&, const std::string& copy, const std::string& identity) {
      return concat(copy, " = ", identity);
    };
    return concat(text, overCopies(start), "  barrier(CLK_LOCAL_MEM_FENCE);\n");
  }

  /// An element that is still the identity may lie past the array's end.
  [[nodiscard]] std::string applyCopies() const {
    if (!shape_.accumulates) return "";
    const auto apply = [](const ItemArray& array, const std::string& copy,
                          const std::string& identity) {
      const std::string place = concat("(", argumentName(std::size_t(array.argument)), " + i * ",
                                       sizeOf(array.element), ")");
      return concat("if (", copy, " != ", identity, ") ",
                    replaced(replaced(replaced(array.accumulate, "$0", place), "$1", copy), "@",
                             "__global "));
    };
    return concat("  barrier(CLK_LOCAL_MEM_FENCE);\n", overCopies(apply));
  }

  /// Leaves a loop open if the shape accumulates.
  [[nodiscard]] std::string blockIndices() const {
    std::string text;
    for (std::size_t dim = 0; dim < kernel_.guardedDims; ++dim) {
      std::string thread = concat("(int)get_global_id(", dim, ")");
      if (shape_.accumulates && dim + 1 == kernel_.guardedDims) {
        const std::int64_t tile = shape_.tile(dim);
        text += concat("  for (int thread = ", thread, "; thread < (", sizeText(dim), " + ",
                       tile - 1, ") / ", tile, " * ", tile / shape_.extents()[dim],
                       "; thread += (int)get_global_size(", dim, ")) {\n");
        thread = "thread";
      }
      constexpr int width = BlockShape::stripThreads;
      text += concat("  const int ", blockNames[dim], " = ", thread,
                     dim == 0 && shape_.strips > 1
                         ? concat(" + (", thread, " & ", -width, ") * ", shape_.strips - 1)
                         : "",
                     ";\n");
    }
    return text;
  }

  const KernelDescriptor& kernel_;
  const ItemCode& code_;
  const BlockShape& shape_;
  const Facts& facts_;
  std::vector<std::int64_t> copySizes_;
  std::vector<ArrayPlace> places_;
};

} // namespace

bool canAccumulate(const KernelDescriptor& kernel, const Facts& facts) {
  return std::ranges::any_of(copySizes(kernel, facts), [](std::int64_t size) { return size != 0; });
}

BlockShape fitShape(const KernelDescriptor& kernel, const Facts& facts, BlockShape shape) {
  for (std::size_t dim = kernel.guardedDims; dim < 3; ++dim) shape.run[dim] = 1;
  if (std::ranges::count(kernel.itemCode.steps, Op::Stays, &Step::op) == 0) shape.unroll = 1;

  shape.accumulates &= canAccumulate(kernel, facts);
  return shape;
}

std::optional<Effort> estimateMerged(const KernelDescriptor& kernel, const BlockShape& shape,
                                     const Facts& facts) {
  const std::optional<BlockBody> body = ProgramWriter(kernel, shape, facts).body(Path::Interior);
  return body ? std::optional(estimateEffort(body->listing)) : std::nullopt;
}

std::optional<std::string> writeMerged(const KernelDescriptor& kernel, const BlockShape& shape,
                                       const Facts& facts) {
  return shape.isPlain ? kernel.plain.source : ProgramWriter(kernel, shape, facts).write();
}

} // namespace kiln::detail
