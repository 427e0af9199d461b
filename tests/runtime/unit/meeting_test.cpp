// The dependence test within a launch, against a list of every byte that two accesses reach.
#include "ir/bounds/meeting.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

namespace kiln::detail::ir {
namespace {

constexpr std::array<Axis, 2> ids{{{Axis::Kind::Id, 0}, {Axis::Kind::Id, 1}}};
using Item = std::array<std::int64_t, 2>;

/// It follows both ids, and a variable that is neither.
struct ListedAccess {
  ListedAccess(std::mt19937& random, const Item& strides) {
    const auto number = [&](int least, int most) {
      return least + std::int64_t(random() % unsigned(most - least + 1));
    };
    size = std::int64_t{1} << number(0, 3);
    start = number(0, 20);
    Lattice& lattice = reach.lattice.emplace(Lattice{number(-60, 60), {}});
    for (const auto& [stride, axis] : {std::pair(strides[0], ids[0]), std::pair(strides[1], ids[1]),
                                       std::pair(8 * number(1, 9), Axis())}) {
      const std::int64_t least = number(-1, 1);
      lattice.steps.push_back({stride, least, least + number(0, axis == Axis() ? 1 : 3), axis});
    }
    list(lattice);
    reach.offsets = {{items.begin()->first - start, items.rbegin()->first - start - size + 1}};
  }

  void list(const Lattice& lattice) {
    const auto& [across, down, other] =
        std::tie(lattice.steps[0], lattice.steps[1], lattice.steps[2]);
    for (std::int64_t x = across.least; x <= across.most; ++x) {
      for (std::int64_t y = down.least; y <= down.most; ++y) {
        for (std::int64_t k = other.least; k <= other.most; ++k) {
          const std::int64_t first =
              start + lattice.origin + x * across.stride + y * down.stride + k * other.stride;
          for (std::int64_t byte = first; byte < first + size; ++byte) items[byte].insert({x, y});
        }
      }
    }
  }

  [[nodiscard]] PlacedReach placed() const { return {reach, start, size}; }

  Reach reach{};
  std::int64_t start = 0;
  std::int64_t size = 0;
  /// By byte: those that reach it.
  std::map<std::int64_t, std::set<Item>> items;
};

struct Truth {
  bool meet = false;
  bool meetWidened = false;
  bool meetAcross = false;
};

Truth truthOf(const ListedAccess& first, const ListedAccess& second) {
  Truth truth;
  for (const auto& [byte, items] : first.items) {
    const std::int64_t stretch = byte - modulo(byte, widestAccess);
    truth.meetWidened |=
        second.items.lower_bound(stretch) != second.items.lower_bound(stretch + widestAccess);
    const auto found = second.items.find(byte);
    if (found == second.items.end()) continue;
    truth.meet = true;
    truth.meetAcross |= items.size() > 1 || items != found->second;
  }
  return truth;
}

TEST(Meeting, IsExactForBytesAndNeverMissesAWidenedLoad) {
  constexpr std::array<std::int64_t, 7> strides{-48, -4, 4, 8, 16, 36, 64};
  std::mt19937 random(1);
  const auto pickStrides = [&] {
    return Item{strides[random() % strides.size()], 2 * strides[random() % strides.size()]};
  };
  int apartWhenWidened = 0;
  int inOneItem = 0;
  int falseAlarms = 0;
  for (int round = 0; round < 5000; ++round) {
    const Item shared = pickStrides();
    const ListedAccess first(random, shared);
    const ListedAccess second(random, round % 3 == 0 ? pickStrides() : shared);
    const Truth truth = truthOf(first, second);
    const Truth said{mayMeet(first.placed(), second.placed()),
                     mayMeet(first.placed(), second.placed(), widestAccess),
                     mayMeetAcross(first.placed(), second.placed(), ids)};
    ASSERT_GE(said.meet, truth.meet) << round;
    ASSERT_GE(said.meetWidened, truth.meetWidened) << round;
    ASSERT_GE(said.meetAcross, truth.meetAcross) << round;
    falseAlarms += int(said.meet != truth.meet);
    apartWhenWidened += int(!said.meetWidened);
    inOneItem += int(truth.meet && !said.meetAcross);
  }
  EXPECT_EQ(falseAlarms, 0);
  EXPECT_GT(apartWhenWidened, 100);
  EXPECT_GT(inOneItem, 10);
}

} // namespace
} // namespace kiln::detail::ir
