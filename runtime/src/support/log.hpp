// Messages on stderr, as `KILN_LOG` allows.
#pragma once

#include "support/settings.hpp"
#include "support/text.hpp"

#include <cstdio>

namespace kiln::detail {

inline bool isDebugLogged() { return settings().logLevel == LogLevel::Debug; }

template <class... Parts>
void logDebug(const Parts&... parts) {
  if (isDebugLogged()) std::fprintf(stderr, "kiln: %s\n", concat(parts...).c_str());
}

template <class... Parts>
void logWarning(const Parts&... parts) {
  if (settings().logLevel == LogLevel::Off) return;
  std::fprintf(stderr, "kiln: warning: %s\n", concat(parts...).c_str());
}

} // namespace kiln::detail
