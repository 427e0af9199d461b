#include "opencl/disk_cache.hpp"

#include "support/helpers.hpp"

#include <cerrno>
#include <thread>

namespace {
/// The linker sends `pwrite` here, and no file can then grow past this.
off_t diskSpace = INT32_MAX;
} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
extern "C" ssize_t __real_pwrite(int file, const void* bytes, size_t size, off_t offset);
extern "C" ssize_t __wrap_pwrite(int file, const void* bytes, size_t size, off_t offset) {
  if (offset < diskSpace)
    return __real_pwrite(file, bytes, std::min<size_t>(size, diskSpace - offset), offset);
  errno = ENOSPC;
  return -1;
}
// NOLINTEND(bugprone-reserved-identifier)

namespace kiln::detail {
namespace {

namespace fs = std::filesystem;
using test::TemporaryDirectory;

TEST(DiskCache, ReturnsAValueOnlyForItsOwnKey) {
  const TemporaryDirectory directory;
  const DiskCache cache(directory.path() / "made/on/demand", 1000);
  const std::string value("bin\0\nary", 8);
  cache.store("key", value);
  EXPECT_EQ(cache.load("key"), value);
  EXPECT_EQ(cache.load("other"), std::nullopt);
}

TEST(DiskCache, IgnoresAnEntryThatIsCutShortOrChangedAnywhere) {
  const TemporaryDirectory directory;
  const DiskCache cache(directory.path(), 1000);
  cache.store("the key", "the value");
  const fs::path file = directory.files().at(0);
  const std::string whole = test::readFile(file);
  const auto loadAfterWriting = [&](const std::string& bytes) {
    std::ofstream(file, std::ios::binary) << bytes;
    return cache.load("the key");
  };
  for (std::size_t index = 0; index < whole.size(); ++index) {
    std::string changed = whole;
    changed[index] ^= 1;
    EXPECT_EQ(loadAfterWriting(changed), std::nullopt) << index;
    EXPECT_EQ(loadAfterWriting(whole.substr(0, index)), std::nullopt) << index;
  }
  EXPECT_EQ(loadAfterWriting(whole + "x"), std::nullopt);
  EXPECT_EQ(loadAfterWriting(whole), "the value");
}

TEST(DiskCache, EvictsWhatWasUsedLongestAgoAndNothingOfAnyoneElses) {
  const TemporaryDirectory directory;
  const DiskCache cache(directory.path(), 2500);
  const std::string value(1000, 'v');
  std::ofstream(directory.path() / "notes.txt") << value << value << value;
  cache.store("a", value);
  cache.store("b", value);
  for (const fs::path& file : directory.files()) {
    fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
  }
  EXPECT_EQ(cache.load("a"), value);
  cache.store("c", value);
  cache.store("too large", std::string(3000, 'v'));
  EXPECT_EQ(cache.load("a"), value);
  EXPECT_EQ(cache.load("b"), std::nullopt);
  EXPECT_EQ(cache.load("c"), value);
  EXPECT_EQ(directory.files().size(), 3U);
  EXPECT_TRUE(fs::exists(directory.path() / "notes.txt"));
}

TEST(DiskCache, IsHarmlessWhereItCannotBeCreated) {
  const TemporaryDirectory directory;
  std::ofstream(directory.path() / "file") << "in the way";
  const DiskCache cache(directory.path() / "file/cache", 1000);
  cache.store("key", "value");
  EXPECT_FALSE(cache.isWritable());
  EXPECT_EQ(cache.load("key"), std::nullopt);
}

TEST(DiskCache, AFullDiskLeavesTheOldEntryAndNoLitter) {
  const TemporaryDirectory directory;
  const DiskCache cache(directory.path(), 1000);
  cache.store("key", "old");
  diskSpace = 20;
  cache.store("key", "new");
  diskSpace = INT32_MAX;
  EXPECT_EQ(cache.load("key"), "old");
  EXPECT_EQ(directory.files().size(), 1U);
}

TEST(DiskCache, AReaderAlwaysFindsAWholeEntryWhileOthersReplaceIt) {
  const TemporaryDirectory directory;
  const DiskCache cache(directory.path(), 1 << 20);
  cache.store("key", std::string(20'000, 'a'));
  const auto rewrite = [&](char letter) {
    for (int k = 0; k < 50; ++k) cache.store("key", std::string(20'000, letter));
  };
  const std::jthread first(rewrite, 'b');
  const std::jthread second(rewrite, 'c');
  for (int k = 0; k < 200; ++k) {
    const std::string value = cache.load("key").value_or("missing");
    ASSERT_TRUE(value == std::string(20'000, value[0]));
  }
}

} // namespace
} // namespace kiln::detail
