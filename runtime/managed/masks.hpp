#pragma once

#include <csignal>
#include <cstdint>

namespace kiln::detail {

constexpr std::uint64_t bitOf(int number) noexcept { return std::uint64_t{1} << (number - 1); }
/// These come from the thread's own instructions, and cannot wait.
inline constexpr std::uint64_t synchronousSignals = bitOf(SIGSEGV) | bitOf(SIGBUS) | bitOf(SIGFPE) |
                                                    bitOf(SIGILL) | bitOf(SIGTRAP) | bitOf(SIGSYS) |
                                                    bitOf(SIGABRT);

/// Changes the thread's real mask, and gives the signals that were blocked before.
std::uint64_t changeMask(int how, std::uint64_t signals) noexcept;

} // namespace kiln::detail
