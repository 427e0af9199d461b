#pragma once

#include "support/log.hpp"
#include "support/statistics.hpp"

#include <kiln/profile.hpp>

#include <chrono>

namespace kiln::detail {

/// For the transfers of a call that is not a launch, and so has no profile that users can see.
inline void logTransfers(const char* call, const Profile& profile, std::string_view array = {}) {
  if (profile.bytesToDevice == 0 && profile.bytesFromDevice == 0) return;
  countFetch(call, array, profile.bytesFromDevice);
  logDebug(
      call, " moved ", profile.bytesToDevice, " bytes up, ", profile.bytesFromDevice, " down in ",
      std::chrono::duration_cast<std::chrono::microseconds>(profile.transferTime).count(), " us");
}

} // namespace kiln::detail
