// The runtime reads its environment and finds its devices once, so each of these tests needs a
// process of its own. The test program itself must never use Kiln.
#pragma once

#include <functional>
#include <map>
#include <string>

namespace kiln::test {

using Environment = std::map<std::string, std::string>;

/// Runs `body` in a child process, and fails the test unless all its expectations hold. Returns
/// what it wrote to stderr. Kiln's variables, but for the cache's place, are only those given.
std::string inFreshProcess(const Environment& environment, const std::function<void()>& body);

} // namespace kiln::test
