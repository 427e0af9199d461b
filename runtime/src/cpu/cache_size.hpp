#pragma once

#include <cstddef>

namespace kiln::detail {

/// The bytes of level-3 cache that this many threads can use between them, or 0 if it is unknown.
std::size_t sharedCacheBytes(int threads);

} // namespace kiln::detail
