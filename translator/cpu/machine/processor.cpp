#include "cpu/machine/processor.hpp"

#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include <array>

namespace kiln::translator {
namespace {

using namespace llvm;
using enum detail::InstructionSet;

// Without fast-gather, LLVM expands each masked gather into a branch for every lane.
constexpr std::array x86{
    Processor{Baseline, "baseline", "x86-64", "", 4, 16, Masking::None, false, 'b', false},
    Processor{Avx2, "avx2", "x86-64-v3", "+fast-gather", 8, 16, Masking::Words, true, 'd', true},
    Processor{Avx512, "avx512", "x86-64-v4", "+fast-gather", 16, 32, Masking::All, true, 'e', true},
};
constexpr std::array arm{
    Processor{Baseline, "baseline", "generic", "+neon", 4, 32, Masking::None, true, 0, true},
};

StringMap<bool> x86FeaturesOf(StringRef march) {
  if (march == "native") return sys::getHostCPUFeatures();
  SmallVector<StringRef> names;
  if (X86::parseArchX86(march) != X86::CK_None) X86::getFeaturesForCPU(march, names);
  StringMap<bool> features;
  for (const StringRef name : names) features[name] = true;
  return features;
}

} // namespace

ArrayRef<Processor> processorsOf(const Triple& triple) {
  if (!triple.isOSBinFormatELF()) return {};
  if (triple.getArch() == Triple::x86_64) return x86;
  if (triple.getArch() == Triple::aarch64) return arm;
  return {};
}

ArrayRef<Processor> dropOutclassed(ArrayRef<Processor> processors, StringRef march) {
  if (processors.data() != x86.data()) return processors;
  const StringMap<bool> features = x86FeaturesOf(march);
  // These are what the runtime asks of a machine.
  const auto has = [&](std::initializer_list<StringRef> wanted) {
    return all_of(wanted, [&](StringRef one) { return features.lookup(one); });
  };
  if (!has({"avx2", "fma", "bmi", "bmi2"})) return processors;
  return processors.drop_front(has({"avx512bw", "avx512cd", "avx512dq", "avx512vl"}) ? 2 : 1);
}

} // namespace kiln::translator
