// The operations that only a device has. `KILN_TRANSLATING` is defined while the translator reads a
// unit and never for the host compiler; public headers then call these in place of host code.
#pragma once

#ifdef KILN_TRANSLATING

extern "C" {
// `smallest` and `largest` are constants: the values that the caller's type can hold.
[[gnu::const]] long kiln_builtin_global_id(int dim, long smallest, long largest) noexcept;
[[gnu::const]] long kiln_builtin_global_size(int dim, long smallest, long largest) noexcept;
[[gnu::const]] long kiln_builtin_local_id(int dim, long smallest, long largest) noexcept;
[[gnu::const]] long kiln_builtin_local_size(int dim, long smallest, long largest) noexcept;
[[gnu::const]] long kiln_builtin_group_id(int dim, long smallest, long largest) noexcept;
[[gnu::const]] long kiln_builtin_num_groups(int dim, long smallest, long largest) noexcept;
[[gnu::const]] int kiln_builtin_pass() noexcept;
/// `fences` is a constant: 1 for local memory, 2 for global, 3 for both.
void kiln_builtin_barrier(int fences) noexcept;
[[gnu::const]] float kiln_builtin_rsqrtf(float value) noexcept;
[[gnu::const]] double kiln_builtin_rsqrt(double value) noexcept;
}

#define KILN_HOST_ONLY __attribute__((annotate("kiln_host_only")))

#else

/// Marks a kernel that is never translated: it runs on the thread pool, and may do anything.
#define KILN_HOST_ONLY

#endif
