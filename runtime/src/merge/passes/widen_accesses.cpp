#include "merge/passes/widen_accesses.hpp"

#include "ir/analysis/affine_analysis.hpp"
#include "ir/analysis/dependence.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace kiln::detail::ir {

namespace {

constexpr std::int64_t wordBytes = 4;
/// Each store that is held back takes a register.
constexpr std::size_t mostHeldStores = 16;

struct Place {
  Ref base;
  std::int64_t offset;
  /// The widest access that the base's alignment allows, or 0 if none is wider than this one.
  std::int64_t width;

  /// The start of the wide access that would hold it.
  [[nodiscard]] Place start() const {
    return {base, width != 0 ? offset - modulo(offset, width) : offset, width};
  }
  friend auto operator<=>(const Place&, const Place&) = default;
};

struct Access {
  Place place;
  Type type;
  Ref mask;
  Ref stored = none;

  friend auto operator<=>(const Access&, const Access&) = default;
};

/// What has happened to a written array since stores to it were last let go. Each item that stores
/// has used one base, so its accesses are told apart by their offsets.
struct Window {
  struct Item {
    std::set<Ref> bases;
    std::map<std::int64_t, Access> stores;

    /// Whether the access could overlap one of the held stores, and not match it exactly.
    [[nodiscard]] bool conflictsWith(const Access& access) const {
      const bool isStore = access.stored != none;
      const auto overlaps = [&](const auto& entry) {
        const Access& store = entry.second;
        const std::int64_t distance =
            wrappedSum(access.place.offset, wrappedProduct(entry.first, -1));
        return distance > -sizeOf(access.type) && distance < sizeOf(store.type) &&
               (distance != 0 || store.type != access.type ||
                (store.mask != access.mask && (isStore ? access.mask : store.mask) != always));
      };
      const bool hasOtherBase = bases.size() > bases.count(access.place.base);
      return (hasOtherBase && (isStore || !stores.empty())) ||
             std::ranges::any_of(stores, overlaps);
    }
  };
  std::map<std::int32_t, Item> items;
  std::map<Access, Ref> loads;
};

Type wordsOf(std::int64_t bytes) { return bytes == 8 ? Type::I32x2 : integerOfSize(bytes); }

class Widener {
public:
  explicit Widener(const Kernel& source)
      : source_(source), analysis_(source), out_(source), windows_(source.arrays.size()) {}

  Kernel run() && {
    for (Ref ref = 0; ref < source_.size();) ref = visit(ref);
    flushAll();
    Kernel kernel = std::move(out_).finish();
    narrowUnprofitable(kernel);
    return kernel;
  }

private:
  /// Gives the next instruction to visit.
  Ref visit(Ref ref) {
    const Instruction& each = source_[ref];
    if (each.isAccess() && source_.arrayOf(each).space != Space::Private) {
      if (each.op == Op::Store) return holdStores(ref);
      if (!source_.arrayOf(each).isWritten) return loadReadOnly(ref);
      if (each.op == Op::Load) {
        out_.replace(ref, loadWritten(each));
        return ref + 1;
      }
      flush(each.array);
    }
    if (each.opensRegion() || each.closesRegion() ||
        each.operation().effect == Effect::Synchronises)
      flushAll();
    out_.copy(ref);
    return ref + 1;
  }

  [[nodiscard]] Access describe(const Instruction& each) const {
    const std::int64_t width = std::min(analysis_.alignmentOf(each.operand(0)), widestAccess);
    const bool canWiden = source_.arrayOf(each).isAligned && width >= wordBytes &&
                          width > sizeOf(each.type) && each.number % sizeOf(each.type) == 0;
    return {{out_.replacementOf(each.operand(0)), each.number, canWiden ? width : 0},
            each.type,
            out_.replacementOf(each.mask),
            each.op == Op::Store ? out_.replacementOf(each.operand(1)) : none};
  }

  /// Like accesses that stand side by side, none of which uses another. Each item stores only once.
  Refs batchAt(Ref first) {
    Refs batch{first};
    for (Ref ref = first + 1; ref < source_.size(); ++ref) {
      const Instruction& each = source_[ref];
      const Instruction& last = source_[batch.back()];
      if (each.op == Op::Constant) {
        out_.copy(ref);
      } else if (each.op == last.op && each.array == last.array && each.type == last.type &&
                 (each.op == Op::Store ? each.item > last.item : each.operand(0) < first)) {
        batch.push_back(ref);
      } else {
        break;
      }
    }
    return batch;
  }

  static Instruction instructionFor(std::int32_t array, const Access& access) {
    Instruction made{.op = access.stored == none ? Op::Load : Op::Store,
                     .type = access.type,
                     .operands = {access.place.base},
                     .number = access.place.offset,
                     .mask = access.mask,
                     .array = array};
    if (access.stored != none) made.operands.push_back(access.stored);
    return made;
  }

  /// The access that holds this one, which may be itself.
  static Access widened(const Access& load) {
    return {load.place.start(), load.place.width != 0 ? wordsOf(load.place.width) : load.type,
            load.mask};
  }

  Ref partOf(Ref wide, const Access& load) {
    if (load.place.width == 0) return wide;
    const Ref next = out_.kernel().size();
    const Ref part =
        out_.add({Op::Extract, load.type, {wide}, modulo(load.place.offset, load.place.width)});
    if (part == next) parts_[wide].push_back(part);
    return part;
  }

  /// An aligned stretch is read whole if any item wants any of it, as that much is sure to be
  /// there.
  Ref loadReadOnly(Ref first) {
    const Refs batch = batchAt(first);
    std::map<Place, Refs> masks;
    for (const Ref ref : batch) {
      const Access load = describe(source_[ref]);
      masks[load.place.start()].push_back(load.mask);
    }
    for (const Ref ref : batch) {
      const Access load = describe(source_[ref]);
      Instruction wide = instructionFor(source_[ref].array, widened(load));
      wide.mask = always;
      const std::optional<Ref> loaded = out_.find(wide);
      if (!loaded) wide.mask = out_.anyOf(masks[load.place.start()]);
      out_.replace(ref, partOf(loaded ? *loaded : out_.add(std::move(wide)), load));
    }
    return batch.back() + 1;
  }

  Ref loadWritten(const Instruction& each) {
    Access load = describe(each);
    Window& window = windows_[std::size_t(each.array)];
    if (window.items[each.item].conflictsWith(load)) flush(each.array);
    Window::Item& own = window.items[each.item];
    own.bases.insert(load.place.base);
    if (const auto store = own.stores.find(load.place.offset); store != own.stores.end())
      return store->second.stored;

    if (load.mask != always) load.place.width = 0;
    const auto [entry, isNew] = window.loads.try_emplace(widened(load));
    if (isNew) entry->second = out_.add(instructionFor(each.array, entry->first));
    return partOf(entry->second, load);
  }

  /// Any flush comes before the whole batch. Otherwise an item that repeats another could put an
  /// earlier store on top of one of these.
  Ref holdStores(Ref first) {
    const Refs batch = batchAt(first);
    const std::int32_t array = source_[first].array;
    Window& window = windows_[std::size_t(array)];
    for (const Ref ref : batch) {
      if (window.items[source_[ref].item].conflictsWith(describe(source_[ref]))) flush(array);
    }
    bool isFull = false;
    for (const Ref ref : batch) {
      const Access store = describe(source_[ref]);
      Window::Item& own = window.items[source_[ref].item];
      own.bases.insert(store.place.base);
      own.stores.insert_or_assign(store.place.offset, store);
      isFull |= own.stores.size() >= mostHeldStores;
    }
    if (isFull) flush(array);
    return batch.back() + 1;
  }

  void flushAll() {
    for (std::int32_t array = 0; array < std::ssize(windows_); ++array) flush(array);
  }

  void flush(std::int32_t array) {
    std::vector<Access> stores;
    for (const auto& [index, item] : std::exchange(windows_[std::size_t(array)], {}).items) {
      for (const auto& [offset, store] : item.stores) stores.push_back(store);
    }
    std::ranges::sort(stores);
    stores.erase(std::unique(stores.begin(), stores.end()), stores.end());

    for (std::span<const Access> rest = stores; !rest.empty();) {
      std::int64_t width = rest.front().place.width;
      while (width >= wordBytes && countFilling(rest, width) == 0) width /= 2;
      const std::size_t count = width >= wordBytes ? countFilling(rest, width) : 1;
      if (count > 1) {
        storeWide(array, rest.first(count), width);
      } else {
        out_.add(instructionFor(array, rest.front()));
      }
      rest = rest.subspan(count);
    }
  }

  /// How many stores, from the first, fill exactly `width` aligned bytes; or 0.
  static std::size_t countFilling(std::span<const Access> stores, std::int64_t width) {
    const Place& start = stores.front().place;
    std::size_t count = 0;
    std::int64_t filled = 0;
    for (; start.offset % width == 0 && filled < width && count < stores.size(); ++count) {
      if (stores[count].place != Place{start.base, start.offset + filled, start.width}) break;
      filled += sizeOf(stores[count].type);
    }
    return filled == width ? count : 0;
  }

  /// Where only some of the masks are true, the stores are made one by one.
  void storeWide(std::int32_t array, std::span<const Access> stores, std::int64_t width) {
    Refs masks;
    Refs values;
    for (const Access& store : stores) {
      masks.push_back(store.mask);
      values.push_back(store.stored);
    }
    const Ref all = out_.allOf(masks);
    const bool mayDiffer = all != always && std::ranges::count(masks, all) != std::ssize(masks);
    const Ref notAll = mayDiffer ? out_.negation(all) : never;
    if (all != always) out_.openIf(all);
    out_.add(instructionFor(array, {stores.front().place, wordsOf(width), always,
                                    out_.add(Op::Pack, wordsOf(width), std::move(values))}));
    if (all != always) out_.close();
    if (!mayDiffer) return;
    constexpr double rarely = 0.25;
    out_.openIf(notAll, rarely);
    for (const Access& store : stores) out_.add(instructionFor(array, store));
    out_.close();
  }

  /// Undoes a wide load of which one part is used, or of which another thread may be writing a
  /// part.
  void narrowUnprofitable(Kernel& kernel) const {
    const std::vector<bool> isLive = findLive(kernel, hasEffect);
    for (const auto& [wide, parts] : parts_) {
      const Instruction& load = kernel[wide];
      std::set<std::int64_t> usedOffsets;
      std::set<std::int64_t> bytes;
      // A part in another region would not be loaded under the same conditions.
      bool isInOneRegion = true;
      for (const Ref part : parts) {
        isInOneRegion &= kernel[part].parent == load.parent;
        if (isLive[std::size_t(part)]) usedOffsets.insert(kernel[part].number);
        for (std::int64_t byte = 0; byte < sizeOf(kernel[part].type); ++byte)
          bytes.insert(kernel[part].number + byte);
      }
      const bool isOurs = !kernel.arrayOf(load).isWritten || std::ssize(bytes) == sizeOf(load.type);
      if (!isInOneRegion || (isOurs && usedOffsets.size() > 1)) continue;
      for (const Ref part : parts) {
        Instruction narrow = load;
        narrow.type = kernel[part].type;
        narrow.number += kernel[part].number;
        kernel[part] = std::move(narrow);
      }
    }
  }

  const Kernel& source_;
  AffineAnalysis analysis_;
  Rewriter out_;
  std::vector<Window> windows_;
  /// For each wide load, its `Extract`s.
  std::map<Ref, Refs> parts_;
};

} // namespace

void widenAccesses(Kernel& kernel) { kernel = Widener(kernel).run(); }

} // namespace kiln::detail::ir
