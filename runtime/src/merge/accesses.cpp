#include "merge/accesses.hpp"

#include "merge/facts.hpp"
#include "merge/masks.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <utility>

namespace kiln::detail {

namespace {

using Kind = CodeLine::Kind;

constexpr std::int64_t wordBytes = 4;

/// Each store that waits holds a register.
constexpr std::size_t mostWaitingStores = 16;

std::string wordsType(std::int64_t bytes) {
  return bytes > wordBytes ? concat("int", bytes / wordBytes) : "int";
}

/// The value at `offset` in `$0`, which is `width` bytes of words.
std::string extraction(Scalar type, std::int64_t offset, std::int64_t width) {
  const std::int64_t word = offset / wordBytes;
  if (sizeOf(type) > wordBytes) return concat("as_", typeName(type), "($0.s", word, word + 1, ")");
  const std::string whole = width > wordBytes ? concat("$0.s", word) : "$0";
  return sizeOf(type) == wordBytes ? concat("as_", typeName(type), "(", whole, ")")
                                   : concat(whole, " >> ", offset % wordBytes * 8);
}

} // namespace

Accesses::Accesses(Listing& listing, Knowledge& knowledge, Arithmetic& arithmetic,
                   std::span<const ArrayPlace> arrays)
    : listing_(listing), knowledge_(knowledge), arithmetic_(arithmetic), arrays_(arrays),
      stretches_(arrays.size()) {}

Accesses::Place Accesses::placeOf(std::size_t array, const Sum& address, Scalar type) {
  const std::int64_t width = std::min(knowledge_.alignmentOf(address.terms), lineBytes);
  const bool canWiden = arrays_[array].isInLines && width >= wordBytes && width > sizeOf(type) &&
                        address.constant % sizeOf(type) == 0;
  return {arithmetic_.lineOf({Scalar::Long, true, 0, address.terms}), address.constant,
          canWiden ? width : 0};
}

std::string Accesses::element(std::size_t array, const std::string& type, const Place& place,
                              std::size_t item) const {
  const ArrayPlace& named = arrays_[array];
  return concat("*(", named.qualifiers, type, "_any*)(", named.pointer,
                named.isPrivate ? concat(item) : "", " + $0 + ", place.offset, "L)");
}

CodeLine Accesses::loadLine(std::size_t array, Scalar type, int lanes, const Place& place,
                            Ref mask) const {
  const std::string name = lanes > 1 ? wordsType(lanes * wordBytes) : typeName(type);
  CodeLine line{Kind::Value, type, element(array, name, place, 0), {place.base}, lanes};
  line.bytesMoved = arrays_[array].isTable ? 0 : int(sizeOf(type) * lanes);
  if (mask != always) {
    line.text = concat("$1 ? ", line.text, " : (", name, ")0");
    line.operands.push_back(mask);
  }
  return line;
}

CodeLine Accesses::wideLoadLine(std::size_t array, const Place& place, Ref mask) const {
  const Place start{place.base, place.offset - modulo(place.offset, place.width), place.width};
  return loadLine(array, Scalar::Int, int(place.width / wordBytes), start, mask);
}

Ref Accesses::elementOf(Ref wide, const WideLoad& load, Scalar type, const Place& place) {
  const Ref next = listing_.size();
  const Ref part = listing_.share({Kind::Value,
                                   type,
                                   extraction(type, modulo(place.offset, place.width), place.width),
                                   {wide},
                                   1,
                                   sizeOf(type) < wordBytes ? 1.0 : 0.0});
  if (part == next)
    wideLoads_.try_emplace(wide, load).first->second.elements.emplace_back(part, place);
  return part;
}

Refs Accesses::load(std::size_t array, Scalar type, std::span<const Request> requests) {
  if (!arrays_[array].isWritten && !arrays_[array].isPrivate)
    return loadReadOnly(array, type, requests);
  Refs values;
  for (const Request& request : requests)
    values.push_back(loadWritten(array, type, values.size(), request));
  return values;
}

/// A line is read whole if any item wants any of it, as that much is known to be there.
Refs Accesses::loadReadOnly(std::size_t array, Scalar type, std::span<const Request> requests) {
  std::vector<Place> places;
  std::map<Place, Refs> wanted;
  const auto unitOf = [](Place place) {
    if (place.width != 0) place.offset -= modulo(place.offset, place.width);
    return place;
  };
  for (const Request& request : requests) {
    places.push_back(placeOf(array, request.address, type));
    wanted[unitOf(places.back())].push_back(request.mask);
  }
  Refs values;
  for (const Place& place : places) {
    const auto lineFor = [&](Ref mask) {
      return place.width != 0 ? wideLoadLine(array, place, mask)
                              : loadLine(array, type, 1, place, mask);
    };
    const Ref mask = anyOf(listing_, wanted[unitOf(place)]);
    if (mask == never) {
      values.push_back(arithmetic_.lineOf(arithmetic_.zero(type)));
      continue;
    }
    const std::optional<Ref> sure = mask != always ? listing_.find(lineFor(always)) : std::nullopt;
    const Ref loaded = sure ? *sure : listing_.share(lineFor(mask));
    values.push_back(place.width != 0 ? elementOf(loaded, {array, mask}, type, place) : loaded);
  }
  return values;
}

Ref Accesses::loadWritten(std::size_t array, Scalar type, std::size_t item,
                          const Request& request) {
  if (request.mask == never) return arithmetic_.lineOf(arithmetic_.zero(type));
  const Place place = placeOf(array, request.address, type);
  if (arrays_[array].isPrivate) {
    const std::string text = element(array, typeName(type), place, item);
    return listing_.append(
        {Kind::Value, type, concat("$1 ? ", text, " : 0"), {place.base, request.mask}});
  }
  if (endsStretch(array, item, {place, type, request.mask, 0}, false)) flush(array);
  const Stretch::Item& own = joinStretch(array, item, place);
  if (const auto stored = own.stores.find(place.offset); stored != own.stores.end())
    return stored->second.value;

  Stretch& stretch = stretches_[array];
  const auto [entry, isNew] = stretch.loads.try_emplace({place, type, request.mask});
  if (!isNew) return entry->second;
  if (place.width == 0 || request.mask != always)
    return entry->second = listing_.append(loadLine(array, type, 1, place, request.mask));
  const auto [line, isNewLine] = stretch.lines.try_emplace(
      {place.base, place.offset - modulo(place.offset, place.width), place.width});
  if (isNewLine) line->second = listing_.append(wideLoadLine(array, place, always));
  return entry->second = elementOf(line->second, {array, always}, type, place);
}

/// Whether the access could overlap one of the item's waiting stores, and not match it exactly.
bool Accesses::endsStretch(std::size_t array, std::size_t item, const Store& access, bool isStore) {
  const Stretch::Item& own = stretches_[array].items[item];
  const bool hasOtherBase = own.bases.size() > own.bases.count(access.place.base);
  const auto clashes = [&](const auto& entry) {
    const Store& store = entry.second;
    const std::int64_t distance = wrappedSum(access.place.offset, wrappedProduct(entry.first, -1));
    return distance > -sizeOf(access.type) && distance < sizeOf(store.type) &&
           (distance != 0 || store.type != access.type ||
            (store.mask != access.mask && (isStore ? access.mask : store.mask) != always));
  };
  return (hasOtherBase && (isStore || !own.stores.empty())) ||
         std::ranges::any_of(own.stores, clashes);
}

Accesses::Stretch::Item& Accesses::joinStretch(std::size_t array, std::size_t item,
                                               const Place& place) {
  Stretch::Item& joined = stretches_[array].items[item];
  joined.bases.insert(place.base);
  return joined;
}

void Accesses::store(std::size_t array, Scalar type, std::span<const Request> requests,
                     const Refs& values) {
  // Any flush comes before them all. Otherwise an item that repeats another could put an earlier
  // store on top of this one.
  std::map<std::size_t, Store> byItem;
  for (std::size_t item = 0; item < requests.size(); ++item) {
    if (requests[item].mask == never) continue;
    const Store store{placeOf(array, requests[item].address, type), type, requests[item].mask,
                      values[item]};
    if (arrays_[array].isPrivate) {
      writeStore(array, store, item);
      continue;
    }
    if (endsStretch(array, item, store, true)) flush(array);
    byItem.emplace(item, store);
  }
  bool isFull = false;
  for (const auto& [item, store] : byItem) {
    auto& stores = joinStretch(array, item, store.place).stores;
    stores.insert_or_assign(store.place.offset, store);
    isFull |= stores.size() >= mostWaitingStores;
  }
  if (isFull) flush(array);
}

Ref Accesses::atomic(std::size_t array, Scalar type, std::string text, const Request& request,
                     Refs operands) {
  if (request.mask == never) return arithmetic_.lineOf(arithmetic_.zero(type));
  flush(array);
  const ArrayPlace& named = arrays_[array];
  text.replace(text.find("$0"), 2, concat("(", named.pointer, " + $0)"));
  text.replace(text.find('@'), 1, named.qualifiers);
  operands.insert(operands.begin(), arithmetic_.lineOf(request.address));
  if (request.mask != always) {
    text = concat("$", operands.size(), " ? ", text, " : 0");
    operands.push_back(request.mask);
  }
  CodeLine line{Kind::Effect, type, std::move(text), std::move(operands)};
  // Where items meet at one place, global atomics queue up.
  const bool isLocal = named.qualifiers.starts_with("__local");
  line.cost = isLocal ? 4 : 100;
  line.bytesMoved = isLocal ? 0 : int(sizeOf(type));
  const Ref result = listing_.append(std::move(line));
  listing_[result].isFoldable = false;
  return result;
}

void Accesses::flush() {
  for (std::size_t array = 0; array < arrays_.size(); ++array) flush(array);
}

void Accesses::flush(std::size_t array) {
  std::vector<Store> stores;
  for (const auto& [index, item] : std::exchange(stretches_[array], {}).items) {
    for (const auto& [offset, store] : item.stores) stores.push_back(store);
  }
  std::ranges::sort(stores);
  stores.erase(std::unique(stores.begin(), stores.end()), stores.end());

  for (std::span<const Store> rest = stores; !rest.empty();) {
    // How many stores, from the first, fill exactly `width` bytes; or 0.
    const auto runOf = [&](std::int64_t width) {
      const Place& start = rest.front().place;
      std::size_t count = 0;
      std::int64_t filled = 0;
      for (; start.offset % width == 0 && filled < width && count < rest.size(); ++count) {
        const Store& next = rest[count];
        if (next.place != Place{start.base, start.offset + filled, start.width}) break;
        filled += sizeOf(next.type);
      }
      return filled == width ? count : 0;
    };
    std::int64_t width = rest.front().place.width;
    while (width >= wordBytes && runOf(width) == 0) width /= 2;
    const std::size_t count = width >= wordBytes ? runOf(width) : 1;
    if (count > 1) {
      writeWideStore(array, rest.first(count), width);
    } else {
      writeStore(array, rest.front(), 0);
    }
    rest = rest.subspan(count);
  }
}

void Accesses::writeStore(std::size_t array, const Store& store, std::size_t item) {
  CodeLine line{Kind::Effect,
                Scalar::None,
                concat(store.mask != always ? "if ($2) " : "",
                       element(array, typeName(store.type), store.place, item), " = $1"),
                {store.place.base, store.value, store.mask}};
  line.bytesMoved = arrays_[array].isPrivate ? 0 : int(sizeOf(store.type));
  listing_.append(std::move(line));
}

void Accesses::writeWideStore(std::size_t array, std::span<const Store> run, std::int64_t width) {
  Refs masks;
  CodeLine line{Kind::Effect, Scalar::None, "", {run.front().place.base}};
  for (const Store& store : run) {
    const std::int64_t inWord = modulo(store.place.offset, wordBytes);
    const std::string value = concat("$", line.operands.size());
    line.text += inWord != 0 ? " | " : line.text.empty() ? "" : ", ";
    line.text += sizeOf(store.type) >= wordBytes
                     ? concat("as_", wordsType(sizeOf(store.type)), "(", value, ")")
                     : concat("(int)(u", typeName(store.type), ")", value, " << ", 8 * inWord);
    // Oclgrind crashes on a vector that is made partly of literals.
    const bool isLiteral = listing_[store.value].kind == Kind::Literal;
    line.operands.push_back(
        isLiteral ? listing_.append({Kind::Value, store.type, "$0", {store.value}, 1, 0})
                  : store.value);
    masks.push_back(store.mask);
  }
  line.text = concat(element(array, wordsType(width), run.front().place, 0), " = (",
                     wordsType(width), ")(", line.text, ")");
  line.bytesMoved = int(width);

  const Ref all = allOf(listing_, masks);
  if (all == always) return void(listing_.append(std::move(line)));
  const bool isOneMask = std::ranges::count(masks, all) == std::ssize(masks);
  listing_.open("if ($0)", {all});
  listing_.append(std::move(line));
  listing_.close();
  if (isOneMask) return;
  constexpr double rarely = 0.25;
  listing_.open("if (!$0)", {all}, rarely);
  for (const Store& store : run) writeStore(array, store, 0);
  listing_.close();
}

void Accesses::finish() {
  const std::vector<bool> isLive = listing_.liveLines();
  for (const auto& [wide, load] : wideLoads_) {
    std::set<std::int64_t> usedOffsets;
    std::set<std::int64_t> bytes;
    // An element outside the load's scope is not under the load's test.
    bool isInOneScope = true;
    for (const auto& [ref, place] : load.elements) {
      isInOneScope &= listing_[ref].scope == listing_[wide].scope;
      if (isLive[std::size_t(ref)]) usedOffsets.insert(place.offset);
      for (std::int64_t byte = 0; byte < sizeOf(listing_[ref].type); ++byte)
        bytes.insert(place.offset + byte);
    }
    // Another thread may be writing the rest of a line.
    const bool isOurs =
        !arrays_[load.array].isWritten || std::ssize(bytes) == load.elements.front().second.width;
    if (!isInOneScope || (isOurs && usedOffsets.size() > 1)) continue;
    for (const auto& [ref, place] : load.elements) {
      CodeLine& line = listing_[ref];
      CodeLine narrow = loadLine(load.array, line.type, 1, place, load.mask);
      narrow.timesRun = line.timesRun;
      narrow.scope = line.scope;
      line = std::move(narrow);
    }
  }
}

} // namespace kiln::detail
