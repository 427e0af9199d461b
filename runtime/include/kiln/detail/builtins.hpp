// The operations that only a device has. `KILN_TRANSLATING` is defined while the translator reads a
// unit and never for the host compiler; public headers then call these in place of host code.
#pragma once

#ifdef KILN_TRANSLATING

extern "C" {
// `smallest` and `largest` are constants: the values that the caller's type can hold. The first two
// are not `const`, as `kiln_builtin_become_item` changes them.
[[gnu::pure]] long kiln_builtin_global_id(int dim, long smallest, long largest) noexcept;
[[gnu::pure]] long kiln_builtin_global_size(int dim, long smallest, long largest) noexcept;
[[gnu::const]] long kiln_builtin_local_id(int dim, long smallest, long largest) noexcept;
[[gnu::const]] long kiln_builtin_local_size(int dim, long smallest, long largest) noexcept;
[[gnu::const]] long kiln_builtin_group_id(int dim, long smallest, long largest) noexcept;
[[gnu::const]] long kiln_builtin_num_groups(int dim, long smallest, long largest) noexcept;
[[gnu::const]] int kiln_builtin_pass() noexcept;
/// `fences` is a constant: 1 for local memory, 2 for global, 3 for both.
void kiln_builtin_barrier(int fences) noexcept;
/// Local memory with room for a constant number of bytes for each of the group's items.
[[gnu::const]] void* kiln_builtin_group_scratch(unsigned long bytesPerItem) noexcept;
/// How many neighbouring items in a group can exchange words with the next function: 0, or a power
/// of two up to 32.
[[gnu::const]] unsigned kiln_builtin_shuffle_width() noexcept;
/// The `value` of item `lane` in a run of 32, which must be such a neighbour. Every item whose bit
/// is in `lanes` must call it.
unsigned kiln_builtin_shuffle(unsigned value, unsigned lane, unsigned lanes) noexcept;
/// From here on, the global ids and sizes are these. It lets one work-item stand in for many.
void kiln_builtin_become_item(long x, long y, long z, long width, long height, long depth) noexcept;
/// Gives `id`, which lies in this range. The bounds analysis relies on that, and fusion on one call
/// for each item and dimension, so it is not `const`.
long kiln_builtin_within(long id, long first, long size, int dim) noexcept;
/// Keeps this kernel's items from being merged, and makes any use of groups in it a build error.
void kiln_builtin_work_alone() noexcept;
/// Under `KILN_CHECK=1`, the item fails unless `holds`. The label is the translator's own marker.
void kiln_builtin_check_index(bool holds, long index, long size) noexcept __asm__("kiln.check");
/// Spares the build this kernel's SIMD code.
void kiln_builtin_skip_lanes() noexcept;
[[gnu::const]] float kiln_builtin_rsqrtf(float value) noexcept;
[[gnu::const]] double kiln_builtin_rsqrt(double value) noexcept;
}

#define KILN_HOST_ONLY __attribute__((annotate("kiln_host_only")))

#else

/// Marks a kernel that is never translated: it runs on the thread pool, and may do anything.
#define KILN_HOST_ONLY

#endif
