#pragma once

#include <kiln/detail/export.hpp>
#include <kiln/detail/integer.hpp>

#include <array>
#include <cstdint>

namespace kiln {

/// The work-items of a launch: one to three dimensions, an offset, and perhaps a group size.
/// A negative size, or a group that does not divide the size, throws `RangeError`.
class KILN_API Range {
  using Integer = detail::Integer;

public:
  template <detail::IntegerLike T>
  Range(T size) : Range(create(size)) {}

  /// Kiln picks the group size, and exactly these items run.
  static Range create(Integer size);
  static Range create2D(Integer width, Integer height);
  static Range create3D(Integer width, Integer height, Integer depth);

  /// The group size is given, and must divide the size.
  static Range create(Integer size, Integer localSize);
  static Range create2D(Integer width, Integer height, Integer localWidth, Integer localHeight);
  static Range create3D(Integer width, Integer height, Integer depth, Integer localWidth,
                        Integer localHeight, Integer localDepth);

  /// The size is rounded up to whole groups; the kernel guards the edge.
  static Range cover(Integer size, Integer localSize);
  static Range cover2D(Integer width, Integer height, Integer localWidth, Integer localHeight);
  static Range cover3D(Integer width, Integer height, Integer depth, Integer localWidth,
                       Integer localHeight, Integer localDepth);

  /// A copy whose global ids start here. Group ids still start at 0.
  [[nodiscard]] Range withOffset(Integer x, Integer y = 0, Integer z = 0) const;

  /// One of `count` nearly equal parts, for another device or process. It is cut along the last
  /// dimension, between groups, and its items keep their global ids. It may be empty.
  [[nodiscard]] Range getPart(Integer index, Integer count) const;

  [[nodiscard]] int getDims() const noexcept { return dims_; }
  [[nodiscard]] std::int64_t getGlobalSize(int dim = 0) const { return size_[checked(dim)]; }
  /// 0 when left to Kiln.
  [[nodiscard]] std::int64_t getLocalSize(int dim = 0) const { return local_[checked(dim)]; }
  [[nodiscard]] std::int64_t getOffset(int dim = 0) const { return offset_[checked(dim)]; }
  [[nodiscard]] std::int64_t getItemCount() const noexcept {
    return size_[2] == 0 ? 0 : size_[0] * size_[1] * size_[2];
  }

  friend bool operator==(const Range&, const Range&) = default;

private:
  using Triple = std::array<std::int64_t, 3>;

  Range(int dims, const Triple& size);
  Range(int dims, const Triple& size, const Triple& local);

  [[noreturn]] static void throwBadDimension(int dim);
  static std::size_t checked(int dim) {
    if (dim < 0 || dim > 2) throwBadDimension(dim);
    return static_cast<std::size_t>(dim);
  }

  int dims_;
  Triple size_;
  Triple local_{};
  Triple offset_{};
};

} // namespace kiln
