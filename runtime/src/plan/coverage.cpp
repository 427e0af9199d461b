#include "plan/coverage.hpp"

#include <optional>

namespace kiln::detail {

namespace {

/// Wide enough for any product of two 64-bit values.
using Wide = __int128_t;

std::optional<Wide> pitchOf(const Coverage::Pitch& pitch, const Layout& layout) {
  if (pitch.argument < 0) return pitch.factor;
  const auto index = static_cast<std::size_t>(pitch.argument);
  const Argument& argument = layout.variant->arguments[index];
  if (argument.kind == ArgumentKind::Pass) return std::nullopt;
  return Wide{pitch.factor} * layout.scalarAt(index);
}

} // namespace

bool coversAll(const Coverage& coverage, const Range& range, std::uint64_t count,
               const Layout& layout) {
  if (!coverage.known || range.getOffset(0) != 0) return false;
  // The elements stored so far are those from 0 up to this.
  Wide covered = range.getGlobalSize(0);
  for (int dim = 1; dim < 3; ++dim) {
    if (range.getOffset(dim) != 0) return false;
    if (range.getGlobalSize(dim) == 1) continue;
    const std::optional<Wide> pitch = pitchOf(coverage.pitch[dim - 1], layout);
    if (!pitch || *pitch < 0 || *pitch > covered) return false;
    covered += *pitch * (range.getGlobalSize(dim) - 1);
  }
  return covered >= count;
}

} // namespace kiln::detail
