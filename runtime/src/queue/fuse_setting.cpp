#include "queue/fuse_setting.hpp"

#include "support/log.hpp"

#include <kiln/detail/override_fuse.hpp>
#include <kiln/error.hpp>

#include <atomic>
#include <optional>

namespace kiln::detail {

namespace {

constexpr const char* expectedFuse = "auto, off or always";

constinit std::atomic<std::size_t> fusedLaunches{0};

std::optional<FuseSetting> parseFuse(std::string_view given) {
  const std::string text = lowerCase(given);
  if (text.empty() || text == "auto") return FuseSetting::Auto;
  if (text == "off") return FuseSetting::Off;
  return text == "always" ? std::optional(FuseSetting::Always) : std::nullopt;
}

std::atomic<FuseSetting>& currentFuseSetting() {
  static std::atomic<FuseSetting> setting = [] {
    const std::optional<FuseSetting> parsed = parseFuse(settings().fuse);
    if (!parsed) logWarning("ignoring KILN_FUSE=", settings().fuse, ": expected ", expectedFuse);
    return parsed.value_or(FuseSetting::Auto);
  }();
  return setting;
}

} // namespace

FuseSetting fuseSetting() { return currentFuseSetting().load(std::memory_order_relaxed); }

void overrideFuse(std::string_view text) {
  const std::optional<FuseSetting> parsed = parseFuse(text);
  if (!parsed) throw Error(concat("cannot fuse as '", text, "': expected ", expectedFuse));
  currentFuseSetting() = *parsed;
}

void countFusedLaunches(std::size_t count) noexcept { fusedLaunches += count; }

std::size_t fusedLaunchCount() noexcept { return fusedLaunches; }

} // namespace kiln::detail
