// The suite's environment variables. A value that cannot be read throws `std::runtime_error`.
#pragma once

namespace kiln::bench {

/// KILN_SUITE_TINY is set: the sizes only show that the suite works.
bool isTiny();

/// KILN_SUITE_PEERS is `on` or unset. With `off`, only Kiln is measured.
bool arePeersWanted();

/// KILN_SUITE_TUNING_SECONDS, or 20: how long a case may wait for Kiln to finish tuning.
double tuningLimit();

} // namespace kiln::bench
