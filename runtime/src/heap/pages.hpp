// The system calls behind the managed heap. All intervals are of whole pages.
#pragma once

#include "support/heap_interface.hpp"

#include <functional>
#include <string>

namespace kiln::detail {

enum class Protection : std::uint8_t { Absent, ReadOnly, Writable };

void protect(Interval pages, Protection protection) noexcept;
/// They read as zeros afterwards, and take no memory.
void clearPages(Interval pages) noexcept;
/// Before a block's first protection.
void preparePages(Interval pages) noexcept;

/// Has `fill` write to absent pages at another address, and then makes them read-only. So no other
/// thread can see one half filled.
void fillAbsent(Interval pages, const std::function<void(std::byte*)>& fill);

/// For when the program's memory cannot be given back to it. There is no call to throw from.
[[noreturn]] void endProcess(const std::string& cause) noexcept;

} // namespace kiln::detail
