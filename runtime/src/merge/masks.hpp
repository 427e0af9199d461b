// Logic on a listing's booleans, folded where the answer is plain.
#pragma once

#include "merge/listing.hpp"

namespace kiln::detail {

inline constexpr Ref never = Listing::never;
inline constexpr Ref always = Listing::always;

Ref negation(Listing& listing, Ref value);
Ref both(Listing& listing, Ref first, Ref second);
Ref either(Listing& listing, Ref first, Ref second);
/// `Listing::always` if the answer is sure to be true at this place.
Ref anyOf(Listing& listing, Refs values);
Ref allOf(Listing& listing, Refs values);

} // namespace kiln::detail
