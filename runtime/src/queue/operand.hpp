#pragma once

#include "memory/buffer_storage.hpp"
#include "plan/layout.hpp"

#include <vector>

namespace kiln::detail {

/// What one of a kernel's parameters is given, in a form that outlives the call of `execute`.
struct Operand {
  enum class Kind : std::uint8_t {
    Scalar,
    Offset, ///< The first id in dimension `dim`, to which a slice adds its own start.
    Pass,
    LocalSize,
    Array,
  };

  Kind kind = Kind::Scalar;
  std::uint8_t dim = 0;
  /// In bytes: a scalar's, or an array's.
  std::size_t size = 0;
  /// A scalar, extended with its sign; a size; or a number that tells an array from every other.
  std::int64_t word = 0;

  /// The rest is for arrays. `buffer` is null for a copy of host memory.
  BufferStorage* buffer = nullptr;
  cl_mem memory = nullptr;
  /// What the tuner is told of it.
  std::int64_t observation = 0;
};

/// An array's `word`, `memory` and `observation` are left to the caller, and so is the size of
/// `ArgumentKind::GroupScratch`.
QuickVector<Operand> operandsOf(const Layout& layout);

void setPass(std::span<Operand> operands, int pass);

} // namespace kiln::detail
