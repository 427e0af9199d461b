// A GPU keeps threads busy that OpenMP knows nothing of: Kiln's sender and builders, and the
// driver's own, which on NVIDIA spins for 200 ms after each command. Two threads of a full team
// then share a core, where each spins through its time slice at every barrier, and a region that
// took microseconds takes 10 ms.
//
// libgomp sleeps at its barriers once it counts more threads than cores. So while a GPU
// is in use, a team of sleeping *guests* stands for those threads.
#pragma once

#include <chrono>

namespace kiln::detail {

/// They stay at most this long after the last call, or the end of the last background build.
inline constexpr std::chrono::milliseconds longestStayOfGuests{300};

/// It does nothing in a program that does not link libgomp, or whose team leaves enough cores.
void inviteOpenMpGuests() noexcept;

} // namespace kiln::detail
