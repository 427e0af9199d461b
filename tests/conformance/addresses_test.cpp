// What a kernel can tell from pointers themselves is what the host would.
#include "on_device.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <string_view>

namespace {

CONFORMANCE_SUITE(Addresses);

std::uintptr_t numberOf(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

TEST_P(Addresses, ViewsOfOneArrayKeepTheirDistanceAndOrder) {
  const std::vector<int> whole(3000, 1);
  const std::span<const int> all(whole), high = all.subspan(2000), low = all.first(1000);
  const std::span<const int> next = all.subspan(1000, 5), none = all.subspan(1500, 0);
  const int& single = whole[1700];
  agree(16, [=, &single](int i) {
    const int* chosen = i % 3 == 0 ? &high[i] : i % 3 == 1 ? &single : none.data();
    return std::array<std::ptrdiff_t, 6>{(&high[i] - &low[2 * i]) + high[i] + low[i],
                                         chosen - low.data(),
                                         &high[i] < &low[i] ? 1 : 0,
                                         std::less{}(chosen, &single) ? 1 : 0,
                                         &low[985 + i % 15] + 1 == next.data() ? 1 : 0,
                                         chosen == low.data() + 1500 ? 1 : 0};
  });
}

TEST_P(Addresses, AViewKnowsWhereItIsInItsContainer) {
  const std::vector<int> whole(100, 1), other(100, 2);
  const kiln::Buffer<int> buffer(100);
  const std::span<const int> empty = std::span(whole).subspan(40, 0), part = buffer.read(30, 2);
  agree(8, [&](int i) {
    return std::array<std::ptrdiff_t, 3>{empty.data() - &whole[i], part.data() - &buffer[i],
                                         std::less{}(whole.data(), other.data()) ? 1 : 0};
  });
}

TEST_P(Addresses, NestedViewsKeepTheirGaps) {
  std::string text = "one, two,,  three";
  const std::vector<std::span<char>> words{
      {&text[12], 5}, {text.data(), 3}, {&text[9], 0}, {&text[5], 3}};
  std::vector<std::ptrdiff_t> distances(4);
  launch(4, [&](int i) {
    distances[i] = words[i].data() - words[1].data();
    for (char& letter : words[i]) letter = static_cast<char>(letter - 'a' + 'A');
  });
  EXPECT_THAT(distances, testing::ElementsAre(12, 0, 9, 5));
  EXPECT_EQ(text, "ONE, TWO,,  THREE");
}

/// A literal, the stack and the heap are much too far apart for one device buffer.
TEST_P(Addresses, NestedViewsMayLieAnywhereIfEachIsUsedByItself) {
  const std::array<char, 4> onStack{'a', 'b', 'n', 'a'};
  const std::string onHeap(40, 'n');
  const std::vector<std::string_view> words{"banana", {onStack.data(), 4}, onHeap};
  agree(3, [&](int i) {
    std::array<char, 40> copy{};
    std::ranges::copy(words[i], copy.begin());
    const auto last = std::ranges::max_element(words[i]) - words[i].begin();
    return (words[i].find("na") * 100 + std::ranges::count(words[i], 'a')) * 100 + last + copy[2];
  });
}

TEST_P(Addresses, APointerAsANumberIsTheHosts) {
  const std::vector<char> bytes(500, 1);
  const std::span<const char> odd = std::span(bytes).subspan(37);
  const kiln::Buffer<double> buffer(20);
  agree(16, [&](int i) {
    const std::uintptr_t number = numberOf(i % 4 == 0 ? nullptr : &odd[i]);
    std::array<std::uintptr_t, 3> kept{numberOf(&buffer[i]) ^ ~0UL, number * 0x9E3779B97F4A7C15};
    kept[i % 2 + 1] += 1;
    return std::array{number % 64 + odd[i], number / 3, kept[i % 3] / 5};
  });
}

TEST_P(Addresses, NumbersThatHaveBeenThroughMemoryAgreeWithFreshOnes) {
  std::vector<int> whole(300);
  std::iota(whole.begin(), whole.end(), 0);
  const std::span<const int> low = std::span(whole).first(20), high = std::span(whole).last(20);
  agree(16, [&](int i) {
    const std::array flagged{numberOf(&low[i]) | 1, numberOf(&high[i])};
    const std::uintptr_t plain = flagged[i % 2] & ~std::uintptr_t{1};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is under test
    return (numberOf(&high[19]) - plain) * 1000 + *reinterpret_cast<const int*>(plain);
  });
  agree(2, [&](int i) { return std::bit_cast<std::array<std::uintptr_t, 2>>(high)[0] / (i + 2); });
}

TEST_P(Addresses, RoundingAPointerFindsTheHostsElement) {
  std::vector<unsigned char> bytes(300);
  std::iota(bytes.begin(), bytes.end(), 0);
  const std::span<const unsigned char> view = std::span(bytes).subspan(3);
  agree(100, [=](int i) {
    const std::uintptr_t rounded = (numberOf(&view[i]) + 63) & ~std::uintptr_t{63};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is under test
    return *reinterpret_cast<const unsigned char*>(rounded) + rounded / 64 * 1000;
  });
}

TEST_P(Addresses, NarrowAtomicsFindTheirBytesInAViewWhoseAddressIsUsed) {
  std::vector<unsigned char> bytes(12);
  const std::span<unsigned char> view = std::span(bytes).subspan(1, 10);
  launch(10, [=](int i) { kiln::atomicAdd(view[i], 1 + numberOf(&view[i]) % 4); });
  EXPECT_THAT(bytes, testing::ElementsAre(0, 2, 3, 4, 1, 2, 3, 4, 1, 2, 3, 0));
}

} // namespace
