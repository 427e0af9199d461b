#include "support/trace.hpp"

#include "support/file.hpp"
#include "support/log.hpp"
#include "support/managed_heap.hpp"
#include "support/process.hpp"

#include <mutex>
#include <optional>
#include <system_error>

namespace kiln::detail {

namespace {

/// A JSON array of Chrome trace events. Each event overwrites the closing bracket and adds a new
/// one, so the file is whole however the process ends.
class TraceFile {
public:
  void append(const std::string& event) {
    const std::lock_guard lock(mutex_);
    if (hasFailed_) return;
    if (!file_) {
      path_ = settings().tracePath;
      if (forkGeneration() != 0) path_ += concat(".", getpid());
      file_.emplace(path_, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    }
    const std::string text = concat(end_ == 0 ? "[\n" : ",\n", event);
    if (file_->isOpen() && file_->writeAt(end_, text + "\n]\n")) {
      end_ += text.size();
      return;
    }
    const std::string cause = std::generic_category().message(errno);
    hasFailed_ = true;
    logWarning("cannot write KILN_TRACE=", path_, ": ", cause);
  }

private:
  std::mutex mutex_;
  std::string path_;
  std::optional<File> file_;
  std::size_t end_ = 0;
  bool hasFailed_ = false;
};

/// Formatted by hand: a locale may change the decimal point.
std::string microseconds(std::chrono::nanoseconds time) {
  return concat(time.count() / 1000, ".", std::to_string(1000 + time.count() % 1000).substr(1));
}

} // namespace

TimedSpan::~TimedSpan() {
  const auto duration = steadyNow() - start_;
  total_ += duration;
  if (settings().tracePath.empty()) return;
  perProcess<TraceFile>().append(concat(
      R"({"ph":"X","cat":)", quoteJson(category_), R"(,"name":)", quoteJson(name_), R"(,"pid":)",
      getpid(), R"(,"tid":)", gettid(), R"(,"ts":)", microseconds(start_.time_since_epoch()),
      R"(,"dur":)", microseconds(duration), R"(,"args":{"device":)", quoteJson(device_),
      bytes_ != 0 ? concat(R"(,"bytes":)", bytes_) : "", "}}"));
}

} // namespace kiln::detail
