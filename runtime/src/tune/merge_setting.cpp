#include "tune/merge_setting.hpp"

#include "support/log.hpp"
#include "support/process.hpp"

#include <kiln/detail/override_merge.hpp>
#include <kiln/error.hpp>

#include <mutex>

namespace kiln::detail {

namespace {

constexpr const char* expected = "auto, off, or a shape such as 4x2";

std::optional<MergeSetting> parse(std::string_view given) {
  const std::string text = lowerCase(given);
  if (text.empty() || text == "auto" || text == "off") return MergeSetting{text == "off", {}};
  const std::optional<BlockShape> shape = BlockShape::parse(text);
  return shape ? std::optional(MergeSetting{false, shape}) : std::nullopt;
}

struct Current {
  Current() {
    const std::optional<MergeSetting> parsed = parse(settings().merge);
    if (!parsed) logWarning("ignoring KILN_MERGE=", settings().merge, ": expected ", expected);
    setting = parsed.value_or(MergeSetting());
  }

  std::mutex mutex;
  MergeSetting setting;
};

} // namespace

MergeSetting mergeSetting() {
  auto& current = perProcess<Current>();
  const std::lock_guard lock(current.mutex);
  return current.setting;
}

void overrideMerge(std::string_view text) {
  const std::optional<MergeSetting> parsed = parse(text);
  if (!parsed) throw Error(concat("cannot merge as '", text, "': expected ", expected));
  auto& current = perProcess<Current>();
  const std::lock_guard lock(current.mutex);
  current.setting = *parsed;
}

} // namespace kiln::detail
