#include "support/text.hpp"

#include <gtest/gtest.h>

namespace kiln::detail {
namespace {

TEST(Json, KeepsUsersTextAsText) {
  EXPECT_EQ(quoteJson("a\"},\\\n\x01"), R"("a\"},\\\u000a\u0001")");
  EXPECT_EQ(quoteJson("größe 火 🔥"), "\"größe 火 🔥\"");
}

TEST(Json, ReplacesBytesThatAreNotUtf8) {
  EXPECT_EQ(quoteJson("\xFF-\xE7\x81"), R"("\ufffd-\ufffd\ufffd")");
  EXPECT_EQ(quoteJson("\xED\xA0\x80"), R"("\ufffd\ufffd\ufffd")");
}

} // namespace
} // namespace kiln::detail
