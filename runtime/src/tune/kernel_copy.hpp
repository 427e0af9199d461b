#pragma once

#include <kiln/detail/descriptor.hpp>

#include <deque>
#include <string>
#include <vector>

namespace kiln::detail {

/// What a descriptor says about merging, in memory of its own: a build in the background may
/// outlast the shared library that the kernel came from.
class KernelCopy {
public:
  explicit KernelCopy(const KernelDescriptor& original)
      : arguments_(original.plain.arguments.begin(), original.plain.arguments.end()),
        steps_(original.itemCode.steps.begin(), original.itemCode.steps.end()),
        arrays_(original.itemCode.arrays.begin(), original.itemCode.arrays.end()) {
    for (Step& step : steps_) step.text = keep(step.text);
    for (ItemArray& array : arrays_) {
      for (const char** text : {&array.qualifiers, &array.table, &array.accumulate})
        *text = keep(*text);
    }
    copy_.name = keep(original.name);
    copy_.entry = keep(original.entry);
    copy_.guardedDims = original.guardedDims;
    copy_.usesDouble = original.usesDouble;
    copy_.usesLongAtomics = original.usesLongAtomics;
    copy_.fastMath = original.fastMath;
    copy_.plain.source = keep(original.plain.source);
    copy_.plain.arguments = arguments_;
    copy_.plain.privateBytes = original.plain.privateBytes;
    copy_.itemCode = {nullptr, keep(original.itemCode.preamble), steps_, arrays_};
  }
  KernelCopy(const KernelCopy&) = delete;
  KernelCopy& operator=(const KernelCopy&) = delete;
  ~KernelCopy() = default;

  [[nodiscard]] const KernelDescriptor& descriptor() const { return copy_; }

private:
  const char* keep(const char* text) {
    return text != nullptr ? texts_.emplace_back(text).c_str() : nullptr;
  }

  std::deque<std::string> texts_;
  std::vector<Argument> arguments_;
  std::vector<Step> steps_;
  std::vector<ItemArray> arrays_;
  KernelDescriptor copy_{};
};

} // namespace kiln::detail
