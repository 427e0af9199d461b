#include "merge/passes/promote_places.hpp"

#include "ir/builder.hpp"

#include <algorithm>
#include <map>

namespace kiln::detail::ir {

namespace {

class Promoter {
public:
  explicit Promoter(const Kernel& source) : source_(source), out_(source) {}

  Kernel run() && {
    for (Ref ref = 0; ref < source_.size(); ++ref) {
      const Instruction& each = source_[ref];
      if (each.op == Op::Loop && each.parent == none && each.operand(1) != none) {
        copyLoop(ref);
        ref = each.end;
      } else {
        out_.copy(ref);
      }
    }
    return std::move(out_).finish();
  }

private:
  struct Place {
    /// The first access to it.
    Ref access;
    Ref offset = none;
    Ref phi = none;
    Ref value = none;
  };

  /// Whether the value is the same in every iteration, and can be worked out before the loop.
  [[nodiscard]] bool isInvariant(Ref value, Ref loop, int depth = 0) const {
    constexpr int deepest = 12;
    const Instruction& each = source_[value];
    if (value < loop || each.operation().family == Family::Leaf) return true;
    return depth < deepest && each.operation().effect == Effect::None &&
           std::ranges::all_of(
               each.operands, [&](Ref used) { return isInvariant(used, loop, depth + 1); });
  }

  Ref hoist(Ref value, Ref loop) {
    if (value < loop) return out_.replacementOf(value);
    Instruction copy = source_[value];
    copy.mapUses([&](Ref used) { return hoist(used, loop); });
    return out_.add(std::move(copy));
  }

  /// Whether every item in the loop makes the access, in each iteration that passes the exit test.
  [[nodiscard]] bool isInEachRepeat(const Instruction& access, Ref loop) const {
    const Instruction& mask = source_[source_[access.parent].operand(0)];
    return source_[access.parent].parent == loop && mask.op == Op::And &&
           mask.operands.size() == 2 && mask.operand(0) == loop &&
           source_[mask.operand(1)].op == Op::ExitTest;
  }

  /// By array, for those of which the loop touches nothing else.
  [[nodiscard]] std::map<std::int32_t, Place> findPlaces(Ref loop) const {
    std::map<std::int32_t, Refs> byArray;
    for (Ref ref = loop; ref < source_[loop].end; ++ref) {
      const Instruction& each = source_[ref];
      if (each.operation().effect == Effect::Synchronises) return {};
      if (each.isAccess() && source_.arrayOf(each).space == Space::Global)
        byArray[each.array].push_back(ref);
    }
    std::map<std::int32_t, Place> places;
    for (const auto& [array, accesses] : byArray) {
      const Instruction& first = source_[accesses.front()];
      const auto isAlike = [&](Ref ref) {
        const Instruction& each = source_[ref];
        return !each.isAtomic() && each.operand(0) == first.operand(0) &&
               each.number == first.number && each.type == first.type && isInEachRepeat(each, loop);
      };
      if (first.op == Op::Load && source_[accesses.back()].op == Op::Store &&
          std::ranges::all_of(accesses, isAlike) && isInvariant(first.operand(0), loop))
        places[array] = {accesses.front()};
    }
    return places;
  }

  Ref addAccess(const Place& place, Ref mask, Ref stored) {
    Instruction access = source_[place.access];
    access.operands = {place.offset};
    if (stored != none) {
      access.op = Op::Store;
      access.operands.push_back(stored);
    }
    out_.openIf(mask);
    const Ref made = out_.add(std::move(access));
    out_.close();
    return made;
  }

  void copyLoop(Ref loop) {
    const Instruction& opener = source_[loop];
    std::map<std::int32_t, Place> places = findPlaces(loop);
    Ref repeats = never;
    for (auto& [array, place] : places) {
      const Ref isEmpty =
          out_.add(Op::Equal, Type::Bool,
                   {out_.replacementOf(opener.operand(1)), out_.constant(Type::I64, 0)});
      repeats = out_.both(out_.replacementOf(opener.operand(0)), out_.negation(isEmpty));
      place.offset = hoist(source_[place.access].operand(0), loop);
      place.value = addAccess(place, repeats, none);
    }
    out_.copy(loop);
    for (auto& [array, place] : places) {
      place.value = place.phi =
          out_.add(Op::Phi, out_[place.value].type, {place.value, place.value});
    }
    for (Ref ref = loop + 1; ref < opener.end; ++ref) {
      const auto place = places.find(source_[ref].array);
      if (place == places.end()) {
        out_.copy(ref);
      } else if (source_[ref].op == Op::Load) {
        out_.replace(ref, place->second.value);
      } else {
        place->second.value = out_.replacementOf(source_[ref].operand(1));
      }
    }
    for (auto& [array, place] : places) {
      out_[place.phi].operands[1] = place.value;
      place.value = out_.add(Op::Result, out_[place.phi].type, {place.phi});
    }
    out_.copy(opener.end);
    for (const auto& [array, place] : places) addAccess(place, repeats, place.value);
  }

  const Kernel& source_;
  Rewriter out_;
};

} // namespace

void promotePlaces(Kernel& kernel) {
  if (kernel.contains(Op::ExitTest)) kernel = Promoter(kernel).run();
}

} // namespace kiln::detail::ir
