// The loads and stores of a block's items. Equal loads happen once, and adjacent accesses become
// wide ones where their alignment is known.
//
// Items do not race, so only the order of each item's own accesses to an array has to be kept.
#pragma once

#include "merge/arithmetic.hpp"

#include <map>
#include <set>

namespace kiln::detail {

/// How the program names an array.
struct ArrayPlace {
  /// A pointer to its bytes. For a private array, each item's index follows this.
  std::string pointer;
  std::string qualifiers;
  bool isPrivate = false;
  bool isTable = false;
  bool isWritten = false;
  bool isInLines = false;
};

/// One item's part in a step, or that of several items with the same address.
struct Request {
  Sum address;
  Ref mask;
};

class Accesses {
public:
  Accesses(Listing& listing, Knowledge& knowledge, Arithmetic& arithmetic,
           std::span<const ArrayPlace> arrays);

  /// But for a load from an array that is only read, there is one request for each item, in order.
  Refs load(std::size_t array, Scalar type, std::span<const Request> requests);
  void store(std::size_t array, Scalar type, std::span<const Request> requests, const Refs& values);
  /// `text` is the step's, and `operands` follow its pointer. The result is 0 where masked.
  Ref atomic(std::size_t array, Scalar type, std::string text, const Request& request,
             Refs operands);

  /// Stores wait, in the hope of neighbours. This writes them, as any change of scope needs.
  void flush();
  /// Once the listing is whole: narrows each wide load that did not prove its worth.
  void finish();

private:
  struct Place {
    Ref base;
    std::int64_t offset;
    /// The widest access that the base's alignment allows.
    std::int64_t width;

    friend auto operator<=>(const Place&, const Place&) = default;
  };
  struct Store {
    Place place;
    Scalar type;
    Ref mask;
    Ref value;

    friend auto operator<=>(const Store&, const Store&) = default;
  };
  /// A stretch in which no store to an array has been written, and each item that stores uses one
  /// base, so that its accesses are told apart by their offsets.
  struct Stretch {
    struct Item {
      std::set<Ref> bases;
      std::map<std::int64_t, Store> stores;
    };
    std::map<std::size_t, Item> items;
    std::map<std::tuple<Place, Scalar, Ref>, Ref> loads;
    std::map<Place, Ref> lines;
  };
  struct WideLoad {
    std::size_t array;
    Ref mask;
    std::vector<std::pair<Ref, Place>> elements = {};
  };

  Place placeOf(std::size_t array, const Sum& address, Scalar type);
  [[nodiscard]] CodeLine loadLine(std::size_t array, Scalar type, int lanes, const Place& place,
                                  Ref mask) const;
  [[nodiscard]] CodeLine wideLoadLine(std::size_t array, const Place& place, Ref mask) const;
  [[nodiscard]] std::string element(std::size_t array, const std::string& type, const Place& place,
                                    std::size_t item) const;
  Ref elementOf(Ref wide, const WideLoad& load, Scalar type, const Place& place);

  Refs loadReadOnly(std::size_t array, Scalar type, std::span<const Request> requests);
  Ref loadWritten(std::size_t array, Scalar type, std::size_t item, const Request& request);
  bool endsStretch(std::size_t array, std::size_t item, const Store& access, bool isStore);
  Stretch::Item& joinStretch(std::size_t array, std::size_t item, const Place& place);
  void flush(std::size_t array);
  void writeStore(std::size_t array, const Store& store, std::size_t item);
  void writeWideStore(std::size_t array, std::span<const Store> run, std::int64_t width);

  Listing& listing_;
  Knowledge& knowledge_;
  Arithmetic& arithmetic_;
  std::span<const ArrayPlace> arrays_;
  std::vector<Stretch> stretches_;
  std::map<Ref, WideLoad> wideLoads_;
};

} // namespace kiln::detail
