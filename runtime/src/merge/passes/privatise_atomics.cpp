#include "merge/passes/privatise_atomics.hpp"

#include "ir/analysis/accumulation.hpp"
#include "merge/passes/map_threads.hpp"

#include <map>

namespace kiln::detail::ir {

namespace {

constexpr std::int64_t mostCopiedBytes = std::int64_t{32} << 10;

class Privatiser {
public:
  explicit Privatiser(const Kernel& source) : source_(source), out_(source) {
    const std::vector<std::optional<Accumulation>> accumulations = findAccumulations(source);
    std::vector<Array>& arrays = out_.kernel().arrays;
    for (const std::int32_t array : findPrivatisable(source)) {
      const Array& original = source.arrays[std::size_t(array)];
      if (const std::optional<Accumulation>& accumulation = accumulations[std::size_t(array)])
        copies_[array] = {std::int32_t(arrays.size()), original.size, *accumulation};
      arrays.push_back({.name = "0_" + original.name,
                        .space = Space::Local,
                        .isWritten = true,
                        .size = original.size});
    }
  }

  Kernel run() && {
    if (copies_.empty()) return source_;
    overElements([&](std::int32_t, const Copy& copy, Ref place, Ref identity) {
      out_.add({.op = Op::Store,
                .type = copy.accumulation.type,
                .operands = {place, identity},
                .array = copy.array});
    });
    out_.add({Op::Barrier, Type::Void, {}, localMemory});
    for (Ref ref = 0; ref < source_.size(); ++ref) {
      out_.copy(ref);
      if (const auto copy = copies_.find(source_[ref].array); copy != copies_.end())
        out_[out_.replacementOf(ref)].array = copy->second.array;
    }
    out_.add({Op::Barrier, Type::Void, {}, localMemory});
    overElements([&](std::int32_t original, const Copy& copy, Ref place, Ref identity) {
      const Type type = copy.accumulation.type;
      const Ref value =
          out_.add({.op = Op::Load, .type = type, .operands = {place}, .array = copy.array});
      // An element that is still the identity may lie past the array's end.
      const Ref isChanged = out_.negation(out_.add(Op::Equal, Type::Bool, {value, identity}));
      out_.add({.op = copy.accumulation.update,
                .type = type,
                .operands = {place, value},
                .mask = isChanged,
                .array = original});
    });
    return std::move(out_).finish();
  }

private:
  struct Copy {
    std::int32_t array;
    std::int64_t size;
    Accumulation accumulation;
  };

  /// The group's threads share out the elements of each copy.
  template <class Body>
  void overElements(const Body& body) {
    Ref member = out_.constant(Type::I32, 0);
    Ref members = out_.constant(Type::I32, 1);
    for (std::int64_t dim = 3; dim-- > 0;) {
      const Ref side = out_.add({Op::LocalSize, Type::I32, {}, dim});
      member = out_.add(Op::MultiplyAdd, Type::I32,
                        {member, side, out_.add({Op::LocalId, Type::I32, {}, dim})});
      members = out_.add(Op::Multiply, Type::I32, {members, side});
    }
    for (const auto& entry : copies_) {
      const Copy& copy = entry.second;
      const Type type = copy.accumulation.type;
      addStridedLoop(
          out_, member, out_.constant(Type::I32, copy.size / sizeOf(type)), members,
          [&](Ref index) {
            const Ref place =
                out_.add(Op::Multiply, Type::I64,
                         {out_.resize(index, Type::I64), out_.constant(Type::I64, sizeOf(type))});
            body(entry.first, copy, place, out_.constant(type, copy.accumulation.identity));
          });
    }
  }

  const Kernel& source_;
  Rewriter out_;
  /// By the original array.
  std::map<std::int32_t, Copy> copies_;
};

} // namespace

std::vector<std::int32_t> findPrivatisable(const Kernel& kernel) {
  std::vector<std::int32_t> arrays;
  std::int64_t total = 0;
  for (std::int32_t index = 0;
       const std::optional<Accumulation>& accumulation : findAccumulations(kernel)) {
    const std::int64_t size = kernel.arrays[std::size_t(index)].size;
    if (accumulation && size != 0 && total + size < mostCopiedBytes) {
      arrays.push_back(index);
      total += size;
    }
    ++index;
  }
  return arrays;
}

void privatiseAtomics(Kernel& kernel) { kernel = Privatiser(kernel).run(); }

} // namespace kiln::detail::ir
