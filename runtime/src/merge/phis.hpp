// A loop's phis are added before their next values exist, and are given those at its end.
#pragma once

#include "ir/builder.hpp"

namespace kiln::detail::ir {

inline Refs addPhis(Builder& builder, const Refs& firsts) {
  Refs phis;
  for (const Ref first : firsts)
    phis.push_back(builder.add(Op::Phi, builder[first].type, {first, first}));
  return phis;
}

inline void closePhis(Builder& builder, const Refs& phis, const Refs& nexts) {
  for (std::size_t index = 0; index < phis.size(); ++index)
    builder[phis[index]].operands[1] = nexts[index];
}

} // namespace kiln::detail::ir
