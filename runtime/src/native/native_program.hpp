// Hand-written source, and what has been built from it.
#pragma once

#include "native/parameters.hpp"
#include "opencl/context.hpp"
#include "opencl/grid.hpp"

#include <kiln/profile.hpp>

#include <map>
#include <mutex>
#include <string>

namespace kiln::detail {

struct NativeKernel {
  ClKernel handle;
  std::vector<NativeParameter> parameters;
  std::size_t maxGroupSize = 0;
  /// From `reqd_work_group_size`, or zeros.
  Sides requiredGroup{};
  /// What the kernel declares for itself.
  std::size_t localBytes = 0;
  /// Held from setting the arguments until the launch is queued.
  std::mutex argumentMutex;
};

/// It bypasses the disk cache, as a driver describes parameters only in a program built from
/// source.
class NativeProgram {
public:
  NativeProgram(std::string_view source, std::string_view options)
      : source_(source), options_(options) {}
  NativeProgram(const NativeProgram&) = delete;
  NativeProgram& operator=(const NativeProgram&) = delete;
  ~NativeProgram();

  void compile(const Context& context);
  /// `groupSize` is from `groupToBuildFor`. The result lasts as long as this object.
  NativeKernel& kernel(const Context& context, std::size_t groupSize, const std::string& name,
                       Profile& profile);

private:
  struct Build {
    ClProgram program;
    std::map<std::string, std::unique_ptr<NativeKernel>> kernels;
  };
  using Builds = std::map<std::pair<const Context*, std::size_t>, Build>;

  Build& build(const Context& context, std::size_t groupSize, Profile& profile);

  std::string source_;
  std::string options_;
  std::mutex mutex_;
  std::unique_ptr<Builds> builds_ = std::make_unique<Builds>();
};

} // namespace kiln::detail
