#include "process/fake_driver.hpp"
#include "process/fresh_process.hpp"
#include "support/helpers.hpp"
#include "support/kernels.hpp"

namespace kiln::test {
namespace {

class ProgramCache : public testing::Test {
protected:
  /// Runs a kernel in a new process, and expects it to come from source or from the cache.
  void expectStart(bool isWarm, Environment environment = {},
                   const char* driverVersion = nullptr) const {
    environment.emplace("KILN_CACHE_DIR", cache.path());
    environment.emplace("KILN_DEVICE", "opencl");
    const std::string log = inFreshProcess(environment, [&] {
      if (driverVersion != nullptr) fakeDriver().driverVersion = driverVersion;
      Count count({});
      count.execute(10);
      EXPECT_EQ(count.total, 10U);
      EXPECT_EQ(callsTo("clCreateProgramWithSource"), isWarm ? 0U : 1U);
      EXPECT_EQ(callsTo("clCreateProgramWithBinary"), isWarm ? 1U : 0U);
    });
    EXPECT_THAT(log, Not(HasSubstr("kiln:")));
  }

  TemporaryDirectory cache;
};

TEST_F(ProgramCache, AWarmStartBuildsNoSource) {
  expectStart(false);
  expectStart(true);
}

TEST_F(ProgramCache, AnotherDriverVersionHasItsOwnEntry) {
  expectStart(false);
  expectStart(false, {}, "the next version");
  expectStart(true);
}

TEST_F(ProgramCache, ATruncatedEntryNeverReachesTheDriverAndIsReplaced) {
  expectStart(false);
  const std::filesystem::path entry = cache.files().at(0);
  std::filesystem::resize_file(entry, std::filesystem::file_size(entry) - 1);
  expectStart(false);
  expectStart(true);
}

TEST_F(ProgramCache, ADirectoryThatCannotBeWrittenIsHarmless) {
  std::ofstream(cache.path() / "file") << "in the way";
  expectStart(false, {{"KILN_CACHE_DIR", cache.path() / "file/cache"}});
}

TEST_F(ProgramCache, ASizeOfZeroTurnsItOff) {
  expectStart(false, {{"KILN_CACHE_SIZE", "0"}});
  EXPECT_TRUE(cache.files().empty());
}

} // namespace
} // namespace kiln::test
