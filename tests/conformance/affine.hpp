#pragma once

#include <cstdint>

/// The function `x * scale + shift`. Composing these is associative and not commutative, so a
/// result shows whether each was used once and in order.
struct Affine {
  std::uint32_t scale, shift;

  /// Leaves no default constructor.
  constexpr Affine(std::uint32_t scale, std::uint32_t shift) : scale(scale), shift(shift) {}
  static constexpr Affine numbered(int i) {
    const auto bits = static_cast<std::uint32_t>(i);
    return {bits * 2 + 3, bits * bits + 1};
  }

  bool operator==(const Affine&) const = default;
};

struct Compose {
  constexpr Affine operator()(const Affine& first, const Affine& then) const {
    return {first.scale * then.scale, first.shift * then.scale + then.shift};
  }
};
