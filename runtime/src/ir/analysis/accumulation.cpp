#include "ir/analysis/accumulation.hpp"

#include "ir/analysis/dependence.hpp"

namespace kiln::detail::ir {

namespace {

std::optional<Accumulation> asAccumulation(const Instruction& access) {
  const auto from = [&](std::int64_t identity) {
    return Accumulation{access.op, access.type, identity};
  };
  switch (access.op) {
  case Op::AtomicAdd:
  case Op::AtomicOr:
  case Op::AtomicXor:
  case Op::AtomicUnsignedMax: return from(0);
  case Op::AtomicAnd:
  case Op::AtomicUnsignedMin: return from(-1);
  case Op::AtomicSignedMax: return from(Range::of(access.type).least);
  case Op::AtomicSignedMin: return from(Range::of(access.type).most);
  default: return std::nullopt;
  }
}

} // namespace

std::vector<std::optional<Accumulation>> findAccumulations(const Kernel& kernel) {
  const std::vector<bool> isUsed = findUsed(kernel);
  std::vector<std::optional<Accumulation>> found(kernel.arrays.size());
  std::vector<bool> isSeen(kernel.arrays.size());
  for (Ref ref = 0; ref < kernel.size(); ++ref) {
    const Instruction& each = kernel[ref];
    if (!each.isAccess() || kernel.arrayOf(each).space != Space::Global) continue;
    const auto array = std::size_t(each.array);
    const std::optional<Accumulation> own =
        isUsed[std::size_t(ref)] ? std::nullopt : asAccumulation(each);
    found[array] = !isSeen[array] || found[array] == own ? own : std::nullopt;
    isSeen[array] = true;
  }
  return found;
}

} // namespace kiln::detail::ir
