#include "merge/block_shape.hpp"

#include "support/text.hpp"

#include <charconv>

namespace kiln::detail {

namespace {

constexpr int longestSide = 32;
constexpr int mostItems = 256;
constexpr int longestTileSide = 8192;
constexpr int mostItemsInGroup = 1 << 16;

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool takeCount(std::string_view& text, int& count, int most = longestSide) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  text.remove_prefix(std::size_t(end - text.data()));
  return error == std::errc{} && count >= 1 && count <= most;
}

bool takeSides(std::string_view& text, std::array<int, 3>& sides, int most) {
  sides = {1, 1, 1};
  bool isValid = takeCount(text, sides[0], most);
  for (std::size_t dim = 1; dim < 3 && take(text, "x"); ++dim)
    isValid &= takeCount(text, sides[dim], most);
  return isValid;
}

bool takeOption(std::string_view& text, BlockShape& shape) {
  if (take(text, ",strips=")) return takeCount(text, shape.strips);
  if (take(text, ",unroll=")) return takeCount(text, shape.unroll);
  if (take(text, ",group=")) return takeSides(text, shape.group, longestTileSide);
  if (take(text, ",stage=")) return takeCount(text, shape.depth, longestTileSide);
  if (take(text, ",crew=")) return takeCount(text, shape.crew);
  bool* const flag = take(text, ",roomy")        ? &shape.isRoomy
                     : take(text, ",bold")       ? &shape.isBold
                     : take(text, ",accumulate") ? &shape.accumulates
                     : take(text, ",across")     ? &shape.isAcross
                     : take(text, ",twice")      ? &shape.isDoubleBuffered
                                                 : nullptr;
  if (flag != nullptr) *flag = true;
  return flag != nullptr;
}

std::string sidesText(const std::array<int, 3>& sides) {
  return concat(sides[0], "x", sides[1], "x", sides[2]);
}

} // namespace

std::array<int, 3> BlockShape::runners() const {
  std::array<int, 3> sides = group;
  for (std::size_t dim = 0; dim < 3 && !isAcross; ++dim) sides[dim] /= extents()[dim];
  return sides;
}

std::array<int, 3> BlockShape::threads() const {
  std::array<int, 3> sides = runners();
  sides[group[2] > 1 ? 2 : group[1] > 1 ? 1 : 0] *= crew;
  return sides;
}

int BlockShape::threadCount() const { return threads()[0] * threads()[1] * threads()[2]; }

std::int64_t BlockShape::offsetOf(std::size_t dim, int index) const {
  const int strip = isWithinGroup() ? runners()[0] : stripThreads;
  return index % run[dim] + std::int64_t{index / run[dim]} * strip * run[dim];
}

std::int64_t BlockShape::tile(std::size_t dim) const {
  if (isWithinGroup()) return group[dim];
  return dim == 0 && strips > 1 ? run[0] * strips * stripThreads : run[dim];
}

std::int64_t BlockShape::threadsFor(std::size_t dim, std::int64_t size) const {
  const std::int64_t step = tile(dim) * (isAcross ? group[dim] : 1);
  return (size + step - 1) / step * (hasGroup() ? threads()[dim] : tile(dim) / extents()[dim]);
}

std::string BlockShape::text() const {
  if (isPlain) return "unmerged";
  return concat(sidesText(run), strips > 1 ? concat(",strips=", strips) : "",
                unroll > 1 ? concat(",unroll=", unroll) : "", isRoomy ? ",roomy" : "",
                isBold ? ",bold" : "", accumulates ? ",accumulate" : "",
                hasGroup() ? ",group=" + sidesText(group) : "", isAcross ? ",across" : "",
                isStaged() ? concat(",stage=", depth) : "", crew > 1 ? concat(",crew=", crew) : "",
                isDoubleBuffered ? ",twice" : "");
}

std::optional<BlockShape> BlockShape::parse(std::string_view text) {
  BlockShape shape;
  shape.isPlain = text == "unmerged";
  if (shape.isPlain) return shape;
  bool isValid = takeSides(text, shape.run, longestSide);
  while (isValid && !text.empty()) isValid = takeOption(text, shape);
  const std::int64_t members = std::int64_t{shape.group[0]} * shape.group[1] * shape.group[2];
  return isValid && shape.items() <= mostItems && members <= mostItemsInGroup ? std::optional(shape)
                                                                              : std::nullopt;
}

} // namespace kiln::detail
