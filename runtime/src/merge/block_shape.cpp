#include "merge/block_shape.hpp"

#include "support/text.hpp"

#include <charconv>

namespace kiln::detail {

namespace {

constexpr int longestSide = 32;
constexpr int mostItems = 256;

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool takeCount(std::string_view& text, int& count) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  text.remove_prefix(std::size_t(end - text.data()));
  return error == std::errc{} && count >= 1 && count <= longestSide;
}

} // namespace

std::int64_t BlockShape::offsetOf(std::size_t dim, int index) const {
  return index % run[dim] + std::int64_t{index / run[dim]} * stripThreads * run[dim];
}

std::int64_t BlockShape::tile(std::size_t dim) const {
  return dim == 0 && strips > 1 ? run[0] * strips * stripThreads : run[dim];
}

std::int64_t BlockShape::threadsFor(std::size_t dim, std::int64_t size) const {
  return (size + tile(dim) - 1) / tile(dim) * (tile(dim) / extents()[dim]);
}

std::string BlockShape::text() const {
  if (isPlain) return "unmerged";
  return concat(run[0], "x", run[1], "x", run[2], strips > 1 ? concat(",strips=", strips) : "",
                unroll > 1 ? concat(",unroll=", unroll) : "", isRoomy ? ",roomy" : "",
                isBold ? ",bold" : "", accumulates ? ",accumulate" : "");
}

std::optional<BlockShape> BlockShape::parse(std::string_view text) {
  BlockShape shape;
  shape.isPlain = text == "unmerged";
  if (shape.isPlain) return shape;
  bool isValid = takeCount(text, shape.run[0]);
  for (std::size_t dim = 1; dim < 3 && take(text, "x"); ++dim)
    isValid &= takeCount(text, shape.run[dim]);
  while (isValid && !text.empty()) {
    if (take(text, ",strips=")) {
      isValid = takeCount(text, shape.strips);
    } else if (take(text, ",unroll=")) {
      isValid = takeCount(text, shape.unroll);
    } else if (take(text, ",roomy")) {
      shape.isRoomy = true;
    } else if (take(text, ",bold")) {
      shape.isBold = true;
    } else {
      isValid = shape.accumulates = take(text, ",accumulate");
    }
  }
  return isValid && shape.items() <= mostItems ? std::optional(shape) : std::nullopt;
}

} // namespace kiln::detail
