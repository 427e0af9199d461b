#include "opencl/report_buffer.hpp"

#include "opencl/printf_records.hpp"
#include "support/log.hpp"

#include <algorithm>
#include <cstdio>
#include <utility>

namespace kiln::detail {

namespace {

constexpr std::size_t wordSize = sizeof(std::uint64_t);
constexpr std::uint32_t printCapacity = 1U << 20;

} // namespace

ReportBuffer::ReportBuffer(Context& context, const Variant& variant)
    : context_(context), variant_(variant),
      usedWords_(variant.printFormats.empty() ? 0 : printCapacity) {
  blank_.printCapacity = static_cast<std::uint32_t>(usedWords_);
  memory_ = context.blankReports().exchange(canPrint(), {});
  isClear_ = bool(memory_);
  if (!memory_)
    memory_ =
        context.pool().allocate(sizeof(Report) + usedWords_ * wordSize, "the kernel's report");
}

ReportBuffer::~ReportBuffer() {
  if (isClear_) context_.blankReports().exchange(canPrint(), std::move(memory_));
}

void ReportBuffer::clear(Transfers& transfers) {
  if (std::exchange(isClear_, false)) return;
  transfers.noteQueued();
  KILN_CL(clEnqueueWriteBuffer, context_.queue(), memory_.handle(), CL_FALSE, 0, sizeof blank_,
          &blank_, 0, nullptr, nullptr);
  constexpr std::array<std::byte, wordSize> zero{};
  transfers.fill(memory_, {sizeof(Report), sizeof(Report) + usedWords_ * wordSize}, zero);
}

void ReportBuffer::collect(Transfers& transfers, const Job& job) {
  context_.readAndWait(memory_, {reinterpret_cast<std::byte*>(&report_), 0, sizeof report_});
  transfers.noteIdle();
  const bool hasPrinted = report_.printWords != 0 || report_.printOverflowed != 0;
  isClear_ = !hasPrinted && report_.failure == 0;
  if (hasPrinted) print(job);
  if (report_.failure == 0) return;
  Job::endProcessIfAsked(report_, variant_);
  throw KernelError(job.describeFailure(report_, variant_));
}

void ReportBuffer::print(const Job& job) {
  const bool hasOverflowed = report_.printOverflowed != 0;
  usedWords_ =
      hasOverflowed ? blank_.printCapacity : std::min(report_.printWords, blank_.printCapacity);
  if (usedWords_ == 0) return;
  std::vector<std::uint64_t> words(usedWords_);
  KILN_CL(clEnqueueReadBuffer, context_.queue(), memory_.handle(), CL_TRUE, sizeof(Report),
          usedWords_ * wordSize, words.data(), 0, nullptr, nullptr);
  for (const std::uint64_t stream : {std::uint64_t{0}, standardErrorBit}) {
    const std::string text = formatRecords(words, variant_.printFormats, stream);
    std::fwrite(text.data(), 1, text.size(), stream == 0 ? stdout : stderr);
  }
  if (hasOverflowed) {
    logWarning("kernel '", job.name(), "' printed more than ", printCapacity * wordSize >> 20,
               " MiB of printf arguments in one pass; the rest is lost");
  }
}

} // namespace kiln::detail
