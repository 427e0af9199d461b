#include <kiln/range.hpp>

#include "support/text.hpp"

#include <kiln/detail/algorithm_plan.hpp>
#include <kiln/error.hpp>

#include <algorithm>

namespace kiln {

using detail::concat;

namespace {

/// Keeps a group's item count within 64 bits, and far above what any device allows.
constexpr std::int64_t largestGroup = std::int64_t{1} << 40;

void checkGroupSide(std::int64_t side, int dim) {
  if (side > 0) return;
  throw RangeError(concat("the group size must be positive, but is ", side, " in dimension ", dim));
}

/// A negative size is left for the constructor to refuse.
std::int64_t roundUpToGroups(std::int64_t size, std::int64_t side, int dim) {
  checkGroupSide(side, dim);
  std::int64_t rounded = size;
  if (size > 0 && __builtin_add_overflow(size, (side - size % side) % side, &rounded)) {
    throw RangeError(concat("the size ", size, " is too large to round up to groups of ", side));
  }
  return rounded;
}

} // namespace

void detail::throwIntegerTooLarge(std::uint64_t value) {
  throw RangeError(concat("the size or offset ", value,
                          " is too large; was it the negative number ",
                          static_cast<std::int64_t>(value), "?"));
}

Range::Range(int dims, const Triple& size) : dims_(dims), size_(size) {
  std::int64_t items = 1;
  for (int dim = 0; dim < dims; ++dim) {
    if (size[dim] < 0) {
      throw RangeError(
          concat("the size cannot be negative, but is ", size[dim], " in dimension ", dim));
    }
    if (__builtin_mul_overflow(items, size[dim], &items)) {
      throw RangeError(concat("a range of ", detail::formatTuple(std::span(size).first(dims)),
                              " has more than 2^63 items"));
    }
  }
}

Range::Range(int dims, const Triple& size, const Triple& local) : Range(dims, size) {
  local_ = local;
  std::int64_t items = 1;
  for (int dim = 0; dim < dims; ++dim) {
    checkGroupSide(local[dim], dim);
    if (size[dim] % local[dim] != 0) {
      throw RangeError(concat("the group size ", local[dim], " does not divide the size ",
                              size[dim], " in dimension ", dim,
                              "; Range::cover rounds the size up"));
    }
    if (__builtin_mul_overflow(items, local[dim], &items) || items > largestGroup) {
      throw RangeError(concat("a group of ", detail::formatTuple(std::span(local).first(dims)),
                              " is too large for any device"));
    }
  }
}

Range Range::create(Integer size) { return {1, {size.value, 1, 1}}; }

Range Range::create2D(Integer width, Integer height) { return {2, {width.value, height.value, 1}}; }

Range Range::create3D(Integer width, Integer height, Integer depth) {
  return {3, {width.value, height.value, depth.value}};
}

Range Range::create(Integer size, Integer localSize) {
  return {1, {size.value, 1, 1}, {localSize.value, 1, 1}};
}

Range Range::create2D(Integer width, Integer height, Integer localWidth, Integer localHeight) {
  return {2, {width.value, height.value, 1}, {localWidth.value, localHeight.value, 1}};
}

Range Range::create3D(Integer width, Integer height, Integer depth, Integer localWidth,
                      Integer localHeight, Integer localDepth) {
  return {3,
          {width.value, height.value, depth.value},
          {localWidth.value, localHeight.value, localDepth.value}};
}

Range Range::cover(Integer size, Integer localSize) {
  return create(roundUpToGroups(size.value, localSize.value, 0), localSize);
}

Range Range::cover2D(Integer width, Integer height, Integer localWidth, Integer localHeight) {
  return create2D(roundUpToGroups(width.value, localWidth.value, 0),
                  roundUpToGroups(height.value, localHeight.value, 1), localWidth, localHeight);
}

Range Range::cover3D(Integer width, Integer height, Integer depth, Integer localWidth,
                     Integer localHeight, Integer localDepth) {
  return create3D(roundUpToGroups(width.value, localWidth.value, 0),
                  roundUpToGroups(height.value, localHeight.value, 1),
                  roundUpToGroups(depth.value, localDepth.value, 2), localWidth, localHeight,
                  localDepth);
}

Range Range::withOffset(Integer x, Integer y, Integer z) const {
  Range moved = *this;
  moved.offset_ = {x.value, y.value, z.value};
  for (int dim = 0; dim < 3; ++dim) {
    const std::int64_t offset = moved.offset_[dim];
    if (dim >= dims_ && offset != 0) {
      throw RangeError(
          concat("a ", dims_, "D range cannot have the offset ", offset, " in dimension ", dim));
    }
    if (size_[dim] > 0 && offset > INT64_MAX - (size_[dim] - 1)) {
      throw RangeError(concat("ids from ", offset, " in dimension ", dim, " do not fit 64 bits"));
    }
  }
  return moved;
}

Range Range::getPart(Integer index, Integer count) const {
  if (index.value < 0 || index.value >= count.value) {
    throw RangeError(concat("there is no part ", index.value, " among ", count.value));
  }
  const auto dim = std::size_t(dims_ - 1);
  const std::int64_t step = std::max<std::int64_t>(local_[dim], 1);
  const detail::Partition steps(size_[dim] / step, count.value);
  Range part = *this;
  part.size_[dim] = steps.sizeOf(index.value) * step;
  if (part.size_[dim] != 0) part.offset_[dim] += steps.startOf(index.value) * step;
  return part;
}

void Range::throwBadDimension(int dim) {
  throw RangeError(concat("the dimension must be 0, 1 or 2, not ", dim));
}

} // namespace kiln
