#include "opencl/printf_records.hpp"

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cstring>
#include <vector>

namespace kiln::detail {
namespace {

using Words = std::vector<std::uint64_t>;

void append(Words& words, std::int64_t value) { words.push_back(value); }
void append(Words& words, int value) { words.push_back(static_cast<unsigned>(value)); }
void append(Words& words, double value) { words.push_back(std::bit_cast<std::uint64_t>(value)); }
void append(Words& words, const char* text) {
  const std::string_view view = text;
  words.push_back(view.size());
  const std::size_t start = words.size();
  words.resize(start + (view.size() + 7) / 8);
  view.copy(reinterpret_cast<char*>(words.data() + start), view.size());
}

template <class... Arguments>
std::string printed(const char* format, Arguments... arguments) {
  Words words{0};
  (append(words, arguments), ...);
  words[0] = words.size();
  return formatRecords(words, {&format, 1});
}

TEST(PrintfRecords, IntegersKeepTheirWidth) {
  EXPECT_EQ(printed("%d %u %hhd %#x %c", -5, -1, 255, 255, 65), "-5 4294967295 -1 0xff A");
  EXPECT_EQ(printed("%lld %zu", INT64_MIN, std::int64_t{1} << 40),
            "-9223372036854775808 1099511627776");
}

TEST(PrintfRecords, DoublesKeepTheirDigits) {
  EXPECT_EQ(printed("%.17g|%+08.2lf|%e", 0.1, 2.5, 1e300),
            "0.10000000000000001|+0002.50|1.000000e+300");
}

TEST(PrintfRecords, StringsAndStarsTakeTheirOwnWords) {
  EXPECT_EQ(printed("[%s][%-*s][%.*s]%d%%", "eight ch", 4, "", 2, "nine char", 7),
            "[eight ch][    ][ni]7%");
  EXPECT_EQ(printed("%*d|%.*f", -3, 1, -1, 0.5), "1  |0.500000");
}

TEST(PrintfRecords, UnknownConversionsAreLeftAsText) { EXPECT_EQ(printed("%n %", 1), "%n %"); }

TEST(PrintfRecords, ReadingEndsAtAZeroWordOrADamagedRecord) {
  const std::array<const char*, 2> formats{"a", "b%s"};
  const std::uint64_t second = std::uint64_t{1} << 32;
  EXPECT_EQ(formatRecords(Words{1, second | 2, 0, 0, 1}, formats), "ab");
  EXPECT_EQ(formatRecords(Words{1, second | 9}, formats), "a");
  EXPECT_EQ(formatRecords(Words{2 * second | 1}, formats), "");
  EXPECT_EQ(formatRecords(Words{second | 2, 1000}, formats), "b");
}

} // namespace
} // namespace kiln::detail
