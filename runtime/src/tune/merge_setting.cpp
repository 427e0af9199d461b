#include "tune/merge_setting.hpp"

#include "support/log.hpp"

#include <kiln/detail/override_merge.hpp>
#include <kiln/error.hpp>

#include <atomic>

namespace kiln::detail {

namespace {

constexpr const char* expected = "auto, off, eager, or a shape such as 4x2";

std::optional<MergeSetting> parse(std::string_view given) {
  const std::string text = lowerCase(given);
  if (text.empty() || text == "auto" || text == "off" || text == "eager")
    return MergeSetting{.isOff = text == "off", .isEager = text == "eager"};
  const std::optional<BlockShape> shape = BlockShape::parse(text);
  return shape ? std::optional(MergeSetting{.shape = shape}) : std::nullopt;
}

MergeSetting fromEnvironment() {
  const std::optional<MergeSetting> parsed = parse(settings().merge);
  if (!parsed) logWarning("ignoring KILN_MERGE=", settings().merge, ": expected ", expected);
  return parsed.value_or(MergeSetting());
}

/// Every launch reads the latest without a lock, so none is ever freed.
struct Override {
  MergeSetting setting;
  const Override* earlier;
};
constinit std::atomic<const Override*> latest{nullptr};

} // namespace

const MergeSetting& mergeSetting() {
  static const MergeSetting initial = fromEnvironment();
  const Override* const current = latest.load();
  return current != nullptr ? current->setting : initial;
}

void overrideMerge(std::string_view text) {
  const std::optional<MergeSetting> parsed = parse(text);
  if (!parsed) throw Error(concat("cannot merge as '", text, "': expected ", expected));
  latest = new Override{*parsed, latest.load()};
}

} // namespace kiln::detail
