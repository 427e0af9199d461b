#include "plan/job.hpp"

#include "plan/lookup.hpp"
#include "support/text.hpp"

#include <kiln/error.hpp>

#include <cstdio>
#include <cstdlib>

namespace kiln::detail {

namespace {

[[noreturn]] void throwUnfit(const Job& job, const char* quantity, std::int64_t value, int dim) {
  throw RangeError(concat("kernel '", job.name(), "': the ", quantity, " ", value, " in dimension ",
                          dim,
                          " does not fit the index type that the kernel uses; use a wider one, "
                          "such as std::int64_t"));
}

std::string describe(const Report& report, const Variant& variant) {
  if (report.failure > variant.failureSites.size()) {
    return "its report was overwritten, most likely by a write out of bounds; try KILN_CHECK=1";
  }
  const FailureSite& site = variant.failureSites[report.failure - 1];
  const std::string what = site.container == nullptr
                               ? site.what
                               : concat("index ", report.index, " is out of range for '",
                                        site.container, "', of size ", report.size);
  return concat(what, " (", site.file, ":", site.line, ")");
}

} // namespace

Job::Job(Kernel& kernel, const KernelDescriptor* descriptor, const Range& range, int passes,
         Progress& progress)
    : kernel_(kernel),
      translation_(descriptor != nullptr && !descriptor->isHostOnly ? descriptor : nullptr),
      name_(kernelName(kernel, descriptor)), range_(range), passes_(passes), progress_(progress),
      earlierCancellations_(progress.cancellations.load(std::memory_order_relaxed)) {
  if (passes < 0) {
    throw RangeError(concat("kernel '", name_, "': the number of passes is negative: ", passes));
  }
  checkIds();
  startPass(-1);
}

void Job::checkIds() const {
  const IdParameters parameters = KernelAccess::idParameters(kernel_);
  if (parameters.count != 0 && parameters.count < range_.getDims()) {
    throw RangeError(concat("kernel '", name_, "' takes ", parameters.count,
                            parameters.count == 1 ? " id" : " ids", ", but the range has ",
                            range_.getDims(), " dimensions"));
  }
  if (isEmpty()) return;
  for (int dim = 0; dim < 3; ++dim) {
    const std::int64_t size = range_.getGlobalSize(dim);
    const std::int64_t first = range_.getOffset(dim);
    const std::int64_t last = first + (size - 1);
    const auto check = [&](IdBounds bounds) {
      if (first < bounds.smallest) throwUnfit(*this, "id", first, dim);
      if (last > bounds.largest) throwUnfit(*this, "id", last, dim);
    };
    if (dim < parameters.count) check(parameters.bounds[dim]);
    if (translation_ == nullptr) continue;
    const IdLimits& limits = translation_->limits[dim];
    check({limits.smallestId, limits.largestId});
    if (size > limits.largestSize) throwUnfit(*this, "size", size, dim);
  }
}

Triple Job::size() const {
  return {range_.getGlobalSize(0), range_.getGlobalSize(1), range_.getGlobalSize(2)};
}

Triple Job::givenGroup() const {
  return {range_.getLocalSize(0), range_.getLocalSize(1), range_.getLocalSize(2)};
}

std::int64_t Job::givenGroupSize() const {
  const Triple group = givenGroup();
  return group[0] * group[1] * group[2];
}

Triple Job::groupOnHost() const {
  const Triple given = givenGroup();
  return given[0] != 0 ? given : Triple{1, 1, 1};
}

void Job::checkGroup(const Triple& group, std::size_t limit, const std::string& device) const {
  if (std::size_t(group[0] * group[1] * group[2]) > limit) {
    throw RangeError(concat("kernel '", name_, "': a group of ", format(group),
                            " is too large for ", device, ", where it can have at most ", limit,
                            " items"));
  }
  if (translation_ == nullptr) return;
  for (int dim = 0; dim < 3; ++dim) {
    const std::int64_t count = range_.getGlobalSize(dim) / group[dim];
    if (count > translation_->limits[dim].largestGroupCount) {
      throwUnfit(*this, "group count", count, dim);
    }
  }
}

bool Job::tryStartPass(int pass) const noexcept {
  if (pass == passes_ || (pass != 0 && isCancelled())) return false;
  startPass(pass);
  return true;
}

std::string Job::format(const Triple& values) const {
  return formatTuple(std::span(values).first(std::size_t(range_.getDims())));
}

std::string Job::describeFailure(const Triple& item, const std::string& cause) const {
  return concat("kernel '", name_, "' failed at item ", format(item), ": ", cause);
}

void Job::endProcessIfAsked(const Report& report, const Variant& variant) {
  if (report.failure > variant.failureSites.size()) return;
  const Ending ending = variant.failureSites[report.failure - 1].ending;
  if (ending == Ending::Exit)
    std::exit(int(report.index)); // NOLINT(concurrency-mt-unsafe): as the kernel asks
  if (ending != Ending::Abort) return;
  std::fflush(stdout);
  std::abort();
}

std::string Job::describeFailure(const Report& report, const Variant& variant) const {
  return describeFailure({report.item[0], report.item[1], report.item[2]},
                         describe(report, variant));
}

} // namespace kiln::detail
