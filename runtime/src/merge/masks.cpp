#include "merge/masks.hpp"

#include "support/text.hpp"

#include <algorithm>

namespace kiln::detail {

namespace {

constexpr const char* notText = "!$0";
constexpr const char* andText = "$0 && $1";

bool areOpposite(const Listing& listing, Ref first, Ref second) {
  const auto negates = [&](Ref left, Ref right) {
    return listing[left].text == notText && listing[left].operands[0] == right;
  };
  return negates(first, second) || negates(second, first);
}

Ref joined(Listing& listing, Refs values, const char* operation, bool mayShare) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  if (values.size() == 1) return values[0];
  std::string text = "$0";
  for (std::size_t index = 1; index < values.size(); ++index) text += concat(operation, "$", index);
  const auto cost = double(values.size()) / 2;
  CodeLine line{CodeLine::Kind::Value, Scalar::Bool, text, std::move(values), 1, cost};
  return mayShare ? listing.share(std::move(line)) : listing.append(std::move(line));
}

} // namespace

Ref negation(Listing& listing, Ref value) {
  if (value == never || value == always) return value == never ? always : never;
  if (listing[value].text == notText) return listing[value].operands[0];
  return listing.share({CodeLine::Kind::Value, Scalar::Bool, notText, {value}, 1, 0});
}

Ref both(Listing& listing, Ref first, Ref second) {
  if (first == never || second == never || areOpposite(listing, first, second)) return never;
  if (second == always || first == second) return first;
  return listing.isTrue(first) ? second : listing.value(Scalar::Bool, andText, {first, second});
}

Ref either(Listing& listing, Ref first, Ref second) {
  if (first == always || second == always || areOpposite(listing, first, second)) return always;
  if (second == never || first == second) return first;
  if (first == never) return second;
  // The two arms of a branch meet again.
  const CodeLine& left = listing[first];
  const CodeLine& right = listing[second];
  if (left.text == andText && right.text == andText && left.operands[0] == right.operands[0] &&
      areOpposite(listing, left.operands[1], right.operands[1]))
    return left.operands[0];
  return listing.value(Scalar::Bool, "$0 || $1", {first, second});
}

Ref anyOf(Listing& listing, Refs values) {
  if (std::ranges::any_of(values, [&](Ref value) { return listing.isTrue(value); })) return always;
  std::erase(values, never);
  const Ref any = values.empty() ? never : joined(listing, std::move(values), " || ", true);
  return listing.isTrue(any) ? always : any;
}

Ref allOf(Listing& listing, Refs values) {
  if (std::ranges::count(values, never) != 0) return never;
  std::erase_if(values, [&](Ref value) { return listing.isTrue(value); });
  // A store that has waited may be written among lines from a branch that its item did not take.
  return values.empty() ? always : joined(listing, std::move(values), " && ", false);
}

} // namespace kiln::detail
