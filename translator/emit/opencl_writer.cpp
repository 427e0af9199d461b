#include "emit/opencl_writer.hpp"

#include "analysis/wrapped_index.hpp"
#include "emit/body_writer.hpp"
#include "ir/opencl/prelude.hpp"
#include "kernel_ir/operations.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace kiln::translator {
namespace {

using namespace llvm;

/// NVIDIA aligns group memory only as its parameter's element, and with 16 bytes it can merge
/// loads.
constexpr StringLiteral groupMemoryType = "uint4* ";

/// Keeps a name that came from the user inside its `//` comment.
std::string commentText(StringRef text) {
  std::string safe = text.str();
  std::ranges::replace_if(
      safe,
      [](char character) { return !isPrint(character) || character == '\\' || character == '?'; },
      '_');
  return safe;
}

ir::Prelude preludeOf(const LoweredVariant& variant) {
  ir::Prelude prelude;
  prelude.usesDouble = variant.usesDouble;
  prelude.usesLongAtomics = variant.usesLongAtomics;
  prelude.hasConstantArrays =
      any_of(variant.arrays, [](const Array& array) { return array.space == Space::ConstantView; });
  for (const Instruction& instruction : instructions(*variant.function)) {
    if (isWrappedIndex(instruction)) prelude.defineFor(ir::Op::Conceal);
    if (asOpenClCall(instruction)) prelude.defineFor(operationOf(instruction).op);
    if (!isa<AtomicRMWInst>(instruction)) continue;
    const auto array = find_if(variant.arrays, [&](const Array& known) {
      return known.placeholder == &arrayOfElement(*instruction.getOperand(0));
    });
    const ir::Instruction update = operationOf(instruction);
    prelude.defineFor(update.op, update.type, spaceOf(array->space));
  }
  return prelude;
}

class ProgramWriter {
public:
  ProgramWriter(const Kernel& kernel, const LoweredVariant& variant)
      : kernel_(kernel), variant_(variant), entry_(namer_.unique(kernel.entryName)),
        variables_(variant), arrays_(spellArrays(variant, namer_)),
        expressions_(variant, variables_, arrays_, namer_) {}

  OpenClSource write() {
    const std::string head = signature();
    const std::string prologue = localDefinitions();
    const std::string body = writeBody(*variant_.function, variables_, expressions_);
    OpenClSource source = preamble();
    source.text += "\n" + head + " {\n" + prologue + body + "}\n";
    source.fileScopeNames.push_back(entry_);
    return source;
  }

private:
  OpenClSource preamble() {
    constexpr std::array purposes{"", ", for data that overlaps", ", with index checks"};
    const std::string place = sys::path::filename(kernel_.location.file).str() + ":" +
                              std::to_string(kernel_.location.line);
    const std::string origin = StringRef(kernel_.name).ends_with(place)
                                   ? "the " + kernel_.name
                                   : kernel_.name + " at " + place;
    std::string text = "// Translated by Kiln from " + commentText(origin) +
                       purposes[static_cast<std::size_t>(variant_.mode)] + ".\n";
    const ir::Prelude prelude = preludeOf(variant_);
    text += prelude.text();
    std::vector<std::string> names = prelude.functionNames();
    for (const std::string& type : expressions_.places().punnedTypes())
      text += "typedef " + type + " __attribute__((may_alias)) " +
              names.emplace_back(type + "_any") + ";\n";
    for (const ArraySpelling& spelling : arrays_) {
      if (spelling.array->record) {
        text += "\n" + spelling.recordDefinition() + "\n";
        names.push_back(spelling.recordName);
      }
      if (spelling.array->space == Space::Table) {
        text += "\n" + spelling.definition() + "\n";
        names.push_back(spelling.name);
      }
    }
    return {std::move(text), std::move(names)};
  }

  std::string declare(const Parameter& parameter) {
    const auto spelling = find_if(arrays_, [&](const ArraySpelling& known) {
      return known.array->placeholder == parameter.placeholder;
    });
    if (parameter.argument.kind == detail::ArgumentKind::GroupMemory) {
      groupMemory_ = names_.emplace_back(namer_.unique(parameter.name));
      return "__local " + groupMemoryType.str() + groupMemory_;
    }
    if (spelling == arrays_.end()) {
      names_.push_back(parameter.placeholder ? expressions_.nameOf(*parameter.placeholder)
                                             : namer_.unique(parameter.name));
      return (parameter.placeholder ? expressions_.typeOf(*parameter.placeholder) : "ulong") + " " +
             names_.back();
    }
    const Array& array = *spelling->array;
    const bool isLocal = array.space == Space::Local || array.space == Space::GroupScratch;
    const bool isBytes = array.start || isLocal;
    names_.push_back(isBytes ? namer_.unique(spelling->name + "_buffer") : spelling->name);
    if (isBytes) {
      buffers_[&array] = names_.back();
      return spelling->qualifiers() + (isLocal ? groupMemoryType.str() : "char* ") + names_.back();
    }
    // A compiler may keep a `restrict` value in a register across a barrier.
    const bool isRestricted =
        variant_.mode == Mode::Plain && !(array.isWritten && variant_.synchronises);
    return spelling->qualifiers() + spelling->elementName() +
           (isRestricted ? "* restrict " : "* ") + spelling->name;
  }

  std::string signature() {
    std::vector<std::string> parameters;
    parameters.reserve(variant_.parameters.size());
    for (const Parameter& parameter : variant_.parameters)
      parameters.push_back("\n    " + declare(parameter));
    return "__kernel void " + entry_ + "(" + join(parameters, ",") + ")";
  }

  std::string localDefinitions() {
    std::string text;
    for (const ArraySpelling& spelling : arrays_) {
      const Array& array = *spelling.array;
      if (array.space == Space::Private || array.space == Space::GroupFlag)
        text += "  " + spelling.definition() + "\n";
      if (!array.start && !buffers_.contains(&array)) continue;
      const std::string type = spelling.qualifiers() + spelling.elementName() + "*";
      std::string place =
          buffers_.contains(&array) ? buffers_[&array] : "(__local char*)" + groupMemory_;
      if (array.start)
        place = "(" + place + " + (" + names_[*array.start] + " & 0x" +
                utohexstr(detail::addressOffsetMask) + "))";
      text += "  " + type + " const " + spelling.name + " = (" + type + ")" + place + ";\n";
    }
    return text;
  }

  const Kernel& kernel_;
  const LoweredVariant& variant_;
  Namer namer_;
  std::string entry_;
  Variables variables_;
  std::vector<ArraySpelling> arrays_;
  ExpressionWriter expressions_;
  std::vector<std::string> names_;              ///< Of the parameters.
  std::map<const Array*, std::string> buffers_; ///< The parameter from which an array is found.
  std::string groupMemory_;
};

} // namespace

std::string entryName(const Kernel& kernel) { return Namer().unique(kernel.entryName); }

OpenClSource writeOpenCl(const Kernel& kernel, const LoweredVariant& variant) {
  return ProgramWriter(kernel, variant).write();
}

} // namespace kiln::translator
