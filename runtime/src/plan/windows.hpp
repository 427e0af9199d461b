// A region's *window* is the part of it that one launch may access. It gives a raw array its
// extent, and says how much of a container has to move.
#pragma once

#include "plan/patterns.hpp"

#include <kiln/detail/descriptor.hpp>
#include <kiln/range.hpp>

#include <memory>

namespace kiln::detail {

class Footprint;

/// Counted from a raw array's pointer, or from a container's start.
struct Window {
  Stretch used;
  Stretch written;
  /// Each of its pages has an access that surely happens, so there is memory there.
  Stretch sure;
  bool isRead = false;
  /// Just the bytes that the launch writes, if they are known.
  std::optional<std::vector<Stretch>> exactWrites;
  /// Only with `WindowDetail::Reaches`. Each lies `shift` bytes further on than it says.
  std::shared_ptr<const std::vector<ir::Reach>> reaches;
  std::int64_t shift = 0;
};

enum class WindowDetail : std::uint8_t {
  Extents,
  Writes, ///< With exact writes, which take time for each row.
  /// For telling arrays apart: with the reaches, and for `Buffer`s and objects too. They rest on no
  /// value that the kernel loads, and count from the start of a region's extent as it is.
  Reaches,
};

struct Windows {
  /// A place whose value the windows rest on.
  struct Input {
    std::uint32_t region;
    std::int64_t offset;
    ir::Type type;
    std::optional<std::int64_t> value;
    bool isSurelyThere;
  };

  /// By region. There is none where nothing is known.
  std::vector<std::optional<Window>> byRegion;
  /// The arguments that they rest on, as places; and the values that the kernel loads.
  std::vector<Input> arguments;
  std::vector<Input> loads;
  WindowDetail detail;
  /// Whose accesses the reaches are.
  const ir::Kernel* kernel;
};

/// The kernel must have its IR. But for `Reaches`, the footprint's raw arrays must still start at
/// their pointers. A launch like one of the kernel's last few gets the same answer, and costs
/// little.
std::shared_ptr<const Windows> findWindows(const Footprint& footprint, const Range& range,
                                           int passes, WindowDetail detail = WindowDetail::Writes);

/// Whether the values that they rest on are still the same.
bool areCurrent(const Windows& windows, const Footprint& footprint);

} // namespace kiln::detail
