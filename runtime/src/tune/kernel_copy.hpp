#pragma once

#include "merge/merged_program.hpp"
#include "support/managed_heap.hpp"

#include <kiln/detail/descriptor.hpp>

#include <string>
#include <vector>

namespace kiln::detail {

/// What merging needs of a descriptor, in memory of its own: a build in the background may outlast
/// the shared library that the kernel came from.
class KernelCopy {
public:
  explicit KernelCopy(const KernelDescriptor& original)
      : name_(original.name), source_(original.plain.source),
        arguments_(original.plain.arguments.begin(), original.plain.arguments.end()) {
    const OwnWork own;
    code_ = readForMerging(original.mergeable.text);
    copy_.name = name_.c_str();
    copy_.entry = code_.name.c_str();
    copy_.usesDouble = original.usesDouble;
    copy_.usesLongAtomics = original.usesLongAtomics;
    copy_.countsGroups = original.countsGroups;
    copy_.fastMath = original.fastMath;
    copy_.plain.source = source_.c_str();
    copy_.plain.arguments = arguments_;
    copy_.plain.privateBytes = original.plain.privateBytes;
  }
  KernelCopy(const KernelCopy&) = delete;
  KernelCopy& operator=(const KernelCopy&) = delete;
  ~KernelCopy() = default;

  [[nodiscard]] const KernelDescriptor& descriptor() const { return copy_; }
  [[nodiscard]] const ir::Kernel& code() const { return code_; }

private:
  std::string name_;
  std::string source_;
  std::vector<Argument> arguments_;
  ir::Kernel code_;
  KernelDescriptor copy_{};
};

} // namespace kiln::detail
