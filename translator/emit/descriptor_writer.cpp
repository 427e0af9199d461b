#include "emit/descriptor_writer.hpp"

#include "emit/host_checks.hpp"
#include "emit/machine_code_writer.hpp"
#include "emit/opencl_writer.hpp"
#include "ir/text.hpp"
#include "model/c_literal.hpp"

#include <llvm/ADT/StringExtras.h>

namespace kiln::translator {
namespace {

using namespace llvm;

std::string spell(const std::string& text) { return text; }
std::string spell(const char* text) { return text; }
std::string spell(bool value) { return value ? "true" : "false"; }
std::string spell(detail::Source source) {
  return "Source{" + std::to_string(static_cast<int>(source)) + "}";
}
std::string spell(detail::ArgumentKind kind) {
  return "ArgumentKind{" + std::to_string(static_cast<int>(kind)) + "}";
}

template <std::integral Integer>
std::string spell(Integer value) {
  if constexpr (std::is_unsigned_v<Integer>)
    return std::to_string(value) + "U";
  else
    return value == std::numeric_limits<std::int64_t>::min() ? "-__LONG_MAX__ - 1"
                                                             : std::to_string(value);
}

/// An aggregate, by position.
template <class... Members>
std::string braced(const Members&... members) {
  return "{" + join(std::array<std::string, sizeof...(Members)>{spell(members)...}, ", ") + "}";
}

std::string spellUse(const detail::Use& use) {
  const auto pitch = [&](int dim) {
    return braced(use.coverage.pitch[dim].argument, use.coverage.pitch[dim].factor);
  };
  return braced(use.read, use.written, use.patched,
                braced(use.coverage.known, braced(pitch(0), pitch(1))), use.located);
}

class DescriptorWriter {
public:
  DescriptorWriter(const DeviceUnit& unit, const LinkedCode& code, HostDeclarations& declarations)
      : unit_(unit), declarations_(declarations) {
    if (code.bytes.empty()) return;
    findCode_ = newName();
    definitions_ = writeMachineCode(code, findCode_);
  }

  std::string write(const std::vector<TranslatedKernel>& kernels) {
    const std::string all = list("KernelDescriptor", kernels, [&](const TranslatedKernel& kernel) {
      return spellKernel(kernel);
    });
    return "namespace kiln::detail {\nnamespace {\n" + definitions_ + "constinit Unit kilnUnit" +
           braced(detail::descriptorVersion, all, "nullptr") + ";\n" +
           // gcov would look for this file, which is gone by then.
           "__attribute__((__constructor__(101), __no_profile_instrument_function__))\n"
           "void kilnLinkUnit() {\n"
           "  kilnUnit = {" +
           spell(detail::descriptorVersion) + ", " + all +
           ", linkedUnits};\n"
           "  linkedUnits = &kilnUnit;\n}\n}\n"
           "__attribute__((__unused__, __no_profile_instrument_function__))\n"
           "static const Unit* thisUnit() noexcept { return &kilnUnit; }\n}\n";
  }

private:
  std::string newName() { return "kilnData" + std::to_string(count_++); }

  /// Defines an array, and gives what initialises a span of it.
  template <class Range, class Spell>
  std::string list(const std::string& type, const Range& items, const Spell& spellItem,
                   const char* qualifier = " const ") {
    if (items.empty()) return "{}";
    std::string elements;
    for (const auto& item : items) elements += "\n  " + spellItem(item) + ",";
    std::string name = newName();
    definitions_ += "constinit " + type + qualifier + name + "[] = {" + elements + "\n};\n";
    return name;
  }

  std::string spellRegion(const Region& region) {
    const Slot& slot = region.slot;
    const std::string address = !region.locator.text.empty()
                                    ? "&" + declarations_.use(region.locator)
                                : !region.tableBytes.empty() ? stringLiteral(region.tableBytes)
                                                             : "nullptr";
    const std::string pointers = list("std::uint64_t", slot.pointerOffsets,
                                      [](std::uint64_t offset) { return spell(offset); });
    const std::string repeats = list("Repeat", slot.repeats, [](const detail::Repeat& repeat) {
      return braced(repeat.stride, repeat.count);
    });
    return braced(stringLiteral(region.name.empty() ? "this" : region.name), slot.source,
                  region.parent, slot.pointerOffsets.empty() ? 0 : slot.pointerOffsets[0],
                  slot.extentOffset, slot.count, slot.element->size,
                  region.tableBytes.empty() ? slot.element->alignment : 1, pointers, repeats,
                  address, region.isFamily, region.isObject(), slot.isConst,
                  slot.isConstantView && !region.isFamily, region.isOpen);
  }

  std::string spellVariant(const std::optional<LoweredVariant>& variant,
                           const std::string& source) {
    if (!variant) return "{}";
    const std::string arguments =
        list("Argument", variant->parameters, [](const Parameter& parameter) {
          return braced(parameter.argument.kind, parameter.argument.index,
                        parameter.argument.offset, parameter.argument.size);
        });
    const std::string uses = list("Use", variant->uses, spellUse);
    const std::string sites =
        list("FailureSite", variant->failureSites, [](const FailureSite& site) {
          return braced(stringLiteral(site.file), site.line, stringLiteral(site.what),
                        site.container.empty() ? "nullptr" : stringLiteral(site.container),
                        "Ending" + braced(static_cast<int>(site.ending)));
        });
    const std::string formats = list("const char*", variant->printFormats, stringLiteral);
    return braced(stringLiteral(source), arguments, uses, sites, formats, variant->privateBytes,
                  variant->constantBytes);
  }

  std::string spellRoutine(const Routine& routine) {
    if (routine.symbol.empty()) return "{}";
    const auto spellImport = [](const std::string& name) {
      return braced("{nullptr}", stringLiteral(name));
    };
    return braced(routine.offset, routine.form.width(), routine.form.rows, routine.scratchBytes,
                  list("SimdImport", routine.imports, spellImport, " "));
  }

  std::string spellSimdCode(const SimdKernel& simd) {
    const std::string accumulators =
        list("Accumulator", simd.accumulators, [](const detail::Accumulator& each) {
          return braced(each.argument, "Accumulation" + braced(static_cast<int>(each.operation)),
                        each.elementSize, each.identity);
        });
    SmallVector<std::string> programs;
    for (const SimdKernel::Program& program : simd.plain) {
      const std::string narrow = spellRoutine(program.narrow);
      const std::string wide = spellRoutine(program.wide);
      programs.push_back(braced(narrow, wide, spellRoutine(program.scalar)));
    }
    const std::string state = simd.isRaced ? newState() : "nullptr";
    const detail::SimdCode& facts = simd.facts;
    return braced(simd.obstacle.empty() ? "nullptr" : stringLiteral(simd.obstacle), findCode_,
                  facts.laneDim, facts.stripWidth, facts.itemSteps, facts.isRepeatable,
                  facts.hasWordAtomics, "Addresses" + braced(static_cast<int>(facts.addresses)),
                  accumulators, braced(join(programs, ", ")), spellRoutine(simd.checked),
                  facts.mayStopAfterStoring, state);
  }

  std::string newState() {
    const std::string name = newName();
    definitions_ += "constinit std::atomic<void*> " + name + "{nullptr};\n";
    return "&" + name;
  }

  /// The `MergeableCode` and the `BoundsCode`, which share their text where they can.
  std::pair<std::string, std::string> spellCode(const TranslatedKernel& translated) {
    const std::optional<VariantIr>& plain = translated.plainIr;
    if (!plain) return {"{}", "{}"};
    const char* obstacle = plain->obstacleToMerging();
    std::string text = "nullptr";
    if (!obstacle || (plain->isShort() && translated.boundsIr.empty())) {
      text = newName();
      definitions_ += "constinit const char " + text +
                      "[] = " + stringLiteral(ir::print(*plain->code())) + ";\n";
    }
    const bool isStraight = !obstacle && !plain->code()->contains(ir::Op::Loop);
    return {obstacle ? braced(stringLiteral(obstacle), "nullptr", 0U)
                     : braced("nullptr", text, isStraight ? unsigned(plain->code()->size()) : 0U),
            braced(translated.boundsIr.empty() ? text : stringLiteral(translated.boundsIr),
                   newState())};
  }

  std::string spellKernel(const TranslatedKernel& translated) {
    const Kernel& kernel = translated.kernel;
    const LoweredKernel& lowered = translated.lowered;
    const auto inAnyVariant = [&](bool LoweredVariant::* flag) {
      return any_of(lowered.variants, [&](const std::optional<LoweredVariant>& variant) {
        return variant && *variant.*flag;
      });
    };
    const auto limits = [&](std::size_t dim) {
      const detail::IdLimits& known = lowered.limits[dim];
      return braced(known.smallestId, known.largestId, known.largestSize, known.largestGroupCount);
    };
    const std::string regions =
        list("Region", lowered.regions, [&](const Region& region) { return spellRegion(region); });
    std::array<std::string, modeCount> variants;
    for (std::size_t mode = 0; mode < modeCount; ++mode)
      variants[mode] = spellVariant(lowered.variants[mode], translated.sources[mode].text);
    const std::string state = newState();
    const auto [mergeable, bounds] = spellCode(translated);
    const std::string names =
        lowered.isForCpus
            ? "{}"
            : list("const char*", translated.sources[0].fileScopeNames, stringLiteral);
    return braced(stringLiteral(kernel.key), stringLiteral(kernel.name),
                  stringLiteral(entryName(kernel)), kernel.shape->size, kernel.isShared,
                  kernel.entry == nullptr, lowered.usesGroups, lowered.guardedDims,
                  inAnyVariant(&LoweredVariant::usesDouble),
                  inAnyVariant(&LoweredVariant::usesLongAtomics), unit_.fastMath,
                  braced(limits(0), limits(1), limits(2)), regions, variants[0], variants[1],
                  variants[2], state, mergeable, spellSimdCode(translated.simd), bounds,
                  translated.standInIr.empty() ? "nullptr" : stringLiteral(translated.standInIr),
                  names, unit_.hasManagedHeap, lowered.countsGroups);
  }

  const DeviceUnit& unit_;
  HostDeclarations& declarations_;
  std::string definitions_;
  std::string findCode_ = "nullptr";
  unsigned count_ = 0;
};

} // namespace

std::string writeDescriptors(const std::vector<TranslatedKernel>& kernels, const DeviceUnit& unit,
                             const LinkedCode& code) {
  HostDeclarations declarations;
  std::string text = DescriptorWriter(unit, code, declarations).write(kernels);
  text += writeHostChecks(kernels, unit, declarations);
  return declarations.text() + text;
}

} // namespace kiln::translator
